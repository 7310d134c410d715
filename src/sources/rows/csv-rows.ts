import { CsvError, type Options, parse } from 'csv-parse/sync';
import { t } from '../../system/language.js';
import { isFilled } from './header.js';

export interface CsvRow {
  /** As a spreadsheet numbers it: a blank line counts, and a line break in a cell does not. */
  number: number;
  /** The offset of its first byte. */
  start: number;
  /** The offset after its line end. */
  end: number;
  /** Undefined if a quote opens in the row and is not closed. */
  cells?: string[];
}

export interface Dialect {
  delimiter: string;
  /** A space follows each delimiter, and is no part of the cell. */
  isSpaced?: boolean;
}

export const unclosedQuote = (): string =>
  t`opens a quote that is not closed. Close it, and write a quote inside a cell as "".`;

const LENIENT: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_quotes: true, relax_column_count: true };
/** Thrown to end a parse early. */
const HALT = new Error('halt');
/** How many times over a file may be read in going back after unclosed quotes. This keeps the time linear. */
const MAX_REREADS = 20;

/**
 * Visits each row that is not blank, until `visit` gives false. After an unclosed quote it goes on at the next line, so
 * that no later row is lost.
 */
export function eachCsvRow(
  bytes: Buffer,
  { delimiter, isSpaced }: Dialect,
  visit: (row: CsvRow) => unknown,
  { start, number }: Pick<CsvRow, 'start' | 'number'> = { start: 0, number: 1 },
): void {
  let [reread, isStopped] = [0, false];
  while (start < bytes.length) {
    const base = start;
    let reached = bytes.length;
    try {
      parse(bytes.subarray(base), {
        ...LENIENT,
        delimiter,
        ltrim: isSpaced,
        on_record(cells: string[], read) {
          const end = base + read.bytes;
          if (ranOn(cells, () => bytes.toString('utf8', start, end))) {
            reached = end;
            throw HALT;
          }
          isStopped = cells.some(isFilled) && visit({ number, start, end, cells }) === false;
          if (isStopped) throw HALT;
          [start, number] = [end, number + 1];
          return null;
        },
      });
      return;
    } catch (error) {
      if (error !== HALT && !(error instanceof CsvError && error.code === 'CSV_QUOTE_NOT_CLOSED')) throw error;
    }
    const end = nextLine(bytes, start);
    if (isStopped || visit({ number, start, end }) === false) return;
    reread += reached - start;
    if (reread > MAX_REREADS * bytes.length)
      throw new Error(t`has too many quotes that are not closed. Export it again.`);
    [start, number] = [end, number + 1];
  }
}

/**
 * Whether a cell has taken in later rows: it has several lines, and is not quoted exactly. The parser forgives a stray
 * quote, and then leaves the opening one in the cell.
 */
function ranOn(cells: string[], written: () => string): boolean {
  const suspects = cells.filter((cell) => cell.startsWith('"') && /[\r\n]/.test(cell));
  const row = suspects.length > 0 ? written() : '';
  return suspects.some((cell) => !row.includes(`"${cell.replaceAll('"', '""')}"`));
}

function nextLine(bytes: Buffer, from: number): number {
  const [CR, LF] = [13, 10];
  let at = from;
  while (at < bytes.length && bytes[at] !== CR && bytes[at] !== LF) at++;
  return at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
}
