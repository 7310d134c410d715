import { type CsvRow, eachCsvRow, isFilled, UNCLOSED_QUOTE, widthOf } from './csv-rows.js';

type Row = Required<CsvRow>;

export interface Layout {
  delimiter: string;
  header: Row;
}

/** The first rows, as one delimiter splits them. */
interface Reading extends Layout {
  /** The rows below the header. */
  body: Row[];
  /** Why the file cannot be read this way. It counts only if this is the best reading. */
  problem?: string;
}

export const DELIMITERS: Record<string, string> = { '\t': 'tab', ',': 'comma', ';': 'semicolon', '|': 'bar' };
/** No text holds it, so the commas in a single column stay in their cells. */
const NO_DELIMITER = '\0';
const HEAD_ROWS = 100;
const MAX_TITLE_ROWS = 20;

/** Finds the delimiter, unless it is `known`, and the header, from the first rows. */
export function layoutOf(bytes: Buffer, known?: string): Layout {
  const delimiters = known ? [known] : Object.keys(DELIMITERS).filter((delimiter) => bytes.includes(delimiter));
  const readings = delimiters.flatMap((delimiter) => severalColumns(bytes, delimiter, known !== undefined) ?? []);
  const [best = singleColumn(bytes), second] = readings.sort(compare);
  if (best.problem) throw new Error(best.problem);
  if (second && compare(best, second) === 0 && best.delimiter !== '\t') {
    const [one, other] = [DELIMITERS[best.delimiter], DELIMITERS[second.delimiter]];
    throw new Error(
      `may have a ${one} or a ${other} between its cells. Say which in a first line: "sep=${best.delimiter}" or "sep=${second.delimiter}".`,
    );
  }
  return best;
}

function read(bytes: Buffer, delimiter: string, findHeader: (rows: Row[]) => number): Reading | undefined {
  const first: CsvRow[] = [];
  eachCsvRow(bytes, delimiter, (row) => first.push(row) < HEAD_ROWS);
  const rows = first.filter((row): row is Row => row.cells !== undefined);
  const [header, ...body] = rows.slice(Math.max(0, findHeader(rows)));
  // A broken row above the header may be the real one.
  const broken = first.find(({ cells, number }) => !cells && number < (header?.number ?? Number.POSITIVE_INFINITY));
  return header && { delimiter, header, body, problem: broken && `row ${broken.number} ${UNCLOSED_QUOTE}` };
}

/** Undefined if this delimiter does not split the header. */
function severalColumns(bytes: Buffer, delimiter: string, isKnown: boolean): Reading | undefined {
  let mayBeName = false;
  const reading = read(bytes, delimiter, (rows) => {
    const index = rows.slice(0, MAX_TITLE_ROWS + 1).findLastIndex((_, at) => isBelowTitle(rows, at));
    mayBeName = index > 0 && rows[0]?.cells.length === 1 && rows[index]?.number === rows[0].number + index;
    return index;
  });
  if (!reading || reading.header.cells.length < 2) return undefined;
  const { header, body } = reading;
  if (isKnown || !mayBeName || !(isProse(header) || header.cells.every(isNumber))) return reading;
  // What looked like a title may name a single column of values such as `Smith, Ann` or `1,5`.
  if (body.some(({ cells }) => cells.length !== header.cells.length)) return undefined;
  const problem = `may have one column, or a title above a header in row ${header.number}. Delete the title, or put quotes around each value that holds a ${DELIMITERS[delimiter]}.`;
  return { ...reading, problem };
}

/** Whether the row at `index` heads a table, and all above it is a title. A mistake would drop rows, so it takes several signs. */
function isBelowTitle(rows: Row[], index: number): boolean {
  const [header, ...body] = rows.slice(index);
  const above = rows.slice(0, index);
  if (!header || widthOf(header) < 2) return false;
  const hasNames = !header.cells.some(isNumber);
  const isApart = header.number > (above.at(-1)?.number ?? 0) + 1;
  const isSentence = (row: Row): boolean => widthOf(row) > 1 && isProse(row) && !isProse(header);
  const isTitle = (row: Row): boolean => {
    const isNarrow = widthOf(row) < widthOf(header);
    if (row.cells.filter(isFilled).length === 1) return isNarrow;
    return hasNames && [isNarrow, isApart, isSentence(row)].filter(Boolean).length >= 2;
  };
  if (!above.every(isTitle)) return false;
  if (body.length === 0) return isApart && hasNames && above.every((row) => widthOf(row) === 1);
  const outgrows = (row: Row, title: Row): boolean =>
    isSentence(title) || widthOf(row) > widthOf(title) || row.cells.length > title.cells.length;
  return isMost(body, (row) => above.every((title) => outgrows(row, title)));
}

function singleColumn(bytes: Buffer): Reading {
  const isPhrase = ({ cells }: Row): boolean => /\S\s+\S/.test(cells.join(''));
  const reading = read(bytes, NO_DELIMITER, (rows) => {
    // Here a title is known only by being comments, or a phrase with a blank line and then one word below it.
    const index = rows.findIndex(({ cells }) => !cells[0]?.startsWith('# '));
    const [first, second] = rows.slice(index);
    return first && second && second.number > first.number + 1 && isPhrase(first) && !isPhrase(second)
      ? index + 1
      : index;
  });
  if (!reading) throw new Error('has no header. Name its columns in its first row.');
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

function isMost(rows: Row[], test: (row: Row) => boolean): boolean {
  return rows.filter(test).length * 2 > rows.length;
}

/** Each delimiter has a space after it, as in a sentence. */
function isProse(row: Row): boolean {
  return row.cells.slice(1, widthOf(row)).every((cell) => cell.startsWith(' '));
}

function isNumber(cell: string): boolean {
  return /^[-+]?\d[\d.,]*$/.test(cell.trim());
}
