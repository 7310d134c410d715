import stringWidth from 'fast-string-width';
import { oneLine } from '../workspace/text.js';

/** A Markdown table whose columns line up in a terminal, with CJK and emoji too. */
export function markdownTable(header: string[], rows: string[][]): string {
  return [...tableLines(header, rows, (row) => row)].join('\n');
}

/** The same line by line, for a table too large to hold. */
export function* tableLines<Row>(
  header: string[],
  rows: Row[],
  cellsOf: (row: Row, index: number) => string[],
): Generator<string> {
  const widthOf = (text: string): number => stringWidth(text.slice(0, 4 * MAX_PADDING));
  const widths = header.map((text) => Math.max(3, widthOf(text)));
  for (const [index, row] of rows.entries()) {
    for (const [column, text] of cellsOf(row, index).entries())
      widths[column] = Math.min(
        MAX_PADDING,
        Math.max(widths[column] ?? 0, widthOf(cell(text.slice(0, 4 * MAX_PADDING)))),
      );
  }
  const padded = (text: string, column: number): string =>
    text + ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(text)));
  const lineOf = (cells: string[]): string => `| ${cells.map(cell).map(padded).join(' | ')} |`;
  yield lineOf(header);
  yield `|${widths.map((width) => '-'.repeat(width + 2)).join('|')}|`;
  for (const [index, row] of rows.entries()) yield lineOf(cellsOf(row, index));
}

/** One huge cell must not pad every other row to its width. */
const MAX_PADDING = 64;

/** One line of Markdown that can neither open an HTML tag nor load an image. */
export function inert(text: string): string {
  return oneLine(text).replace(/(?<!\\)(\\*)(<(?=[A-Za-z/!?])|(?<=!)\[)/g, '$1$1\\$2');
}

/** Nor can a cell end its row. */
function cell(text: string): string {
  return inert(text).replace(/(?<!\\)(\\*)\|/g, '$1$1\\|');
}

/** At most `width` terminal columns. */
export function fit(text: string, width: number): string {
  const line = oneLine(text.slice(0, 40 * width));
  if (stringWidth(line) <= width) return line;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    if (stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}
