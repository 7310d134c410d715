import type { Flag } from '../../journal/change-records.js';

/** A file before and after the work. It has no `before` if it is new, and no `after` if it was deleted. */
export interface ChangedFile {
  path: string;
  /** The same as `path`, unless it was moved. */
  oldPath: string;
  before?: string;
  after?: string;
}

/** A flag with all that it rests on. */
export type Finding = Pick<Flag, 'kind' | 'path'> & { evidence: string[] };

/** What is left of `some` when each of `others` has cancelled one that is the same. */
export function without<T>(some: T[], others: T[], keyOf: (one: T) => string = String): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return some.filter((one) => {
    const count = counts.get(keyOf(one)) ?? 0;
    counts.set(keyOf(one), count - 1);
    return count <= 0;
  });
}

/** Its lines, without indentation and the commas that a later entry adds. */
export function linesIn(text = ''): string[] {
  return text.split('\n').flatMap((line) => line.trim().replace(/,$/, '') || []);
}
