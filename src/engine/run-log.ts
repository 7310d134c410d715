import type { Journal } from '../journal/journal.js';
import type { JournalRecord, NewRecord } from '../journal/records.js';

/** One skill run's view of a journal. */
export interface RunLog {
  /** The run's earlier records, oldest first. */
  history: readonly JournalRecord[];
  /** Stamps the run's id. The records are on disk when this returns. */
  append(records: NewRecord | NewRecord[]): void;
}

/** `records` are those of the whole journal. What is appended joins the history, so one log can serve several tries. */
export function openRunLog(journal: Pick<Journal, 'append'>, runId: string, records: Iterable<JournalRecord>): RunLog {
  const history: JournalRecord[] = [];
  for (const record of records) if (record.run === runId) history.push(record);
  return {
    history,
    append(records) {
      const stamped = [records].flat().map((record) => ({ ...record, run: runId }));
      journal.append(stamped);
      const at = new Date().toISOString();
      for (const record of stamped) history.push({ at, ...record });
    },
  };
}
