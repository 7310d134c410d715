import { clip } from '../../system/text.js';
import { describePlaces } from '../place.js';
import { type Header, isFilled, isValue } from './header.js';
import { isTotal, isUnit } from './placeholders.js';
import type { RowWriter } from './row-writer.js';
import { Spellings } from './spellings.js';

export interface BodyRow {
  number: number;
  cells: string[];
  /** True for a cell that the file stores as a number or a date, so that its spelling is not in doubt. */
  typed?: boolean[];
  /** Why the row cannot be read. */
  problem?: string;
}

/** A CSV file, or a sheet. */
export interface Table {
  header: Header;
  /** The rows below the header. It is read twice. */
  body: Iterable<BodyRow>;
  /** The names of columns after the header's, which are left out unless they have a value. */
  extras?: string[];
  sheet?: string;
  delimiter?: string;
}

/** Cells stay text, and those that a row lacks are empty. */
export function writeTable(writer: RowWriter, table: Table): void {
  const { header, body, extras = [], sheet, delimiter } = table;
  const names = [...header.names, ...extras];
  const { used, spellings, doubts } = survey(table, names.length);
  const kept = used.flatMap((isUsed, index) => (isUsed ? [index] : []));
  const columns = writer.shareColumns(kept.map((index) => names[index] ?? ''));
  for (const [at, index] of kept.entries()) names[index] = writer.columns[columns[at] ?? 0] ?? '';
  const { rewrites, notices } = spellings.settle(names, delimiter);
  const start = sheet === undefined ? '' : `${describePlaces([{ sheet }])}, `;
  writer.notices.push(...[...headerDoubts(header), ...doubts, ...notices].map((notice) => start + notice));
  for (const { number: row, cells, typed, problem } of body) {
    const place = sheet === undefined ? { row } : { sheet, row };
    const valueAt = (index: number, cell = ''): string => (typed?.[index] ? cell : (rewrites[index]?.(cell) ?? cell));
    if (problem) writer.addProblem(place, problem);
    else
      writer.addRow(
        place,
        kept.map((index, at) => [columns[at] ?? 0, valueAt(index, cells[index])]),
      );
  }
}

/** `used` tells the columns that have a name or a value. Spreadsheets save empty ones too. */
function survey({ header, body }: Table, width: number): { used: boolean[]; spellings: Spellings; doubts: string[] } {
  const used = Array.from({ length: width }, (_, index) => isFilled(header.names[index] ?? ''));
  const spellings = new Spellings();
  const doubts: string[] = [];
  let [count, total, again] = [0, '', ''];
  for (const { number, cells, typed, problem } of body) {
    if (problem) continue;
    if (width > 1 && header.names.every((name, index) => name === cells[index])) {
      again ||= `row ${number}: repeats the header, and is read as data. Delete such rows.`;
      continue;
    }
    const isUnits = count++ === 0 && width > 1 && cells.filter(isFilled).every(isUnit);
    if (isUnits)
      doubts.push(`row ${number}: seems to hold units, and is read as data. If it does, move them into the header.`);
    for (let index = 0; index < Math.min(width, cells.length); index++) {
      const cell = cells[index] ?? '';
      used[index] ||= isFilled(cell);
      if (!isUnits && !typed?.[index]) spellings.see(index, cell);
    }
    const label = cells.find(isFilled) ?? '';
    if (count > 1 && isTotal(label) && cells.some(isValue))
      total = `row ${number}: "${label.trim()}" is read as data, so a sum would count its figures twice. If it is a total, delete it.`;
  }
  return { used, spellings, doubts: [...doubts, again, total].filter(Boolean) };
}

function headerDoubts({ rows, names, isGuessed, passed = [] }: Header): string[] {
  if (passed.length > 0)
    return [
      `${describePlaces(passed.map((row) => ({ row })))}: passed over, since the formatted table starts below. If that is data, move it to a sheet of its own.`,
    ];
  const where = describePlaces(rows.map((row) => ({ row })));
  if (isGuessed) return [`${where}: read as one header. If the second is data, give each column a name in the first.`];
  const value = valueInHeader(names);
  return value
    ? [`${where}: is read as the header, but holds "${clip(value, 40)}". If it is data, add a row of names above it.`]
    : [];
}

/** A sign that the table has no header. Days or sizes that name the columns after a label are none. */
export function valueInHeader(names: string[]): string | undefined {
  const [first = '', ...rest] = names.filter(isFilled);
  return isValue(first) ? first : rest.length > 2 && rest.every(isValue) ? undefined : rest.find(isValue);
}
