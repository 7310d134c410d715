import { overlapOf, widthOf } from './geometry.js';
import type { Run } from './runs.js';

/** Runs that follow each other on a line with no wide gap: a line of prose, or of a cell. */
export interface Phrase {
  runs: Run[];
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  /** In the page's order. */
  index: number;
}

export interface Column {
  left: number;
  right: number;
  /** Those that lie in it alone, and the lines that they are on. */
  phrases: Phrase[];
  lines: Set<number>;
}

/** From left to right. The fullest lines come first, so that a heading over several columns does not join them. */
export function columnsOf(lines: Phrase[][]): Column[] {
  const columns: Column[] = [];
  const fullest = [...lines.entries()].sort(([, a], [, b]) => b.length - a.length);
  for (const [line, phrases] of fullest)
    for (const phrase of phrases) {
      const [column, second] = columns.filter((one) => overlapOf(one, phrase) > 0);
      if (second || (phrases.length === 1 && column)) continue;
      if (!column) columns.push({ left: phrase.left, right: phrase.right, phrases: [phrase], lines: new Set([line]) });
      else add(column, { ...phrase, phrases: [phrase], lines: new Set([line]) });
    }
  return withHeadingsJoined(columns.sort((a, b) => a.left - b.left));
}

function add(column: Column, other: Column): void {
  column.left = Math.min(column.left, other.left);
  column.right = Math.max(column.right, other.right);
  for (const phrase of other.phrases) column.phrases.push(phrase);
  for (const line of other.lines) column.lines.add(line);
}

/** A heading on the left of a wide column may not reach the numbers on its right. */
function withHeadingsJoined(columns: Column[]): Column[] {
  const topOf = (column: Column): number => [...column.lines].reduce((a, b) => Math.min(a, b));
  const joined = new Set<Column>();
  for (const [index, heading] of columns.entries()) {
    const [line = 0] = heading.lines;
    if (heading.lines.size > 1 || line > 2) continue;
    const [body] = [columns[index + 1], columns[index - 1]]
      .filter((one) => one !== undefined)
      .filter((one) => !joined.has(one) && topOf(one) > line)
      .sort((a, b) => overlapOf(b, heading) - overlapOf(a, heading));
    if (!body) continue;
    add(body, heading);
    joined.add(heading);
  }
  return columns.filter((column) => !joined.has(column));
}

/** The first and last column that a phrase lies in. */
export function spanOf(phrase: Phrase, columns: Column[]): [first: number, last: number] {
  const overlaps = columns.map((column) => overlapOf(column, phrase));
  const isIn = (overlap: number, index: number): boolean =>
    overlap > Math.min(phrase.size, widthOf(columns[index] as Column), widthOf(phrase)) / 2;
  const nearest = overlaps.indexOf(Math.max(...overlaps));
  return overlaps.some(isIn) ? [overlaps.findIndex(isIn), overlaps.findLastIndex(isIn)] : [nearest, nearest];
}

/** How many of its phrases share their left end, their right end or their middle with a neighbour. */
export function alignedIn({ phrases }: Column): number {
  const aligned = new Set<Phrase>();
  for (const edgeOf of [
    (one: Phrase) => one.left,
    (one: Phrase) => one.right,
    (one: Phrase) => (one.left + one.right) / 2,
  ]) {
    const sorted = phrases.toSorted((a, b) => edgeOf(a) - edgeOf(b));
    for (const [index, phrase] of sorted.entries()) {
      const last = sorted[index - 1];
      if (last && edgeOf(phrase) - edgeOf(last) < 0.25 * phrase.size) aligned.add(phrase).add(last);
    }
  }
  return aligned.size;
}
