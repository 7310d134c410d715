const MAX_CUTS = 30;
/** Gaps this near to the widest are cut with it. */
const NEAR = 0.8;
/** Boxes are often drawn larger than their text, and overlap a little. */
const MARGIN = 0.08;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Cuts at the widest clear strip, across or down, and then cuts each side, so that a column stays together. */
export function inReadingOrder<T extends { box: Box }>(shapes: T[], depth = 0): T[] {
  if (shapes.length < 2) return shapes;
  const [rows, columns] = [gapsOf(shapes, 'y', 'height'), gapsOf(shapes, 'x', 'width')];
  // Three or more rows of two shapes each are a list of labels and values.
  const bands = cut(rows, 0);
  const isGrid = bands.length > 2 && bands.every(({ length }) => length === 2);
  const pieces = isGrid ? bands : rows.widest >= columns.widest ? cut(rows, NEAR) : cut(columns, NEAR);
  if (pieces.length === 1 || depth > MAX_CUTS)
    return shapes.toSorted(({ box: one }, { box: other }) => one.y - other.y || one.x - other.x);
  return pieces.flatMap((piece) => inReadingOrder(piece, depth + 1));
}

interface Gaps<T> {
  /** In order, each with the clear space before it, which is negative if it overlaps one before. */
  sorted: { shape: T; gap: number }[];
  widest: number;
}

function gapsOf<T extends { box: Box }>(shapes: T[], start: 'x' | 'y', size: 'width' | 'height'): Gaps<T> {
  const startOf = ({ box }: T): number => box[start] + box[size] * MARGIN;
  let [end, widest] = [Number.NaN, 0];
  const sorted = shapes
    .toSorted((one, other) => startOf(one) - startOf(other))
    .map((shape) => {
      const gap = startOf(shape) - end || 0;
      end = Math.max(end || Number.NEGATIVE_INFINITY, shape.box[start] + shape.box[size] * (1 - MARGIN));
      widest = Math.max(widest, gap);
      return { shape, gap };
    });
  return { sorted, widest };
}

function cut<T>({ sorted, widest }: Gaps<T>, share: number): T[][] {
  const pieces: T[][] = [[]];
  for (const { shape, gap } of sorted) {
    if (gap > 0 && gap >= widest * share) pieces.push([]);
    pieces.at(-1)?.push(shape);
  }
  return pieces;
}
