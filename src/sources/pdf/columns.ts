import { medianOf, overlapOf, shareOf, widthOf } from './geometry.js';
import { isNumeric, type Run } from './runs.js';

export const MAX_COLUMNS = 60;
/** How many lines a header may have. */
const HEADER_LINES = 3;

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

export function isSentence({ text, left, right, size }: Phrase): boolean {
  return right - left > 11 * size && (text.split(' ', 5).length > 4 || /[\p{sc=Han}\p{sc=Thai}]/u.test(text));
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
  return withHeadingsJoined(
    withNumbersJoined(
      columns.sort((a, b) => a.left - b.left),
      lines,
    ),
  );
}

function add(column: Column, other: Column): void {
  column.left = Math.min(column.left, other.left);
  column.right = Math.max(column.right, other.right);
  for (const phrase of other.phrases) column.phrases.push(phrase);
  for (const line of other.lines) column.lines.add(line);
}

const topOf = (column: Column): number => [...column.lines].reduce((a, b) => Math.min(a, b));
const isHeading = (column: Column): boolean => column.lines.size === 1 && topOf(column) < HEADER_LINES;

/** A spreadsheet sets a column's heading and words on its left, and its numbers on its right, nearer to the next heading. */
function withNumbersJoined(columns: Column[], lines: Phrase[][]): Column[] {
  const headings = columns.filter(isHeading);
  const joined = new Set<Column>();
  for (const [index, words] of columns.entries()) {
    const [before, numbers] = [columns[index - 1], columns[index + 1]];
    const top = topOf(words);
    if (!numbers || joined.has(words) || top >= HEADER_LINES || topOf(numbers) <= top) continue;
    // A number that stands alone below the table may be the page's.
    if (topOf(numbers) === lines.length - 1 && lines.at(-1)?.length === 1) continue;
    const isWords = isHeading(words) || isFlushLeftWords(words);
    if (!isWords || !isFlushRight(numbers) || [...numbers.lines].some((line) => words.lines.has(line))) continue;
    // Where each heading is needed for the cells on its left, the headings are centred.
    const isHeadless = (column: Column): boolean => topOf(column) > top && !headings.includes(column);
    const isNeeded = before && !joined.has(before) && isHeadless(before) && isHeading(words);
    if (isNeeded && columns.filter(isHeadless).length <= headings.length) continue;
    joined.add(numbers);
    add(words, numbers);
  }
  return columns.filter((column) => !joined.has(column));
}

function isFlushLeftWords({ phrases, left }: Column): boolean {
  const isWord = ({ text }: Phrase): boolean => /\p{L}/u.test(text);
  return (
    phrases.every(isWord) ||
    (shareOf(phrases, isWord) >= 0.5 && phrases.every((one) => one.left - left < 0.25 * one.size))
  );
}

function isFlushRight({ phrases }: Column): boolean {
  const end = medianOf(phrases.map(({ right }) => right));
  const isFlush = shareOf(phrases, ({ right, size }) => Math.abs(right - end) < 0.5 * size) > 0.7;
  return isFlush && shareOf(phrases, ({ text }) => isNumeric(text)) >= 0.5;
}

/** Any other heading that does not reach its cells belongs to the nearer ones. */
function withHeadingsJoined(columns: Column[]): Column[] {
  const joined = new Set<Column>();
  for (const [index, heading] of columns.entries()) {
    const [line = 0] = heading.lines;
    if (!isHeading(heading)) continue;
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
