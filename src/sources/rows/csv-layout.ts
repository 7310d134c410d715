import { type CsvRow, eachCsvRow, isFilled } from './csv-rows.js';

type Row = Required<CsvRow>;

export interface Layout {
  delimiter: string;
  header: Row;
}

interface Reading extends Layout {
  /** The rows below the header. */
  body: Row[];
  /** The header may as well be a value in a single column, of which the title is the name. */
  isDoubtful: boolean;
}

export const DELIMITERS: Record<string, string> = { '\t': 'tab', ',': 'comma', ';': 'semicolon', '|': 'bar' };
/** No text holds it, so the commas in a single column stay in their cells. */
const NO_DELIMITER = '\0';
const HEAD_BYTES = 256 * 1024;
const HEAD_ROWS = 100;
const MAX_TITLE_ROWS = 20;

/** Finds the delimiter, unless it is `known`, and the header, from the first rows. */
export function layoutOf(bytes: Buffer, known?: string): Layout {
  const head = bytes.subarray(0, HEAD_BYTES);
  const delimiters = known ? [known] : Object.keys(DELIMITERS).filter((delimiter) => head.includes(delimiter));
  const readings = delimiters.flatMap((delimiter) => readingOf(firstRows(head, delimiter), delimiter, !!known) ?? []);
  const [best, second] = readings.sort(compare);
  if (!best) return singleColumn(firstRows(head, NO_DELIMITER));
  if (best.isDoubtful) {
    throw new Error(
      `may have one column, or a title above a header in row ${best.header.number}. Delete the title, or put quotes around each value that holds a ${DELIMITERS[best.delimiter]}.`,
    );
  }
  if (second && compare(best, second) === 0 && best.delimiter !== '\t') {
    throw new Error(
      `may have a ${DELIMITERS[best.delimiter]} or a ${DELIMITERS[second.delimiter]} between its cells. Say which in a first line, such as sep=${second.delimiter}`,
    );
  }
  return best;
}

/** The number of cells, without the empty ones at the end. */
export function widthOf({ cells }: Row): number {
  return cells.findLastIndex(isFilled) + 1;
}

function firstRows(head: Buffer, delimiter: string): Row[] {
  const rows: Row[] = [];
  eachCsvRow(head, delimiter, ({ number, cells }) => {
    if (cells && rows.length < HEAD_ROWS) rows.push({ number, cells });
  });
  return rows;
}

/** Undefined if this delimiter makes no table of the rows. */
function readingOf(rows: Row[], delimiter: string, isKnown: boolean): Reading | undefined {
  const index = Math.max(
    0,
    rows.slice(0, MAX_TITLE_ROWS + 1).findLastIndex((_, at) => isBelowTitle(rows, at)),
  );
  const [header, ...body] = rows.slice(index);
  if (!header || header.cells.length < 2) return undefined;
  const reading = { delimiter, header, body, isDoubtful: false };
  const [first] = rows;
  const isRightBelow = index > 0 && first?.cells.length === 1 && header.number === first.number + index;
  if (isKnown || !isRightBelow || !(isProse(header) || header.cells.every(isNumber))) return reading;
  return body.every(({ cells }) => cells.length === header.cells.length) ? { ...reading, isDoubtful: true } : undefined;
}

/** Whether the row at `index` heads a table, and all above it is a title. */
function isBelowTitle(rows: Row[], index: number): boolean {
  const [header, ...body] = rows.slice(index);
  const above = rows.slice(0, index);
  if (!header || widthOf(header) < 2) return false;
  const fitting = body.filter((row) => row.cells.length > 1 && widthOf(row) <= header.cells.length);
  if (fitting.length * 2 <= body.length) return false;
  // Lines such as `Account,123` could be a header and its rows, unless a blank line sets them apart from a row of names.
  const isApart = header.number > (above.at(-1)?.number ?? 0) + 1 && !header.cells.some(isNumber);
  const isTitle = (row: Row): boolean =>
    widthOf(row) < widthOf(header)
      ? isApart || row.cells.filter(isFilled).length === 1
      : isApart && isProse(row) && !isProse(header);
  return above.every(isTitle);
}

function singleColumn([first, second]: Row[]): Layout {
  if (!first) throw new Error('has no header. Name its columns in its first row.');
  const isPhrase = ({ cells }: Row): boolean => /\S\s+\S/.test(cells.join(''));
  const hasTitle = second && second.number > first.number + 1 && isPhrase(first) && !isPhrase(second);
  return { delimiter: NO_DELIMITER, header: hasTitle ? second : first };
}

/** Best first: a delimiter that splits the rows too, then the higher header, the more even rows, the more columns. */
function compare(a: Reading, b: Reading): number {
  const isSplit = ({ cells }: Row): boolean => cells.length > 1;
  const splits = ({ body }: Reading): number =>
    Number(body.slice(0, 1).every(isSplit)) + Number(body.filter(isSplit).length * 2 > body.length);
  const even = ({ header, body }: Reading): number =>
    body.filter(({ cells }) => cells.length === header.cells.length).length;
  return (
    splits(b) - splits(a) ||
    a.header.number - b.header.number ||
    even(b) - even(a) ||
    b.header.cells.length - a.header.cells.length
  );
}

/** Each delimiter has a space after it, as in a sentence. */
function isProse({ cells }: Row): boolean {
  return cells.slice(1).every((cell) => cell.startsWith(' '));
}

function isNumber(cell: string): boolean {
  return /^[-+]?\d[\d.,]*$/.test(cell.trim());
}
