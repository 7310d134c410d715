const POINTS = new Map(Object.entries({ pt: 1, in: 72, cm: 72 / 2.54, mm: 72 / 25.4, pc: 12, px: 0.75 }));

/** In square points, of lengths such as `2.5cm`. It is 0 if either is unknown. */
export function areaOf(width = '', height = ''): number {
  const points = (length: string): number => Number.parseFloat(length) * (POINTS.get(length.trim().slice(-2)) ?? 0);
  return points(width) * points(height) || 0;
}

/** In square points. A file's own page size may come after its text, and A4 and Letter differ by 3%. */
export const PAGE_AREA = 612 * 792;
