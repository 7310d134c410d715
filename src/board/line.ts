import { type JournalRecord, recordAs } from '../journal/journal.js';
import { addCall, NOTHING_SPENT, type Spent } from './budget.js';
import {
  type Cause,
  type Claim,
  type Failure,
  isSourceGap,
  type LineEvent,
  lineEventSchema,
  type StopReason,
} from './line-events.js';
import type { Checkpoint, Tag } from './return-tag.js';
import { needsPerson, type State } from './state.js';

/** A hop that has started and has no verdict yet. Its process may be alive or not. */
export interface OpenHop {
  /** Moved on by the time that the machine has slept since. */
  startedAt: number;
  clockAtStart?: number;
  lastSignAt: number;
  /** The data file's size when it started. */
  dataBytes: number;
  /** It finished a step or a tool call. */
  hasProgressed: boolean;
  /** The steps or tools that it is at. */
  activity?: string;
  isQueued?: boolean;
  /** The one that took it, if it runs on another machine. */
  worker?: string;
  stoppedFor?: StopReason;
  /** It ended by itself, and said so. */
  ending?: { failure?: Failure };
}

/** A subtask's line of work: the fold of its journal. */
export interface Line {
  state: State;
  /** Rises with each decision, each Return and each act of a person. */
  revision: number;
  /** The number of the latest hop. */
  hop: number;
  attempt: number;
  /** The attempt is new, and its first hop counts from 0. */
  startsOver?: boolean;
  failures: number;
  refusals: number;
  open?: OpenHop;
  /** A Return that awaits judgement. */
  claim?: Claim & { isKept?: boolean };
  /** The last Return that was judged. It is kept if it could not be checked, and is judged again after a retry. */
  judged?: Claim & { isKept?: boolean };
  /** Tags that we put in the status file to show a verdict. They are nobody's claim. */
  shownTags: Tag[];
  /** The digest of the status file that was last judged. While it is on disk, it is behind the journal. */
  judgedStatus?: string;
  /** The highest `completed` that any hop of this attempt started with. */
  bestCompleted: number;
  checkpoint?: Checkpoint;
  reason?: string;
  cause?: Cause;
  /** The subagents that the latest hop asked for. */
  proposal?: { project: string; outline: string };
  feedback?: string;
  wakeAt?: number;
  answers: { question: string; text: string }[];
  /** What a person has said to steer it, and how many of those a hop has been handed. */
  notes: string[];
  notesRead: number;
  /** A person has stopped it, so it gets no hop until it is reopened. */
  isHeld?: boolean;
  needsBoard?: boolean;
  skipped: string[];
  /** The open hop's time is not in it yet. */
  spent: Spent;
}

export function newLine(): Line {
  const counts = { revision: 0, hop: 0, attempt: 1, failures: 0, refusals: 0, bestCompleted: 0, notesRead: 0 };
  return {
    state: 'waiting',
    ...counts,
    shownTags: [],
    answers: [],
    notes: [],
    skipped: [],
    spent: { ...NOTHING_SPENT },
  };
}

/** Folds one more record into the line. */
export function advance(line: Line, record: JournalRecord): void {
  const at = Date.parse(record.at);
  const event = recordAs(lineEventSchema, record);
  if (event && isVoid(line, event)) return;
  if (event) apply(line, event, at);
  if (event && REVISIONS.has(event.type)) line.revision = Math.max(line.revision, revisionOf(event) ?? 0) + 1;
  if (line.open && !NOT_THE_SUBAGENTS.has(record.type)) {
    line.open.lastSignAt = at;
    line.open.hasProgressed ||= record.progress === true;
  }
}

const ACTS_OF_A_PERSON = ['answered', 'skipped', 'stopped', 'retried', 'closed'];
const REVISIONS = new Set([...ACTS_OF_A_PERSON, 'hop_start', 'return', 'verdict']);
const NOT_THE_SUBAGENTS = new Set([...ACTS_OF_A_PERSON, 'steered', 'hop_slept']);

/** Writers take no lock, so the order of their records settles every race. */
function isVoid(line: Line, event: LineEvent): boolean {
  if (event.type === 'hop_start' || event.type === 'verdict') return (event.revision ?? line.revision) < line.revision;
  if (event.type === 'retried' || event.type === 'closed' || event.type === 'stopped') return line.state === 'done';
  // The hop's number fences off a subagent that has been replaced.
  return 'hop' in event && event.hop !== undefined && (!line.open || event.hop !== line.hop);
}

function revisionOf(event: LineEvent): number | undefined {
  return 'revision' in event ? event.revision : undefined;
}

