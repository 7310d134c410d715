import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import { describePlaces } from '../place.js';
import { type Header, isFilled, isValue, type Row, valueInHeader } from './header.js';
import { isTotal, isUnit } from './placeholders.js';
import { Spellings } from './spellings.js';

export interface BodyRow extends Row {
  /** True for a cell that the file stores as a number or a date, so that its spelling is not in doubt. */
  typed?: boolean[];
  /** Why the row cannot be read. */
  problem?: string;
}

/** What must be known of a whole table before its first row is written. */
export class Survey {
  readonly names: string[];
  /** For each column, whether it has a name or a value. Spreadsheets save empty ones too. */
  readonly used: boolean[];
  readonly spellings = new Spellings();
  private readonly oddRows: { units?: string; header?: string; total?: string } = {};
  private count = 0;

  /** `extras` names columns after the header's, which are left out unless they have a value. */
  constructor(
    private readonly header: Header,
    extras: string[] = [],
  ) {
    this.names = [...header.names, ...extras];
    this.used = this.names.map((_, index) => isFilled(header.names[index] ?? ''));
  }

  /** Where the header or a row may not be what it is read as. */
  get doubts(): string[] {
    return [...headerDoubts(this.header), ...Object.values(this.oddRows)];
  }

  see({ number, cells, typed, problem }: BodyRow): void {
    if (problem) return;
    const { used, oddRows } = this;
    const { names } = this.header;
    const isUnits =
      this.count++ === 0 && names.length > 1 && cells.some(isUnit) && cells.filter(isFilled).every(isUnit);
    const isHeader = names.length > 1 && names.every((name, index) => name === cells[index]);
    for (let index = 0; index < Math.min(used.length, cells.length); index++) {
      const cell = cells[index] ?? '';
      used[index] ||= isFilled(cell);
      if (!isUnits && !isHeader) this.spellings.see(index, cell, typed?.[index]);
    }
    if (isUnits)
      oddRows.units = t`row ${number}: seems to hold units, and is read as data. If it does, move them into the header.`;
    if (isHeader) oddRows.header ??= t`row ${number}: repeats the header, and is read as data. Delete such rows.`;
    const label = cells.find(isFilled) ?? '';
    if (this.count > 1 && isTotal(label) && cells.some(isValue))
      oddRows.total = t`row ${number}: "${label.trim()}" is read as data, so a sum would count its figures twice. If it is a total, delete it.`;
  }
}

function headerDoubts({ rows, names, isGuessed, maybeLevel, passed = [] }: Header): string[] {
  const at = (numbers: number[]): string => describePlaces(numbers.map((row) => ({ row })));
  if (passed.length > 0)
    return [
      t`${at(passed)}: passed over, since the formatted table starts below. If that is data, move it to a sheet of its own.`,
    ];
  if (isGuessed)
    return [t`${at(rows)}: read as one header. If the second is data, give each column a name in the first.`];
  if (maybeLevel)
    return [
      t`${at([maybeLevel])}: is read as data, though it is right under a merged name. If it names the columns, make the header one row.`,
    ];
  const value = valueInHeader(names);
  if (!value) return [];
  return [
    t`${at(rows)}: read as the header, but holds "${clip(value, 40)}". If it is data, add a row of names above it.`,
  ];
}
