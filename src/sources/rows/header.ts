import { t } from '../../system/language.js';
import { isPlaceholder } from './placeholders.js';

/** A row that is not blank. */
export interface Row {
  number: number;
  cells: string[];
}

export interface Header {
  /** The numbers of its rows. */
  rows: number[];
  names: string[];
  /** It was taken to have two rows by their look alone. */
  isGuessed?: boolean;
  /** The numbers of rows above it that do not look like a title. */
  passed?: number[];
  /** The number of a row below it that may be a further level of it. */
  maybeLevel?: number;
}

/** How many rows are looked at to find the header. */
export const HEAD_ROWS = 100;
export const noHeader = (): string => t`has no header. Name its columns in its first row.`;
export const MAX_TITLE_ROWS = 20;

/** Of the header among the first rows of several columns, or -1. */
export function headerIndex(rows: Row[]): number {
  return rows.slice(0, MAX_TITLE_ROWS + 1).findLastIndex((_, at) => isBelowTitle(rows, at));
}

/** In one column, a title is known only by being comments, or a phrase with a blank line and then one word below it. */
export function singleHeaderIndex(rows: Row[]): number {
  const isPhrase = ({ cells }: Row): boolean => /\S\s+\S/.test(cells.join(''));
  const index = rows.findIndex(({ cells }) => !cells[0]?.startsWith('# '));
  const [first, second] = rows.slice(index);
  return first && second && second.number > first.number + 1 && isPhrase(first) && !isPhrase(second)
    ? index + 1
    : index;
}

/** The header that starts in the first of these rows. */
export function headerAt([top, second, ...body]: Row[]): Header {
  if (!top) throw new Error(noHeader());
  if (!second || !hasTwoLevels(top, second, body)) return { rows: [top.number], names: top.cells };
  let group = '';
  const groups = Array.from({ length: Math.max(top.cells.length, second.cells.length) }, (_, index) => {
    const [above = '', below = ''] = [top.cells[index], second.cells[index]];
    if (isFilled(above) || !isFilled(below)) group = isFilled(below) ? above : '';
    return isFilled(above) ? above : group;
  });
  return { rows: [top.number, second.number], names: joinedNames([groups, second.cells]), isGuessed: true };
}

/** Such as `Q1 Sales`, from the rows of a header. */
export function joinedNames(levels: string[][]): string[] {
  return (levels[0] ?? []).map((_, index) =>
    [...new Set(levels.map((cells) => cells[index]?.trim()))].filter(Boolean).join(' '),
  );
}

/** A number or a date, which a header would not hold. A year may name a column. */
export function isValue(cell: string): boolean {
  return /^[-+(\p{Sc}]{0,2}\d[\d.,:/ -]*[%)\p{Sc}]?$/u.test(cell.trim()) && !/^(?:19|20)\d\d$/.test(cell.trim());
}

/** A sign that the table has no header. Days or sizes that name the columns after a label are none. */
export function valueInHeader(names: string[]): string | undefined {
  const [first = '', ...rest] = names.filter(isFilled);
  if (isValue(first)) return first;
  return rest.length > 2 && rest.every(isValue) ? undefined : rest.find(isValue);
}

/** A merged header, saved without its merges: a name, then a blank, each with a name below it and figures below that. */
function hasTwoLevels(top: Row, second: Row, body: Row[]): boolean {
  if (second.number !== top.number + 1 || second.cells.some(isValue)) return false;
  const startsGroup = (cell: string, at: number): boolean =>
    isFilled(cell) && top.cells[at + 1]?.trim() === '' && isName(second.cells[at]) && isName(second.cells[at + 1]);
  return top.cells.some(startsGroup) && headsFigures(second, body);
}

/** Whether it has a word where the rows below it have figures. */
export function headsFigures(row: Row, body: Row[]): boolean {
  return row.cells.some(
    (cell, at) => isName(cell) && !isNumber(cell) && isMost(body, ({ cells }) => isValue(cells[at] ?? '')),
  );
}

function isName(cell = ''): boolean {
  return isFilled(cell) && !isPlaceholder(cell);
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

export function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

/** The number of cells, without the empty ones at the end. */
export function widthOf({ cells = [] }: Partial<Row>): number {
  return cells.findLastIndex(isFilled) + 1;
}

export function isMost<T>(rows: T[], test: (row: T) => boolean): boolean {
  return rows.filter(test).length * 2 > rows.length;
}

/** Each delimiter has a space after it, as in a sentence. */
export function isProse(row: Row): boolean {
  return row.cells.slice(1, widthOf(row)).every((cell) => cell.startsWith(' '));
}

export function isNumber(cell: string): boolean {
  return /^[-+]?\d[\d.,]*$/.test(cell.trim());
}
