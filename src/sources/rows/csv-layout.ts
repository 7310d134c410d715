import { t } from '../../system/language.js';
import { type CsvRow, type Dialect, eachCsvRow, unclosedQuote } from './csv-rows.js';
import {
  HEAD_ROWS,
  type Header,
  headerAt,
  headerIndex,
  isMost,
  isNumber,
  isProse,
  noHeader,
  singleHeaderIndex,
  widthOf,
} from './header.js';

type Row = Required<CsvRow>;

export interface Layout extends Dialect {
  header: Header;
  /** The header's first row. */
  top: Row;
}

/** The first rows, as one delimiter splits them. */
interface Reading {
  delimiter: string;
  header: Row;
  /** The rows below the header. */
  body: Row[];
  /** Why the file cannot be read this way. It counts only if this is the best reading. */
  problem?: string;
}

const DELIMITERS: Record<string, () => string> = {
  '\t': () => t`tab`,
  ',': () => t`comma`,
  ';': () => t`semicolon`,
  '|': () => t`bar`,
};
export const delimiterName = (delimiter: string): string => DELIMITERS[delimiter]?.() ?? delimiter;
/** No text holds it, so the commas in a single column stay in their cells. */
const NO_DELIMITER = '\0';

/** Finds the delimiter, unless it is `known`, and the header, from the first rows. */
export function layoutOf(bytes: Buffer, known?: string): Layout {
  const delimiters = known ? [known] : Object.keys(DELIMITERS).filter((delimiter) => bytes.includes(delimiter));
  const readings = delimiters.flatMap((delimiter) => severalColumns(bytes, delimiter, known !== undefined) ?? []);
  const [best = singleColumn(bytes), second] = readings.sort(compare);
  if (best.problem) throw new Error(best.problem);
  if (second && compare(best, second) === 0 && best.delimiter !== '\t') {
    const [one, other] = [delimiterName(best.delimiter), delimiterName(second.delimiter)];
    throw new Error(
      t`may have a ${one} or a ${other} between its cells. Say which in a first line: "sep=${best.delimiter}" or "sep=${second.delimiter}".`,
    );
  }
  const { delimiter, header: top } = best;
  const dialect = { delimiter, isSpaced: delimiter !== '\t' && widthOf(top) > 1 && isProse(top) };
  const rows = dialect.isSpaced ? firstRows(bytes, dialect, top).filter(isWhole) : [top, ...best.body];
  return { ...dialect, top, header: headerAt(rows[0]?.number === top.number ? rows : [top]) };
}

function firstRows(bytes: Buffer, dialect: Dialect, from?: Row): CsvRow[] {
  const rows: CsvRow[] = [];
  eachCsvRow(bytes, dialect, (row) => rows.push(row) < HEAD_ROWS, from);
  return rows;
}

function isWhole(row: CsvRow): row is Row {
  return row.cells !== undefined;
}

function read(bytes: Buffer, delimiter: string, findHeader: (rows: Row[]) => number): Reading | undefined {
  const first = firstRows(bytes, { delimiter });
  const rows = first.filter(isWhole);
  const [header, ...body] = rows.slice(Math.max(0, findHeader(rows)));
  // A broken row above the header may be the real one.
  const broken = first.find(({ cells, number }) => !cells && number < (header?.number ?? Number.POSITIVE_INFINITY));
  return header && { delimiter, header, body, problem: broken && t`row ${broken.number} ${unclosedQuote()}` };
}

/** Undefined if this delimiter does not split the header. */
function severalColumns(bytes: Buffer, delimiter: string, isKnown: boolean): Reading | undefined {
  let mayBeName = false;
  const reading = read(bytes, delimiter, (rows) => {
    const index = headerIndex(rows);
    mayBeName = index > 0 && rows[0]?.cells.length === 1 && rows[index]?.number === rows[0].number + index;
    return index;
  });
  if (!reading || reading.header.cells.length < 2) return undefined;
  const { header, body } = reading;
  if (isKnown || !mayBeName || !(isProse(header) || header.cells.every(isNumber))) return reading;
  // What looked like a title may name a single column of values such as `Smith, Ann` or `1,5`.
  if (body.some(({ cells }) => cells.length !== header.cells.length)) return undefined;
  const problem = t`may have one column, or a title above a header in row ${header.number}. Delete the title, or put quotes around each value that holds a ${delimiterName(delimiter)}.`;
  return { ...reading, problem };
}

function singleColumn(bytes: Buffer): Reading {
  const reading = read(bytes, NO_DELIMITER, singleHeaderIndex);
  if (!reading) throw new Error(noHeader());
  return reading;
}

/** Best first: a delimiter that splits the rows too, then the higher header, the more even rows, the more columns. */
function compare(a: Reading, b: Reading): number {
  const isSplit = ({ cells }: Row): boolean => cells.length > 1;
  const splits = ({ body }: Reading): number => Number(body.slice(0, 1).every(isSplit)) + Number(isMost(body, isSplit));
  const even = ({ header, body }: Reading): number =>
    body.filter(({ cells }) => cells.length === header.cells.length).length;
  return (
    splits(b) - splits(a) ||
    a.header.number - b.header.number ||
    even(b) - even(a) ||
    b.header.cells.length - a.header.cells.length
  );
}
