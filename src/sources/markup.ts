import { t } from '../system/language.js';

// How every format writes what plain text would lose.

/** Ordinal endings and marks that mean the same on the line. */
const PLAIN_WHEN_RAISED = /^(?:st|nd|rd|th|[®™©°*†‡])$/;
/** A spanning cell is repeated in each column and row that it covers, unless it is longer than this. */
const LONGEST_REPEATED = 80;
const MAX_CELLS = 5_000_000;

export const superscript = (text: string): string =>
  PLAIN_WHEN_RAISED.test(text.trim()) ? text : marked(text, '^{', '}');
export const subscript = (text: string): string => marked(text, '_{', '}');
/** Struck out, or deleted as a tracked change. */
export const struck = (text: string): string => marked(text, '~~', '~~');
/** A tracked change that has not been accepted. */
export const inserted = (text: string): string => marked(text, '[inserted: ', ']');
export const footnoteMark = (name: string | number): string => `[^${name}]`;
/** It follows the paragraph or table that has its mark, so that the two stay in one part. */
export const footnote = (name: string | number, text: string): string => `${footnoteMark(name)}: ${inLine(text)}`;
export const comment = (text: string, author?: string): string =>
  `[comment${author ? ` by ${inLine(author)}` : ''}: ${inLine(text)}]`;
export const checkbox = (isChecked: boolean): string => (isChecked ? '[x]' : '[ ]');
/** Stands where a picture is. */
export const pictureMark = (description = ''): string =>
  description.trim() ? `[picture: ${inLine(description)}]` : '[picture]';

/** `hasText` knows a source with nothing to show by these two. */
export const NOT_READ = '(not read)';
export const NO_TEXT = '(no text on this page)';

export interface Cell {
  text: string;
  columns?: number;
  rows?: number;
}

/** A table in which each cell is in its own column. A row lists only the cells that start in it, as in HTML. */
export function table(rows: Cell[][]): string {
  const grid: string[][] = rows.map(() => []);
  let [width, filled] = [0, 0];
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const { text, columns = 1, rows: height = 1 } of cells) {
      while (grid[top]?.[left] !== undefined) left++;
      const covered = grid.slice(top, top + height);
      width = Math.max(width, left + columns);
      filled += covered.length * columns;
      if (Math.max(filled, width * rows.length) > MAX_CELLS)
        throw new Error(
          t`has a table of more than ${MAX_CELLS.toLocaleString('en')} cells, which is the limit. Split it.`,
        );
      for (const [down, row] of covered.entries())
        for (let right = 0; right < columns; right++)
          row[left + right] = down + right > 0 ? repeated(text, right > 0) : text;
      left += columns;
    }
  }
  return grid
    .filter((row) => row.some((cell) => cell.trim()))
    .map((row) => tableRow(Array.from({ length: width }, (_, index) => row[index] ?? '')))
    .join('\n');
}

/** What stands in a further column or row of a spanning cell. */
export function repeated(text: string, isBeside: boolean): string {
  return text.length <= LONGEST_REPEATED ? text : isBeside ? '(as on the left)' : '(as above)';
}

export function tableRow(cells: string[]): string {
  return `| ${cells
    .map((cell) =>
      cell
        .trim()
        .split(/\n/)
        .map((line) => line.trim())
        .filter(Boolean)
        .join(' / ')
        .replaceAll('|', '\\|'),
    )
    .join(' | ')} |`;
}

function inLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Spaces stay outside the marks. */
function marked(text: string, open: string, close: string): string {
  const inner = text.trim();
  const start = text.indexOf(inner);
  return inner ? text.slice(0, start) + open + inner + close + text.slice(start + inner.length) : text;
}
