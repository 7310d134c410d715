import { advance } from '../board/advance.js';
import { newProgress, type OpenHop } from '../board/progress.js';
import type { State } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import type { Fold } from '../board/tracked-subtask.js';
import { splitStep } from '../engine/step-error.js';
import type { JournalEntry } from '../journal/journal.js';
import type { JournalRecord } from '../journal/records.js';
import { clip } from '../system/text.js';
import type { Form } from './form.js';
import { type RunSummary, Runs } from './runs.js';

/** Of each list, only this many of the latest are shown. */
const KEPT = 200;

/** Times are in milliseconds since 1970. */
export interface TimeSpan {
  label: string;
  /** For a hop: its number. */
  hop?: number;
  /** For a step: what its run reads. */
  source?: string;
  from: number;
  to: number;
  /** `running` is a hop with no verdict yet, and `waiting` one that left the rest to the next. */
  state: State;
}

export interface ListedFailure {
  at: number;
  hop: number;
  /** Absent for a hop or a unit as a whole. */
  step?: string;
  source?: string;
  message: string;
}

export type ListedRun = Pick<RunSummary, 'id' | 'label' | 'state' | 'problem' | 'isGap'>;

/** What one record changed in the history. */
export interface RecordEffect {
  /** It lost a race, or repeats another, and so changed nothing. */
  isVoid?: boolean;
  /** For a verdict: its hop failed. A hop that was stopped after a failure did not. */
  hasFailed?: boolean;
  run?: RunSummary;
  /** The steps that it is the first to show running. */
  begun?: { run: RunSummary; step: string }[];
}

/** The read model: one fold of a subtask's journal, which gives its status, its log and its page. */
export class History implements Fold {
  readonly progress = newProgress();
  readonly hops: TimeSpan[] = [];
  readonly steps: TimeSpan[] = [];
  readonly failures: ListedFailure[] = [];
  readonly runs: Runs;
  private openHop: TimeSpan | undefined;

  constructor({ plan, language }: Pick<Subtask, 'plan'> & Partial<Pick<Subtask, 'language'>>) {
    this.runs = new Runs(this.progress, plan?.cwd, language);
  }

  /** The form of the question that the subtask has stopped on. */
  get form(): Form | undefined {
    const { claim, judged } = this.progress;
    return this.runs.formOf((claim ?? judged)?.next ?? '');
  }

  /** The latest runs and, before those, the latest of the others that have failed or have a question. */
  listRuns(nameOf?: (source: string, offset?: number) => string): ListedRun[] {
    const all = this.runs.all();
    const stuck = all.slice(0, -KEPT).filter(({ state }) => state === 'blocked' || state === 'need_user');
    return [...stuck.slice(-KEPT), ...all.slice(-KEPT)].map((run) => {
      const { id, reads, problem, isGap } = run;
      const label = nameOf && reads ? nameOf(reads.location, reads.offset) : run.label;
      return { id, label, state: this.runs.stateOf(run), problem, isGap };
    });
  }

  add(entry: JournalEntry): RecordEffect {
    if (!entry.isKnown) return { run: this.runs.get(entry.record.run) };
    const { record } = entry;
    const { revision, open } = this.progress;
    const wasStopped = open?.stoppedFor !== undefined;
    advance(this.progress, record);
    const isDecision = record.type === 'hop_start' || record.type === 'verdict';
    // A person and a supervisor may both stop one hop.
    if (isDecision ? this.progress.revision === revision : record.type === 'hop_stop' && wasStopped)
      return { isVoid: true };

    const at = Date.parse(record.at);
    if (record.type === 'hop_start') {
      this.openHop = { label: `Hop ${record.hop}`, hop: record.hop, from: at, to: at, state: 'running' };
      keep(this.hops, this.openHop);
    }
    const hasFailed = record.type === 'verdict' && this.endHop(record, at, open);
    // A lost hop may be judged much later, so its span ends at its last sign of life.
    if (this.openHop && this.progress.open) this.openHop.to = this.progress.open.lastSignAt;
    if (record.type === 'activity') return { begun: this.runs.addActivity(record) };

    // If the run had already failed, its step's failure is listed.
    const isNewFailure = record.type === 'unit_failed' && this.runs.get(record.run_id)?.state !== 'blocked';
    const run = this.runs.add(record, entry);
    if (isNewFailure) this.addFailure({ at, source: run?.source, message: record.reason });
    if (record.type === 'step_finished' || record.type === 'step_failed') this.endStep(record, at, run?.source);
    return { run, hasFailed };
  }

  /** True if the hop has failed. */
  private endHop(verdict: JournalRecord<'verdict'>, at: number, ended: OpenHop | undefined): boolean {
    const { state, reason, failures } = verdict;
    // The first release's verdicts do not say so.
    const isInterrupted = verdict.is_interrupted ?? (ended?.stoppedFor === 'person' && !ended.ending);
    const hasFailed =
      state === 'blocked' || (state === 'waiting' && reason !== undefined && failures > 0 && !isInterrupted);
    const isListed = this.failures.some(
      ({ hop, step }) => hop === this.progress.hop && step !== undefined && step === splitStep(reason ?? '').step,
    );
    if (hasFailed && reason && !isListed) this.addFailure({ at, message: reason });
    if (this.openHop) this.openHop.state = hasFailed ? 'blocked' : state;
    this.openHop = undefined;
    return hasFailed;
  }

  private endStep(record: JournalRecord<'step_finished' | 'step_failed'>, at: number, source?: string): void {
    const { step, error, ms } = record;
    // A step that a substitute stood in for has had its failure listed already.
    if (error && error.code !== 'cancelled' && !('mirrors' in record))
      this.addFailure({ at, step, source, message: error.message });
    if (ms > 0) keep(this.steps, { label: step, source, from: at - ms, to: at, state: error ? 'blocked' : 'done' });
  }

  private addFailure(failure: Omit<ListedFailure, 'hop'>): void {
    keep(this.failures, { ...failure, hop: this.progress.hop, message: clip(failure.message, 2000) });
  }
}

function keep<T>(list: T[], entry: T): void {
  if (list.push(entry) > KEPT) list.shift();
}