function apply(line: Line, event: LineEvent, at: number): void {
  switch (event.type) {
    case 'hop_start':
      applyStart(line, event, at);
      return;
    case 'hop_queued':
      if (line.open) line.open.isQueued = true;
      return;
    case 'hop_taken':
      if (!line.open) return;
      Object.assign(line.open, { isQueued: false, worker: event.worker, startedAt: at, clockAtStart: event.clock_ms });
      return;
    case 'needs_board':
      line.needsBoard = true;
      return;
    case 'hop_slept':
      if (!line.open) return;
      line.open.startedAt += event.ms;
      line.open.lastSignAt = Math.min(at, line.open.lastSignAt + event.ms);
      return;
    case 'hop_stop':
      if (line.open) line.open.stoppedFor ??= event.why;
      return;
    case 'hop_end':
      // Once it is being stopped, what it reports is only its own program dying.
      if (line.open && !line.open.stoppedFor) line.open.ending = { failure: event.failure };
      return;
    case 'proposed':
      line.proposal = event;
      return;
    case 'checkpoint':
      line.checkpoint = event;
      line.startsOver = undefined;
      return;
    case 'return':
      line.claim = line.checkpoint = event;
      return;
    case 'verdict':
      applyVerdict(line, event);
      hold(line);
      return;
    case 'answered':
      line.answers.push({ question: line.reason ?? '', text: event.text });
      if (needsPerson(line.state)) reopen(line);
      return;
    case 'skipped':
      if (!line.skipped.includes(event.source)) line.skipped.push(event.source);
      if (isSourceGap(line.cause)) reopen(line);
      return;
    case 'steered':
      line.notes.push(event.text);
      return;
    case 'notes_read':
      line.notesRead = Math.max(line.notesRead, event.count);
      return;
    case 'activity':
      if (line.open) line.open.activity = event.text;
      return;
    case 'stopped':
      line.isHeld = true;
      hold(line);
      return;
    case 'retried':
      reopen(line);
      return;
    case 'closed':
      Object.assign(line, { state: 'closed', reason: event.reason, cause: undefined, claim: undefined });
      return;
    case 'model_call':
      addCall(line.spent, event);
  }
}

function applyStart(line: Line, start: Extract<LineEvent, { type: 'hop_start' }>, at: number): void {
  const { hop, data_bytes: dataBytes, clock_ms: clockAtStart, completed, total, next } = start;
  line.hop = hop;
  line.spent.hops++;
  line.open = { startedAt: at, clockAtStart, lastSignAt: at, dataBytes, hasProgressed: false };
  line.checkpoint = { completed, total, next };
  line.bestCompleted = Math.max(line.bestCompleted, completed);
  line.shownTags = [];
  line.claim = line.judged = line.judgedStatus = line.wakeAt = line.cause = line.startsOver = line.proposal = undefined;
  if (line.state !== 'closed') line.state = 'running';
}

function applyVerdict(line: Line, verdict: Extract<LineEvent, { type: 'verdict' }>): void {
  // Up to its last sign of life, because a night may pass before a lost hop is judged.
  if (line.open) line.spent.seconds += Math.max(0, line.open.lastSignAt - line.open.startedAt) / 1000;
  line.open = line.claim = undefined;
  line.judgedStatus = verdict.status_digest;
  line.checkpoint = verdict.claim ?? verdict.checkpoint ?? line.checkpoint;
  if (line.state === 'closed') return;
  line.state = verdict.state;
  line.failures = verdict.failures;
  line.refusals = verdict.refusals;
  line.reason = verdict.reason;
  line.cause = verdict.cause;
  line.wakeAt = verdict.wake_at;
  line.feedback = verdict.feedback ?? line.feedback;
  line.judged = verdict.claim && { ...verdict.claim, isKept: verdict.keeps_claim };
  if (verdict.state !== 'waiting' && verdict.state !== 'closed') line.shownTags.push(verdict.state);
  if (verdict.new_attempt) {
    line.attempt++;
    line.startsOver = true;
    line.bestCompleted = 0;
  }
}

export const STOPPED_BY_PERSON = { state: 'partial', cause: 'stopped', reason: 'Stopped by the user.' } as const;

/** A hop that is being stopped may still finish, or ask. Only a line that would go on by itself is held. */
function hold(line: Line): void {
  if (!line.isHeld || (line.state !== 'waiting' && line.wakeAt === undefined)) return;
  Object.assign(line, STOPPED_BY_PERSON, { wakeAt: undefined });
  line.shownTags.push(STOPPED_BY_PERSON.state);
}

function reopen(line: Line): void {
  line.state = line.open ? 'running' : 'waiting';
  line.failures = line.refusals = 0;
  if (line.judged?.isKept) line.claim ??= line.judged;
  line.reason = line.cause = line.wakeAt = line.judged = line.isHeld = undefined;
}
