import { columnLetters } from '../office/numerals.js';

export const MAX_COLUMNS = 16_384;

/** Rows count from 1, and columns from 0. */
export interface Range {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

/** Of a reference such as `C7`. It is -1 if that has no letters. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; at < reference.length; at++) {
    const letter = (reference.charCodeAt(at) | 32) - 96;
    if (letter < 1 || letter > 26) break;
    column = column * 26 + letter;
  }
  return column - 1;
}

export function columnName(column: number): string {
  return columnLetters(column + 1).toUpperCase();
}

/** Such as `A1:C2` or `B7`. */
export function rangeOf(reference = ''): Range | undefined {
  const [, from, first, to = from, last = first] =
    /^([A-Z]{1,3})(\d{1,7})(?::([A-Z]{1,3})(\d{1,7}))?$/i.exec(reference.replaceAll('$', '')) ?? [];
  if (!from || !to) return undefined;
  const range = { top: Number(first), left: columnOf(from), bottom: Number(last), right: columnOf(to) };
  const { top, left, bottom, right } = range;
  return top > 0 && top <= bottom && left <= right && right < MAX_COLUMNS ? range : undefined;
}

/** Gives a function that tells the ranges that cover a row. It must be asked of rows in order. */
export function sweep<T extends Range>(ranges: T[]): (row: number) => T[] {
  const waiting = ranges.toSorted((a, b) => a.top - b.top).reverse();
  let open: T[] = [];
  return (row) => {
    while ((waiting.at(-1)?.top ?? row + 1) <= row) open.push(waiting.pop() as T);
    open = open.filter(({ bottom }) => bottom >= row);
    return open;
  };
}
