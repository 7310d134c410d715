import stringWidth from 'string-width';
import { oneLine } from '../workspace/text.js';

/** A Markdown table whose columns line up in a terminal, with CJK and emoji too. */
export function markdownTable(header: string[], rows: string[][]): string {
  const cells = [header, ...rows].map((row) =>
    row.map(cell).map((text) => ({ text, width: stringWidth(text.slice(0, 4 * MAX_PADDING)) })),
  );
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.min(MAX_PADDING, Math.max(widest, row[column]?.width ?? 0)), 3),
  );
  const [top, ...body] = cells.map((row) => {
    const padded = row.map(({ text, width }, column) => text + ' '.repeat(Math.max(0, (widths[column] ?? 0) - width)));
    return `| ${padded.join(' | ')} |`;
  });
  return [top, `|${widths.map((width) => '-'.repeat(width + 2)).join('|')}|`, ...body].join('\n');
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
