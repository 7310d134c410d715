import type { JournalRecord } from '../journal/records.js';

/** A source, or a part of one, that has no result. */
export interface Gap {
  source: string;
  reason: string;
  pages?: number[];
}

/** By source, its failures by reason. Unless they are final, the source will be tried again. */
export type FailedUnits = Map<string, { isFinal: boolean; gaps: Map<string, Gap> }>;

export function noteFailure(failed: FailedUnits, record: JournalRecord): void {
  if (record.type === 'source_recovered') failed.delete(record.source);
  // With no try counted, it was the server that failed.
  if (record.type !== 'unit_failed' || (record.tries === 0 && !record.is_final)) return;
  const { source, reason, pages, run_id: run, is_final: isFinal } = record;
  const known = failed.get(source);
  if (known?.isFinal && !isFinal) return;
  // A source that cannot be read has one reason, the latest.
  const gaps = known?.isFinal && run !== undefined ? known.gaps : new Map<string, Gap>();
  failed.set(source, { isFinal, gaps: gaps.set(reason, { source, reason, pages }) });
}

/** Once a subtask has stopped, any failure is why its source has no result. Sorted, so that their order does not show. */
export function listGaps(failed: FailedUnits, { hasStopped }: { hasStopped: boolean }): Gap[] {
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return [...failed.values()]
    .flatMap(({ isFinal, gaps }) => (isFinal || hasStopped ? [...gaps.values()] : []))
    .sort(
      (a, b) => compare(a.source, b.source) || (a.pages?.[0] ?? 0) - (b.pages?.[0] ?? 0) || compare(a.reason, b.reason),
    );
}
