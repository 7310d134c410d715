import { t } from '../system/language.js';
import type { Field } from './fields.js';
import type { MergedItem } from './merge.js';
import { own } from './records.js';
import { cellOf, cellText, headerOf, type Table } from './table.js';

export type SqlValue = string | number | null;

export interface SqlColumn {
  name: string;
  type: 'text' | 'integer' | 'number' | 'boolean' | 'date';
  choices?: string[];
  /** For text that holds numbers: the spellings that a number would not give back, such as `12.50`. */
  spellings?: Map<number, string>;
  /** For text that mostly looks like numbers: a cell that is not a plain one. */
  misfit?: string;
  /** How many of its values have no quotation that the source holds. */
  unbacked?: number;
}

export interface SqlTable {
  name: string;
  columns: SqlColumn[];
  count: number;
  /** A cell whose column is not `wanted` may be null. */
  rows(wanted: boolean[]): SqlValue[][];
}

/** With no leading zero, which marks a code. */
const PLAIN_NUMBER = /^[-+]?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)$/;
/** A double keeps this many digits. */
const MAX_DIGITS = 15;
const LIKE_A_NUMBER = /^[-+(]?\D{0,4}\d[\d\s.,']*\D{0,4}$/;
const ITEM_COLUMNS = { name: 'text', count: 'integer', score: 'number', sources: 'text', notes: 'text' } as const;

/** A table of each subtask's records, then the others. One whose name is taken gets `_2` after it. */
export function sqlTables(tables: Table[], others: SqlTable[]): SqlTable[] {
  return distinct([...tables.map(recordTable), ...others]);
}

export function itemTable(items: MergedItem[], sourceOf: (reference: number) => string | undefined): SqlTable {
  return fixedTable('items', { ...ITEM_COLUMNS, _source: 'text' }, items, (item) => {
    const { name, count, score, sources, notes, references = [] } = item;
    const places = new Set(references.map(sourceOf));
    return [name, count, score, sources.join(', '), notes.join('; '), [...places].join(', ') || null];
  });
}

export function fixedTable<T>(
  name: string,
  types: Record<string, SqlColumn['type']>,
  entries: T[],
  rowOf: (entry: T) => SqlValue[],
): SqlTable {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type }));
  return { name, columns, count: entries.length, rows: () => entries.map(rowOf) };
}

/** A name as SQL takes it. */
export function sqlName(name: string): string {
  const isWord = /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !KEYWORDS.test(name);
  return isWord ? name : `"${name.replaceAll('"', '""')}"`;
}

/** Those that SQLite refuses as a name. */
const KEYWORDS =
  /^(?:add|all|alter|and|as|autoincrement|between|case|cast|check|collate|commit|constraint|create|current_\w+|default|deferrable|delete|distinct|drop|else|escape|except|exists|foreign|from|group|having|if|in|index|insert|intersect|into|is|isnull|join|limit|not|nothing|notnull|null|on|or|order|primary|raise|references|returning|select|set|table|then|to|transaction|union|unique|update|using|values|when|where)$/i;

/** One line for a table, as a person or a model needs it to write a query. */
export function describeTable({ name, columns, count }: Omit<SqlTable, 'rows'>): string {
  const described = columns.map(({ name, type, choices }) => {
    const values = choices && choices.length <= 20 ? choices.map((one) => `'${one}'`).join(' | ') : type;
    return `${sqlName(name)} ${values}`;
  });
  return t`${sqlName(name)} (${count} row${count === 1 ? '' : 's'}): ${described.join(', ')}`;
}

function recordTable(table: Table): SqlTable {
  const { records } = table;
  const header = headerOf(table);
  const columns = header.map((name) => {
    const field = own(table.fields, name);
    const cells = (): unknown[] => records.map((record) => cellOf(record, name));
    const unbacked = field && records.filter(({ evidence = {} }) => own(evidence, name)?.outcome === 'missing').length;
    return { name, unbacked, ...(field ? typeOfField(field) : typeOfCells(cells())) };
  });
  const ofWorkbook = records.some(({ sheet }) => sheet) ? [{ name: '_sheet', type: 'text' } as const] : [];
  return {
    name: table.name.replace(/^(?=sqlite_)/i, '_'),
    columns: distinct([
      ...columns,
      { name: '_source', type: 'text' },
      { name: '_row', type: 'integer' },
      ...ofWorkbook,
    ]),
    count: records.length,
    rows: (wanted) =>
      records.map((record) => [
        ...columns.map(({ name, type }, index) => (wanted[index] ? sqlValue(cellOf(record, name), type) : null)),
        wanted[columns.length] ? (record.source ?? null) : null,
        record.row ?? null,
        ...ofWorkbook.map(() => record.sheet ?? null),
      ]),
  };
}

function typeOfField({ type, choices }: Field): Omit<SqlColumn, 'name'> {
  return type === 'string' ? { type: 'text', choices } : { type };
}

/** A CSV has only text. A column that is all numbers must still compare, sort and add as numbers. */
function typeOfCells(cells: unknown[]): Omit<SqlColumn, 'name'> {
  const filled = cells.filter((cell) => cellText(cell).trim() !== '');
  if (filled.length === 0) return { type: 'text' };
  if (filled.every((cell) => typeof cell === 'boolean')) return { type: 'boolean' };
  if (filled.every((cell) => typeof cell === 'number'))
    return { type: filled.every(Number.isSafeInteger) ? 'integer' : 'number' };
  const texts = filled.map(cellText);
  const spellings = new Map<number, string>();
  const unit = unitOf(texts[0] ?? '');
  const misfit = texts.find((written) => {
    const text = withoutUnit(written);
    if (unitOf(written) !== unit) return true;
    if (!PLAIN_NUMBER.test(text.trim()) || text.replace(/\D/g, '').length > MAX_DIGITS) return true;
    // `3.1` and `3.10` may be two versions, so they must stay apart.
    if ((spellings.get(Number(text)) ?? written) !== written) return true;
    spellings.set(Number(text), written);
    return false;
  });
  if (misfit !== undefined) {
    const numbers = texts.filter((text) => LIKE_A_NUMBER.test(text));
    return { type: 'text', ...(numbers.length * 2 >= texts.length && { misfit }) };
  }
  for (const [number, text] of spellings) if (String(number) === text) spellings.delete(number);
  return { type: texts.some((text) => text.includes('.')) ? 'number' : 'integer', spellings };
}

/** A currency sign or a percent sign. A column in which all have the same one holds numbers. */
const UNIT = /(?<=^\s*-?)\p{Sc} ?| ?[\p{Sc}%](?=\s*$)/u;
const unitOf = (text: string): string | undefined => UNIT.exec(text)?.[0].trim();
const withoutUnit = (text: string): string => text.replace(UNIT, '');

function sqlValue(cell: unknown, type: SqlColumn['type']): SqlValue {
  if (cell === null) return null;
  if (type === 'text' || type === 'date') return cellText(cell);
  return cellText(cell).trim() === '' ? null : Number(typeof cell === 'string' ? withoutUnit(cell) : cell);
}

/** SQL takes `Name` and `name` for one. */
function distinct<T extends { name: string }>(entries: T[]): T[] {
  const taken = new Set<string>();
  return entries.map((entry) => {
    let { name } = entry;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${entry.name}_${copy}`;
    taken.add(name.toLowerCase());
    return { ...entry, name };
  });
}
