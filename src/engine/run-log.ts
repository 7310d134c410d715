import type { Journal, JournalRecord, NewRecord } from '../journal/journal.js';

/** One skill run's view of a journal. */
export interface RunLog {
  /** The run's earlier records, oldest first. */
  history: readonly JournalRecord[];
  /** Stamps the run's id. The record is on disk when this returns. */
  append(record: NewRecord): void;
}

/** `records` are those of the whole journal. What is appended joins the history, so one log can serve several tries. */
export function openRunLog(journal: Pick<Journal, 'append'>, runId: string, records: Iterable<JournalRecord>): RunLog {
  const history: JournalRecord[] = [];
  for (const record of records) if (record.run === runId) history.push(record);
  return {
    history,
    append(record) {
      journal.append({ ...record, run: runId });
      history.push({ at: new Date().toISOString(), ...record, run: runId });
    },
  };
}
