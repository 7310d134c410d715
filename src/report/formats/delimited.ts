import { stringify } from 'csv-stringify/sync';
import { cellText } from '../../results/table.js';
import type { Grid } from '../sheets.js';

const ROWS_AT_ONCE = 500;
const STARTS_LIKE_FORMULA = /^[-=+@\t\r＝＋－＠]/;
const IS_FORMULA = /^\s*[=＝]/;
const STARTS_WITH_SIGN = /^\s*[-+@＋－＠]/;
/** A function, another program or another file. Without one, `-5`, `+1 (555) 0100` and `@name` can do no harm. */
const CALLS_OUT = /[a-z]\d{0,3}\s*\(|\||![$a-z]/i;

/**
 * CSV or TSV. Text that starts like a formula gets a `'` before it. The input's own cells must come out unchanged, so
 * they get one only if they could run something, and `onGuarded` is told how many did.
 */
export function* asDelimited(grid: Grid, delimiter: string, onGuarded: (count: number) => void): Generator<string> {
  const { header, inputs = 0 } = grid;
  let guarded = 0;
  function guard(text: unknown, column: number): unknown {
    if (typeof text !== 'string') return typeof text === 'number' || text === undefined ? text : cellText(text);
    if (column >= inputs) return STARTS_LIKE_FORMULA.test(text) ? `'${text}` : text;
    if (!IS_FORMULA.test(text) && !(STARTS_WITH_SIGN.test(text) && CALLS_OUT.test(text))) return text;
    guarded++;
    return `'${text}`;
  }
  // Some spreadsheets also split at semicolons, tabs and commas.
  const options = { delimiter, quoted_match: /[;,\t\r\n]/, record_delimiter: 'windows' } as const;
  // Without the mark, Excel reads UTF-8 as the local code page.
  yield `\ufeff${stringify([header.map(guard)], options)}`;
  const ofRows = { ...options, quoted_string: grid.quotesText };
  let rows: unknown[][] = [];
  for (const row of grid.rows()) {
    if (rows.push(row.map(guard)) < ROWS_AT_ONCE) continue;
    yield stringify(rows, ofRows);
    rows = [];
  }
  yield stringify(rows, ofRows);
  if (guarded > 0) onGuarded(guarded);
}
