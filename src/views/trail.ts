import * as z from 'zod';
import { journalOf } from '../board/events.js';
import { advance, newProgress, type OpenHop } from '../board/progress.js';
import type { State } from '../board/state.js';
import type { Subtask } from '../board/subtask.js';
import type { Journal } from '../journal/journal.js';
import { isRunRecord, type JournalRecord, type RunRecord } from '../journal/records.js';
import { clip } from '../system/text.js';

/** Of each list, only this many of the latest are held. */
const KEPT = 200;

const formSchema = z.object({
  intro: z.string(),
  fields: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      required: z.boolean(),
      prompt: z.string().optional(),
      default: z.union([z.string(), z.number(), z.boolean()]).optional(),
      options: z.array(z.string()),
      min: z.number().optional(),
      max: z.number().optional(),
      min_length: z.number().optional(),
      max_length: z.number().optional(),
    }),
  ),
});
export type Form = z.infer<typeof formSchema>;

/** Times are in milliseconds since 1970. */
export interface Span {
  label: string;
  from: number;
  to: number;
  /** `running` is a hop with no verdict yet, and `waiting` one that left the rest to the next. */
  state: State;
}

export interface Failure {
  at: number;
  hop: number;
  /** Absent for the hop as a whole. */
  step?: string;
  message: string;
}

/** What has happened to a line, in order of time: a fold over its journal. */
export class Trail {
  readonly hops: Span[] = [];
  readonly steps: Span[] = [];
  readonly failures: Failure[] = [];
  /** Each run of its skill, with what the line was at when it began. */
  readonly runs: { id: string; label: string }[] = [];
  /** The form that the latest hop ended on. */
  form: Form | undefined;
  private readonly journal: Journal;
  private readonly progress = newProgress();
  private open: Span | undefined;

  constructor(subtask: Subtask) {
    this.journal = journalOf(subtask);
  }

  refresh(): this {
    for (const record of this.journal.readNew()) {
      const at = Date.parse(record.at);
      const { revision, open } = this.progress;
      advance(this.progress, record);
      // A start or a verdict that lost a race leaves the revision as it was.
      if (this.progress.revision !== revision) this.onLine(record, at, open);
      if (record.run !== undefined && isRunRecord(record)) this.onRun(record, record.run, at);
      // A night may pass before a lost hop is judged, so it lasts only until its last sign of life.
      if (this.open && this.progress.open) this.open.to = this.progress.open.lastSignAt;
    }
    return this;
  }

  private onLine(event: JournalRecord, at: number, ended: OpenHop | undefined): void {
    if (event.type === 'hop_start') {
      this.form = undefined;
      this.open = { label: `Hop ${event.hop}`, from: at, to: at, state: 'running' };
      keep(this.hops, this.open);
    }
    if (event.type !== 'verdict') return;
    const { state, reason, failures } = event;
    const { hop } = this.progress;
    const hasFailed =
      state === 'blocked' ||
      (state === 'waiting' && reason !== undefined && failures > 0 && ended?.stoppedFor !== 'person');
    const last = this.failures.at(-1);
    const isTold = last?.hop === hop && reason?.startsWith(`step ${last.step}: `);
    if (hasFailed && reason && !isTold) keep(this.failures, { at, hop, message: clip(reason, 2000) });
    if (this.open) this.open.state = hasFailed ? 'blocked' : state;
    this.open = undefined;
  }

  private onRun(record: RunRecord, run: string, at: number): void {
    if (record.type === 'run_paused') this.form = formSchema.safeParse(record.form).data;
    if (record.type === 'run_started' && this.runs.at(-1)?.id !== run)
      keep(this.runs, { id: run, label: clip(this.progress.checkpoint?.next ?? '', 200) });
    if (record.type !== 'step_finished' && record.type !== 'step_failed') return;
    const { step, error, ms } = record;
    // A step that a substitute stood in for has had its failure recorded already.
    if (error && error.code !== 'cancelled' && !('mirrors' in record))
      keep(this.failures, { at, hop: this.progress.hop, step, message: clip(error.message, 2000) });
    if (ms > 0) keep(this.steps, { label: step, from: at - ms, to: at, state: error ? 'blocked' : 'done' });
  }
}

function keep<T>(list: T[], entry: T): void {
  if (list.push(entry) > KEPT) list.shift();
}
