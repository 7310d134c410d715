import { statedIn } from '../results/claims.js';
import { valueKey } from '../results/evidence.js';
import { foldParts } from '../results/fold.js';
import { own, recordsIn, type StoredRecord } from '../results/records.js';
import type { Table, TableRecord, ValueEvidence } from '../results/table.js';
import { t } from '../system/language.js';
import { clip, fold, onceEach, oneLine } from '../system/text.js';
import { claimId, type ResultSource } from './claims.js';
import { readData, type UnitHeader } from './data-file.js';
import { notUtf8 } from './data-lines.js';
import type { Gap } from './gaps.js';
import type { Planned } from './subtask.js';

/** What is needed of a subtask to read its records. */
export interface TableSource extends ResultSource {
  plan?: Pick<Planned, 'fields' | 'records' | 'each' | 'count_by'>;
}

/** A line of the data file that should be a record and is not, as after a slip in correcting it. */
type Unreadable = Omit<Gap, 'source'> & { source: string | null };

/** The records of a subtask that has fields, with the parts of each source folded. */
export function readTable({
  name,
  files,
  plan,
  refuted,
}: TableSource): { table: Table; unreadable: Unreadable[] } | undefined {
  if (!plan?.fields) return undefined;
  const { fields, count_by } = plan;
  const columns = new Set<string>();
  const columnsOf = spellings(count_by);
  const unreadable: Unreadable[] = [];
  const records: TableRecord[] = [];
  /** The records so far of each source that was read in parts, and the place of its one record in the table. */
  const parts = new Map<string, { index: number; records: TableRecord[] }>();
  const covered = new Map<string, { to: number; hasHole: boolean }>();
  const shortened = new Set<string>();
  const isFolded = plan.records !== 'many' && plan.each !== 'row';
  for (const { header, text, isGarbled } of readData(files.data)) {
    if (isGarbled) unreadable.push({ source: header?.source ?? null, reason: notUtf8(files.data) });
    for (const column of columnsOf(header?.columns ?? [])) columns.add(column);
    const checked = new Map(header?.values);
    const whole = isFolded ? wholeOf(header, parts) : undefined;
    // A skill gave one record for each row or source, and parts are folded. Any other is a slip in editing.
    const mayRepeat = plan.records === 'many' || header?.digest === undefined || whole !== undefined;
    const rowsSeen = new Set<number | undefined>();
    let lines = 0;
    for (const stored of recordsIn(text, fields)) {
      lines++;
      if ('problem' in stored) {
        const reason = t`a line of ${files.data} is not a record: ${stored.problem}. Correct it: ${clip(oneLine(stored.line), 120)}`;
        unreadable.push({ source: header?.source ?? null, sheet: header?.sheet, row: stored.row, reason });
        continue;
      }
      if (!mayRepeat && rowsSeen.has(stored.row)) {
        const reason = t`it has more than one line in ${files.data}, and only the first is counted. Keep one.`;
        unreadable.push({ source: header?.source ?? null, sheet: header?.sheet, row: stored.row, reason });
        lines--;
        continue;
      }
      rowsSeen.add(stored.row);
      if (refuted?.has(claimId(name, header, { text: statedIn(stored), row: stored.row }))) continue;
      const written = Object.keys(stored.input);
      const names = columnsOf(written);
      for (const column of names) columns.add(column);
      if (names !== written)
        stored.input = Object.fromEntries(written.map((column, at) => [names[at], stored.input[column]]));
      const record = tableRecord(stored, header, checked);
      record.origin = { subtask: name, index: records.length, fileDigest: header?.file_digest };
      const earlier = whole === undefined ? undefined : parts.get(whole);
      if (earlier) earlier.records.push(record);
      else if (whole !== undefined) parts.set(whole, { index: records.length, records: [record] });
      if (!earlier) records.push(record);
    }
    if (!header?.source || plan.each !== 'row' || header.digest === undefined) continue;
    const { source, rows = 0, read_from: from = 0, read_to: to } = header;
    const seen = covered.get(source) ?? { to: 0, hasHole: false };
    covered.set(source, { to: to ?? 0, hasHole: seen.hasHole || from > seen.to });
    // Only a finished source's holes are losses. Those of any other are its gaps and its unread rows.
    const hasLostBatch = header.part_of === undefined && covered.get(source)?.hasHole;
    if (hasLostBatch || (plan.records !== 'many' && lines < rows)) shortened.add(source);
  }
  for (const source of shortened) {
    const reason = t`the records of some of its rows are missing from ${files.data}. Run the plan again for those rows.`;
    unreadable.push({ source, reason });
  }
  for (const { index, records: ofParts } of parts.values()) records[index] = foldParts(ofParts, Object.keys(fields));
  return { table: { name, columns: [...columns], fields, count_by, records }, unreadable };
}

/** Gives one spelling for a column that files write in different letter cases: the plan's, or else the first. */
function spellings(planned: string[] = []): (columns: string[]) => string[] {
  const byFold = new Map(planned.map((name) => [fold(name), name]));
  const spelt = onceEach((column) => {
    if (!byFold.has(fold(column))) byFold.set(fold(column), column);
    return byFold.get(fold(column)) as string;
  });
  return (columns) => {
    const names = columns.map(spelt);
    // One record may have both `Name` and `name`.
    return names.every((name, at) => name === columns[at]) || new Set(names).size < names.length ? columns : names;
  };
}

/** The key of the source that this unit is a part of. The last part has the source's own key. */
function wholeOf(header: UnitHeader | undefined, begun: Map<string, unknown>): string | undefined {
  return header?.part_of ?? (header && begun.has(header.key) ? header.key : undefined);
}

function tableRecord(
  { row, input, values, quotes }: StoredRecord,
  header: UnitHeader | undefined,
  checked: Map<string, NonNullable<UnitHeader['values']>[number][1]>,
): TableRecord {
  const record: TableRecord = { cells: { ...input, ...values }, source: header?.source, row };
  if (header?.sheet !== undefined) record.sheet = header.sheet;
  if (checked.size === 0 && Object.keys(quotes).length === 0) return record;
  const evidence: Record<string, ValueEvidence> = {};
  for (const [name, value] of Object.entries(values)) {
    if (value === null) continue;
    const quote = own(quotes, name) ?? '';
    const place = checked.get(valueKey(value, quote));
    evidence[name] = { quote, outcome: place ? 'found' : place === false ? 'missing' : 'unchecked', ...place };
  }
  return { ...record, evidence };
}
