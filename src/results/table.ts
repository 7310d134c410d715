import type { Place } from '../sources/place.js';
import { countedFields, type Fields, type Value } from './fields.js';
import { own } from './records.js';

/** What a value from a document rests on. */
export interface ValueEvidence extends Place {
  /** Empty if the model gave none. */
  quote: string;
  /** `unchecked`: a person or a program wrote or changed the value or the quotation. */
  outcome: 'found' | 'missing' | 'unchecked';
}

/** The words of a row that a model gave for its value, when it was asked afterwards. */
export interface Explained {
  /** Empty if it found none. */
  quote: string;
  /** The row holds them. */
  isFound: boolean;
}

export interface TableRecord {
  /** The input's columns and the fields, by name. A column of JSON Lines may hold any JSON. */
  cells: Record<string, unknown>;
  /** A URL, an absolute path, or the words that a program gave as its source. */
  source?: string;
  sheet?: string;
  row?: number;
  /** By field. */
  evidence?: Record<string, ValueEvidence>;
  /** By field, the other values that other parts of the source gave. */
  conflicts?: Record<string, (Partial<ValueEvidence> & { value: Value })[]>;
  /** By field, the value as it was written, where it was merged into another name. */
  written?: Record<string, string>;
  /** By field, what the data file has, where a person has corrected it. */
  corrected?: Record<string, { value: Value; evidence?: ValueEvidence }>;
  /** Its subtask's name, its index among that subtask's records, and the digest that its file had when it was read. */
  origin?: { subtask: string; index: number; fileDigest?: string };
}

/** The records of one subtask, in plan order. */
export interface Table {
  /** The subtask's, or the family's. */
  name: string;
  /** The input's columns. The fields follow them. */
  columns: string[];
  /** Of a family's table, the first of `columns`, which say what member a record is from. */
  variables?: string[];
  fields: Fields;
  count_by?: string[];
  records: TableRecord[];
}

export interface Counts {
  table: string;
  field: string;
  /** Most frequent first, then "not stated" if there is any. Each choice is there, also with 0. */
  values: { value: Value; count: number }[];
  /** The number of records, which is the sum of the counts. */
  total: number;
}

export function headerOf({ columns, fields }: Table): string[] {
  return [...columns, ...Object.keys(fields)];
}

export function cellOf({ cells }: TableRecord, name: string): unknown {
  return own(cells, name) ?? null;
}

/** A cell in a format that has only text. */
export function cellText(cell: unknown): string {
  return cell === null || cell === undefined ? '' : typeof cell === 'object' ? JSON.stringify(cell) : String(cell);
}

/** A record as `--json` and JSON Lines give it. */
export function plainRecord(table: Table, record: TableRecord): Record<string, unknown> {
  const { source = null, sheet, row, evidence, conflicts, written, corrected } = record;
  return {
    ...Object.fromEntries(headerOf(table).map((name) => [name, cellOf(record, name)])),
    _source: source,
    ...(sheet !== undefined && { _sheet: sheet }),
    ...(row !== undefined && { _row: row }),
    ...(evidence && { _evidence: evidence }),
    ...(conflicts && { _conflicts: conflicts }),
    ...(written && { _written: written }),
    ...(corrected && { _corrected: corrected }),
  };
}

export function countsOf(table: Table): Counts[] {
  return countedFields(table).map((field) => {
    const { type, choices = [] } = own(table.fields, field) ?? {};
    const counts = new Map<Value, number>(type === 'string' ? choices.map((choice) => [choice, 0]) : []);
    for (const record of table.records) {
      const cell = cellOf(record, field);
      const value = (typeof cell === 'object' && cell !== null ? cellText(cell) : cell) as Value;
      counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const values = Array.from(counts, ([value, count]) => ({ value, count })).sort(
      (a, b) => Number(a.value === null) - Number(b.value === null) || b.count - a.count,
    );
    return { table: table.name, field, values, total: table.records.length };
  });
}
