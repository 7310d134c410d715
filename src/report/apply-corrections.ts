import { type Correction, type Corrections, readCorrections } from '../board/corrections.js';
import type { Project } from '../board/project.js';
import type { KeyedRecords } from '../board/record-key.js';
import { fitValue, type Value } from '../results/fields.js';
import { own } from '../results/records.js';
import { cellOf, type Table, type TableRecord } from '../results/table.js';
import { rangesOf } from '../sources/place.js';
import { clip, type Language } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Findings } from './findings.js';

/** A copy of each subtask's table with the project's corrections in, and what is to be said of those that are not. */
export function correctTables(
  records: Map<string, KeyedRecords>,
  project?: Project,
): { tables: Map<string, Table>; notices: Findings['notices'] } {
  const [first] = records.values();
  const kept = project && first && readCorrections(first.subtask.workspace, project);
  const standing = kept?.standing ?? [];
  const unused = standing.filter(({ subtask }) => !records.has(subtask));
  const tables = new Map<string, Table>();
  for (const [name, keyed] of records) {
    const applied = withCorrections(
      keyed,
      standing.filter(({ subtask }) => subtask === name),
    );
    tables.set(name, applied.table);
    for (const one of applied.unused) unused.push(one);
  }
  return { tables, notices: kept ? correctionNotices(kept, unused, project.language) : [] };
}

function withCorrections(
  keyed: KeyedRecords,
  corrections: Corrections['standing'],
): { table: Table; unused: Corrections['standing'] } {
  const { table } = keyed;
  const records = [...table.records];
  const unused = corrections
    .toSorted((a, b) => a.line - b.line)
    .filter((correction) => {
      const record = keyed.find(correction);
      const field = own(table.fields, correction.field);
      const value = field && fitValue(field, correction.value);
      if (!record?.origin || value === undefined || isOvertaken(correction, record)) return true;
      const { index } = record.origin;
      records[index] = corrected(records[index] as TableRecord, record, correction.field, value);
      return false;
    });
  return { table: { ...table, records }, unused };
}

/** The document has been edited since, and now gives another value. */
function isOvertaken({ file_digest, field, was }: Correction, record: TableRecord): boolean {
  return file_digest !== undefined && file_digest !== record.origin?.fileDigest && cellOf(record, field) !== was;
}

/** The quotation and the conflicts were about the value that has been replaced. */
function corrected(record: TableRecord, read: TableRecord, field: string, value: Value): TableRecord {
  const without = <T>(byField: Record<string, T> = {}): Record<string, T> | undefined => {
    const others = Object.entries(byField).filter(([name]) => name !== field);
    return others.length > 0 ? Object.fromEntries(others) : undefined;
  };
  const before = { value: cellOf(read, field) as Value, evidence: own(read.evidence, field) };
  return {
    ...record,
    cells: { ...record.cells, [field]: value },
    evidence: without(record.evidence),
    conflicts: without(record.conflicts),
    corrected: { ...record.corrected, [field]: before },
  };
}

function correctionNotices(
  { file, unreadable }: Corrections,
  unused: Corrections['standing'],
  language: Language,
): Findings['notices'] {
  return Object.entries({ unreadable, unused: unused.map(({ line }) => line) }).flatMap(([kind, numbers]) => {
    if (numbers.length === 0) return [];
    const lines = rangesOf(numbers.toSorted((a, b) => a - b));
    return { source: file, reason: fillTemplate(`${language}/corrected.md`, { kind, lines: clip(lines, 200) }) };
  });
}
