import type { JournalRecord } from '../journal/records.js';

/** A source, or a part of one, that has no result. */
export interface Gap {
  source: string;
  reason: string;
  pages?: number[];
}

/** The units that were given up, by source and then by reason. */
export type FailedUnits = Map<string, Map<string, Gap>>;

export function noteFailure(failed: FailedUnits, record: JournalRecord): void {
  if (record.type === 'source_read') failed.delete(record.source);
  if (record.type !== 'unit_failed' || !record.is_final) return;
  const { source, reason, pages, run_id: run } = record;
  // A source that cannot be read has one reason, the latest.
  const gaps = (run !== undefined && failed.get(source)) || new Map<string, Gap>();
  failed.set(source, gaps.set(reason, { source, reason, pages }));
}

/** Sorted, so that the order in which they failed does not show. */
export function listGaps(failed: FailedUnits): Gap[] {
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return [...failed.values()]
    .flatMap((gaps) => [...gaps.values()])
    .sort(
      (a, b) => compare(a.source, b.source) || (a.pages?.[0] ?? 0) - (b.pages?.[0] ?? 0) || compare(a.reason, b.reason),
    );
}
