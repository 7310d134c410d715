import type { JournalRecord } from '../journal/records.js';
import { finalTextOf } from './final-text.js';
import { RunState, type StepResult } from './run-state.js';

export interface RunAudit {
  run_id: string;
  skill: string;
  /** `unfinished` is a run that is going on, or was killed. */
  status: 'ok' | 'failed' | 'paused' | 'unfinished';
  started_at: string;
  finished_at: string | null;
  input: string;
  final_text: string;
  error_code?: string;
  error?: string;
  question?: string;
  deadline?: string;
  step_results: StepResult[];
}

export interface RecordedRun {
  audit: RunAudit;
  state: RunState;
  records: JournalRecord[];
}

const STATUSES = { run_finished: 'ok', run_failed: 'failed', run_paused: 'paused' } as const;

/** The runs in a session's journal, oldest first. */
export function recordedRuns(journal: Iterable<JournalRecord>): RecordedRun[] {
  const byRun = new Map<string, JournalRecord[]>();
  for (const record of journal) {
    if (record.run === undefined) continue;
    if (!byRun.has(record.run)) byRun.set(record.run, []);
    byRun.get(record.run)?.push(record);
  }
  return [...byRun].flatMap(([id, records]) => {
    const state = RunState.of(records);
    const { start, end } = state;
    if (!start) return [];
    const timesOf = (type: string): string[] => records.filter((record) => record.type === type).map(({ at }) => at);
    const audit: RunAudit = {
      run_id: id,
      skill: start.skill,
      status: end ? STATUSES[end.type] : 'unfinished',
      started_at: timesOf('run_started')[0] as string,
      finished_at: end && end.type !== 'run_paused' ? (timesOf(end.type).at(-1) as string) : null,
      input: start.input,
      final_text: finalTextOf(state),
      ...(end?.type === 'run_failed' && { error_code: end.error.code, error: end.error.message }),
      ...(end?.type === 'run_paused' && { question: end.question, deadline: end.deadline }),
      step_results: state.results(),
    };
    return [{ audit, state, records }];
  });
}
