import { t } from '../system/language.js';
import { countedFields } from './fields.js';
import { itemKey } from './names.js';
import { own } from './records.js';
import { cellOf, type Table } from './table.js';

/** The other names of each thing, by the name to show. */
export type Aliases = Record<string, string[]>;

/** The name to show for each name that has an alias or is one, by its `itemKey`. */
export type Meanings = Map<string, string>;

/** Where two sets disagree, the first wins. A name that it has renamed takes its own aliases along. */
export function meaningsOf(...sets: (Aliases | undefined)[]): Meanings {
  const meanings: Meanings = new Map();
  for (const [name, others] of sets.flatMap((aliases) => Object.entries(aliases ?? {}))) {
    const shown = meanings.get(itemKey(name)) ?? name;
    for (const key of [name, ...others].map(itemKey)) if (!meanings.has(key)) meanings.set(key, shown);
  }
  return meanings;
}

export function aliasProblems(aliases: Aliases = {}, label = 'aliases'): string[] {
  const meanings: Meanings = new Map();
  return Object.entries(aliases).flatMap(([name, others]) =>
    [name, ...others].flatMap((alias) => {
      const meant = meanings.get(itemKey(alias)) ?? name;
      meanings.set(itemKey(alias), meant);
      return meant === name ? [] : t`${label}: "${alias}" stands for both "${meant}" and "${name}". Keep it under one.`;
    }),
  );
}

/** The counted fields whose values are free text, so that one thing may have several names. */
export function namedFields(table: Pick<Table, 'fields' | 'count_by'>): string[] {
  return countedFields(table).filter((name) => {
    const field = own(table.fields, name);
    return field?.type === 'string' && !field.choices;
  });
}

/** How often each value of a field occurs in these tables, in the order that they first do. */
export function valueCounts(tables: Table[], field: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const record of tables.flatMap((table) => (namedFields(table).includes(field) ? table.records : []))) {
    const value = cellOf(record, field);
    if (typeof value === 'string') counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

/** Puts the name to show in each cell of a field, and keeps what was written. Returns what it changed, and into what. */
export function renameValues(table: Table, field: string, meanings: Meanings): Map<string, string> {
  const renamed = new Map<string, string>();
  for (const value of valueCounts([table], field).keys()) {
    const shown = meanings.get(itemKey(value)) ?? value;
    if (shown !== value) renamed.set(value, shown);
  }
  // The records themselves stay as they were read, so that they can be renamed again by other aliases.
  table.records = table.records.map((record) => {
    const written = cellOf(record, field) as string;
    if (!renamed.has(written)) return record;
    const cells = { ...record.cells, [field]: renamed.get(written) };
    return { ...record, cells, written: { ...record.written, [field]: written } };
  });
  return renamed;
}
