import type { JournalRecord } from '../journal/journal.js';
import { addCall, NOTHING_SPENT, type Spent } from './budget.js';
import {
  type Cause,
  type Claim,
  type Failure,
  type LineEvent,
  lineEventSchema,
  type StopReason,
} from './line-events.js';
import type { Checkpoint, Tag } from './return-tag.js';
import { needsPerson, type State } from './state.js';

/** A hop that has started and has no verdict yet. Its process may be alive or not. */
export interface OpenHop {
  startedAt: number;
  lastSignAt: number;
  /** The data file's size when it started. */
  dataBytes: number;
  /** It finished a step or a tool call. */
  hasProgressed: boolean;
  stoppedFor?: StopReason;
  /** It ended by itself, and said so. */
  ending?: { failure?: Failure };
}

/** A subtask's line of work: the fold of its journal. */
export interface Line {
  state: State;
  /** The number of the latest hop. */
  hop: number;
  attempt: number;
  failures: number;
  refusals: number;
  open?: OpenHop;
  /** A Return that awaits judgement. */
  claim?: Claim;
  /** The last Return that was judged. */
  judged?: Claim & { isKept?: boolean };
  /** Tags that the status file may still show, and that have been acted on. */
  spentTags: Tag[];
  /** The highest `completed` that any hop of this attempt started with. */
  bestCompleted: number;
  checkpoint?: Checkpoint;
  reason?: string;
  cause?: Cause;
  feedback?: string;
  wakeAt?: number;
  answers: { question: string; text: string }[];
  skipped: string[];
  /** The open hop's time is not in it yet. */
  spent: Spent;
}

export function newLine(): Line {
  const counts = { hop: 0, attempt: 1, failures: 0, refusals: 0, bestCompleted: 0 };
  return { state: 'waiting', ...counts, spentTags: [], answers: [], skipped: [], spent: { ...NOTHING_SPENT } };
}

/** Folds one more record into the line. */
export function advance(line: Line, record: JournalRecord): void {
  const at = Date.parse(record.at);
  const event = lineEventSchema.safeParse(record).data;
  // The hop's number fences off a subagent that has been replaced.
  if (event && event.type !== 'hop_start' && 'hop' in event && (!line.open || event.hop !== line.hop)) return;
  if (event) apply(line, event, at);
  if (line.open && !ACTS_OF_A_PERSON.has(record.type)) {
    line.open.lastSignAt = at;
    line.open.hasProgressed ||= record.progress === true;
  }
}

const ACTS_OF_A_PERSON = new Set(['answered', 'skipped', 'retried', 'closed']);

function apply(line: Line, event: LineEvent, at: number): void {
  switch (event.type) {
    case 'hop_start':
      line.hop = event.hop;
      line.spent.hops++;
      line.open = { startedAt: at, lastSignAt: at, dataBytes: event.data_bytes, hasProgressed: false };
      line.bestCompleted = Math.max(line.bestCompleted, event.completed);
      line.spentTags = [];
      line.claim = line.judged = line.wakeAt = line.cause = undefined;
      if (line.state !== 'closed') line.state = 'running';
      return;
    case 'hop_stop':
      if (line.open) line.open.stoppedFor ??= event.why;
      return;
    case 'hop_end':
      // Once it is being stopped, what it reports is only its own program dying.
      if (line.open && !line.open.stoppedFor) line.open.ending = { failure: event.failure };
      return;
    case 'checkpoint':
      line.checkpoint = event;
      return;
    case 'return':
      line.claim = line.checkpoint = event;
      return;
    case 'verdict':
      applyVerdict(line, event);
      return;
    case 'answered':
      line.answers.push({ question: line.reason ?? '', text: event.text });
      if (needsPerson(line.state)) reopen(line);
      return;
    case 'skipped':
      line.skipped.push(event.source);
      if (line.cause === 'sources') reopen(line);
      return;
    case 'retried':
      reopen(line);
      return;
    case 'closed':
      Object.assign(line, { state: 'closed', reason: event.reason, cause: undefined });
      return;
    case 'model_call':
      addCall(line.spent, event);
  }
}

function applyVerdict(line: Line, verdict: Extract<LineEvent, { type: 'verdict' }>): void {
  // Up to its last sign of life, because a night may pass before a lost hop is judged.
  if (line.open) line.spent.seconds += (line.open.lastSignAt - line.open.startedAt) / 1000;
  line.open = line.claim = undefined;
  if (line.state === 'closed') return;
  line.state = verdict.state;
  line.failures = verdict.failures;
  line.refusals = verdict.refusals;
  line.reason = verdict.reason;
  line.cause = verdict.cause;
  line.wakeAt = verdict.wake_at;
  line.feedback = verdict.feedback ?? line.feedback;
  line.checkpoint = verdict.claim ?? line.checkpoint;
  line.judged = verdict.claim && { ...verdict.claim, isKept: verdict.keeps_claim };
  if (verdict.claim) line.spentTags.push(verdict.claim.tag);
  if (verdict.state !== 'waiting' && verdict.state !== 'closed') line.spentTags.push(verdict.state);
  if (verdict.new_attempt) {
    line.attempt++;
    line.bestCompleted = 0;
  }
}

function reopen(line: Line): void {
  line.state = line.open ? 'running' : 'waiting';
  line.failures = line.refusals = 0;
  if (line.judged?.isKept) line.claim = line.judged;
  line.reason = line.cause = line.wakeAt = line.judged = undefined;
}
