import { CsvError, parse } from 'csv-parse/sync';

export interface CsvRow {
  /** As a spreadsheet numbers it: a blank line counts, and a line break in a cell does not. */
  number: number;
  /** Undefined if a quote opens in the row and is not closed. */
  cells?: string[];
}

const SWALLOWED = new Error('A cell ran on into later rows.');
/** How many times over a file may be read in going back after unclosed quotes. */
const MAX_REREADS = 20;

/** Visits each row that is not blank. After an unclosed quote it goes on at the next line, so no later row is lost. */
export function eachCsvRow(bytes: Buffer, delimiter: string, visit: (row: CsvRow) => void): void {
  let [start, number, reread] = [0, 0, 0];
  while (start < bytes.length) {
    const base = start;
    let end = bytes.length;
    try {
      parse(bytes.subarray(base), {
        delimiter,
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_quotes: true,
        relax_column_count: true,
        on_record(cells: string[], read) {
          if (ranOn(cells, () => bytes.toString('utf8', start, base + read.bytes))) {
            end = base + read.bytes;
            throw SWALLOWED;
          }
          start = base + read.bytes;
          number++;
          if (cells.some(isFilled)) visit({ number, cells });
          return null;
        },
      });
      return;
    } catch (error) {
      if (error !== SWALLOWED && !(error instanceof CsvError && error.code === 'CSV_QUOTE_NOT_CLOSED')) throw error;
    }
    visit({ number: ++number });
    reread += end - start;
    if (reread > MAX_REREADS * bytes.length)
      throw new Error('has too many quotes that are not closed. Export it again.');
    start = nextLine(bytes, start);
  }
}

export function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

/** Stray quotes are forgiven within a line. A cell of several lines that is not quoted exactly has taken in other rows. */
function ranOn(cells: string[], written: () => string): boolean {
  const long = cells.filter((cell) => cell.startsWith('"') && /[\r\n]/.test(cell));
  const row = long.length > 0 ? written() : '';
  return long.some((cell) => !row.includes(`"${cell.replaceAll('"', '""')}"`));
}

function nextLine(bytes: Buffer, from: number): number {
  const [CR, LF] = [13, 10];
  let at = from;
  while (at < bytes.length && bytes[at] !== CR && bytes[at] !== LF) at++;
  return at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
}
