import stringWidth from 'fast-string-width';
import { onceEach, oneLine } from '../system/text.js';

/** A Markdown table whose columns line up in a terminal, with CJK and emoji too. */
export function markdownTable(header: string[], rows: string[][], escaped = inert): string {
  const cellOf = onceEach((written) => {
    // A cell must not end its row.
    const text = escaped(written).replace(/(?<!\\)(\\*)\|/g, '$1$1\\|');
    return { text, width: widthOf(text.slice(0, 4 * MAX_PADDING)) };
  });
  const [top = [], ...body] = [header, ...rows].map((row) => row.map(cellOf));
  const widths = top.map((title, column) =>
    Math.min(
      MAX_PADDING,
      body.reduce((most, row) => Math.max(most, row[column]?.width ?? 0), Math.max(3, title.width)),
    ),
  );
  const padded = ({ text, width }: { text: string; width: number }, column: number): string =>
    text + ' '.repeat(Math.max(0, (widths[column] ?? 0) - width));
  const lineOf = (cells: typeof top): string => `| ${cells.map(padded).join(' | ')} |`;
  return [lineOf(top), `|${widths.map((width) => '-'.repeat(width + 2)).join('|')}|`, ...body.map(lineOf)].join('\n');
}

/** One huge cell must not pad every other row to its width. */
const MAX_PADDING = 64;

/** One line of Markdown that can neither open an HTML tag nor load an image. */
export function inert(text: string): string {
  return oneLine(text).replace(/(?<!\\)(\\*)(<(?=[A-Za-z/!?])|(?<=!)\[)/g, '$1$1\\$2');
}

/** What Markdown would take for markup. An underscore within a word is none, and the table sees to `|`. */
const MARKUP =
  /[`*~]|\\(?=[!-/:-@[-`{}~]|$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?=[A-Za-z/!?])|(?<=\])[([:]|&(?=#?\w{1,32};)/gu;

/** One line of Markdown that shows as the text itself. */
export function literal(text: string): string {
  return oneLine(text).replace(MARKUP, '\\$&');
}

/** At most `width` terminal columns. */
export function fit(text: string, width: number): string {
  const line = oneLine(text.slice(0, 40 * width));
  if (widthOf(line) <= width) return line;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    if (stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}

function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}
