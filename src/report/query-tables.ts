import { fixedTable, itemTable, type SqlTable, sqlTables } from '../results/sql-tables.js';
import type { Findings } from './findings.js';

const GAP_COLUMNS = {
  subtask: 'text',
  source: 'text',
  row: 'integer',
  pages: 'text',
  reason: 'text',
  sheet: 'text',
} as const;

/** What a query can read: the records of each subtask with fields, `items` and `gaps`. */
export function queryTables(findings: Findings): SqlTable[] {
  const { tables, items, gaps, citations } = findings;
  const later = new Map<string, string[]>();
  for (const { name, note } of findings.laterNotes()) if (!later.get(name)?.push(note)) later.set(name, [note]);
  const whole = items.map((item) =>
    later.has(item.name) ? { ...item, notes: item.notes.concat(later.get(item.name) ?? []) } : item,
  );
  return sqlTables(tables, [
    itemTable(whole, (number) => citations?.references[number - 1]?.source),
    fixedTable('gaps', GAP_COLUMNS, gaps, ({ subtask, source, row, pages, reason, sheet }) => [
      subtask,
      source,
      row ?? null,
      pages?.join(', ') ?? null,
      reason,
      sheet ?? null,
    ]),
  ]);
}
