import { isSubtaskEvent, type JournalRecord, type RecordType, type SubtaskEvent } from '../journal/records.js';
import { claimSchema } from '../journal/subtask-records.js';
import { addCall } from './budget.js';
import { isNotable } from './denials.js';
import { noteFailure } from './gaps.js';
import type { OpenHop, Progress } from './progress.js';
import { applyOutdated, dropRedo, hold, reopen, reopenAfterSkip, startAttempt } from './reopening.js';
import { needsPerson } from './state.js';

/** Folds one more record into the progress. */
export function advance(progress: Progress, record: JournalRecord): void {
  const at = Date.parse(record.at);
  const event = isSubtaskEvent(record) ? record : undefined;
  if (event && isVoid(progress, event)) return;
  if (event) apply(progress, event, at);
  else if (record.type === 'unit_waiting') progress.waitingSource = record.source;
  else if (record.type === 'source_noted') progress.notices.set(record.source, record.notices);
  else noteFailure(progress.failed, record);
  if (event && REVISIONS.has(event.type)) progress.revision = Math.max(progress.revision, revisionOf(event) ?? 0) + 1;
  if (progress.open && !NOT_THE_SUBAGENTS.has(record.type)) {
    progress.open.lastSignAt = at;
    progress.open.hasProgressed ||= record.progress === true;
  }
}

const ACTS_OF_A_PERSON: RecordType[] = [
  'answered',
  'flags_accepted',
  'flags_refused',
  'skipped',
  'stopped',
  'retried',
  'closed',
  'growth_decided',
  'redo',
  'redo_dropped',
  'allowed',
];
const REVISIONS = new Set<RecordType>([...ACTS_OF_A_PERSON, 'hop_start', 'return', 'verdict', 'outdated']);
const NOT_THE_SUBAGENTS = new Set<RecordType>([...ACTS_OF_A_PERSON, 'steered', 'hop_slept']);

/** Writers take no lock, so the order of their records settles every race. */
function isVoid(progress: Progress, event: SubtaskEvent): boolean {
  if (event.type === 'hop_start' || event.type === 'verdict')
    return (event.revision ?? progress.revision) < progress.revision;
  if (event.type === 'closed' && event.left_out === 'withdrawn') return false;
  // Nothing reopens it, but a hop that it was withdrawn in must still end.
  if (progress.left_out === 'withdrawn' && event.type !== 'model_call' && !('hop' in event)) return true;
  if (event.type === 'redo') return progress.state !== 'done';
  if (event.type === 'flags_accepted' || event.type === 'flags_refused') return progress.cause !== 'flags';
  if (event.type === 'redo_dropped') return !progress.redo;
  if (event.type === 'retried' || event.type === 'closed' || event.type === 'stopped') return progress.state === 'done';
  // The hop's number fences off a subagent that has been replaced.
  return 'hop' in event && event.hop !== undefined && (!progress.open || event.hop !== progress.hop);
}

function revisionOf(event: SubtaskEvent): number | undefined {
  return 'revision' in event ? event.revision : undefined;
}

function apply(progress: Progress, event: SubtaskEvent, at: number): void {
  switch (event.type) {
    case 'hop_start':
      applyStart(progress, event, at);
      return;
    case 'hop_queued':
      if (progress.open) progress.open.isQueued = true;
      return;
    case 'hop_taken':
      if (!progress.open) return;
      Object.assign(progress.open, {
        isQueued: false,
        worker: event.worker,
        startedAt: at,
        clockAtStart: event.clock_ms,
      });
      return;
    case 'needs_board':
      progress.needsBoard = true;
      return;
    case 'hop_slept':
      if (progress.open) shift(progress.open, event.ms, at);
      return;
    case 'hop_waited':
      if (progress.open) progress.open.waitedMs = (progress.open.waitedMs ?? 0) + event.ms;
      return;
    case 'server_wait':
      if (progress.open) noteServerWait(progress.open, event.wait, at);
      return;
    case 'hop_stop':
      noteEnd(progress.open, event.clock_ms);
      if (progress.open) progress.open.stoppedFor ??= event.why;
      return;
    case 'hop_end':
      noteEnd(progress.open, event.clock_ms);
      // Once it is being stopped, what it reports is only its own program dying.
      if (progress.open && !progress.open.stoppedFor) progress.open.ending = { failure: event.failure };
      return;
    case 'proposed':
      progress.proposal = { project: event.project, outline: event.outline };
      progress.children = [...new Set(progress.children).add(event.project)];
      return;
    case 'checkpoint':
      progress.checkpoint = { completed: event.completed, total: event.total, next: event.next };
      progress.startsOver = undefined;
      return;
    case 'return':
      // Parsing leaves out the record's own fields, which must not be copied into a verdict.
      progress.claim = progress.checkpoint = claimSchema.parse(event);
      return;
    case 'verdict': {
      const hadSkips = progress.open?.hasSkips;
      applyVerdict(progress, event);
      progress.wait = event.wake_at === undefined ? undefined : { from: at, clocks: event.clocks };
      if (hadSkips && !progress.isHeld && !event.new_attempt) reopenAfterSkip(progress);
      const { outdatedInHop } = progress;
      progress.outdatedInHop = undefined;
      if (outdatedInHop) applyOutdated(progress, outdatedInHop);
      hold(progress);
      return;
    }
    case 'answered':
      progress.answers.push({ question: progress.reason ?? '', text: event.text });
      if (needsPerson(progress.state)) reopen(progress);
      return;
    case 'flags_accepted':
      reopen(progress);
      return;
    case 'flags_refused':
      progress.judged = undefined;
      progress.feedback = event.feedback;
      startAttempt(progress, false);
      reopen(progress);
      return;
    case 'skipped':
      progress.skipped.push(event.source);
      if (progress.open) progress.open.hasSkips = true;
      reopenAfterSkip(progress);
      return;
    case 'steered':
      progress.notes.push(event.text);
      return;
    case 'notes_read':
      progress.notesRead = Math.max(progress.notesRead, event.count);
      return;
    case 'activity':
      if (progress.open) progress.open.activity = event.text;
      return;
    case 'agent_denied':
      if (isNotable(event.what)) progress.denials = [...new Set(progress.denials).add(event.what)];
      return;
    case 'stopped':
      progress.isHeld = true;
      hold(progress);
      return;
    case 'retried':
      if (!event.is_automatic) progress.denials = undefined;
      if (!event.is_automatic) for (const failures of progress.failed.values()) failures.isFinal = false;
      // Its dependants may have run without it.
      if (progress.left_out) progress.builtOn = { data: '', is_requested: true };
      reopen(progress);
      return;
    case 'outdated':
      applyOutdated(progress, event);
      return;
    case 'redo':
      progress.redo = { attempt: progress.attempt, checkpoint: progress.checkpoint };
      progress.requests = [...(progress.requests ?? []), event.request];
      progress.builtOn = event.built_on;
      progress.feedback = undefined;
      startAttempt(progress, false);
      reopen(progress);
      return;
    case 'redo_dropped':
      dropRedo(progress);
      return;
    case 'allowed':
      progress.isAllowed = true;
      if (progress.cause === 'proposal') reopen(progress);
      return;
    case 'closed':
      Object.assign(progress, { state: 'closed', reason: event.reason, cause: undefined, claim: undefined });
      progress.left_out = event.left_out;
      return;
    case 'growth_asked':
      progress.growth = {
        asked: event.keys,
        refused: event.refused ?? [],
        decided: progress.growth?.decided ?? new Map(),
      };
      return;
    case 'growth_decided':
      for (const key of event.keys) progress.growth?.decided.set(key, event.is_allowed);
      if (progress.cause === 'growth') reopen(progress);
      return;
    case 'model_call':
      addCall(progress.spent, event);
  }
}

function applyStart(progress: Progress, start: Extract<SubtaskEvent, { type: 'hop_start' }>, at: number): void {
  const { hop, data_bytes: dataBytes, clock_ms: clockAtStart, completed, total, next } = start;
  progress.hop = hop;
  progress.spent.hops++;
  progress.open = { startedAt: at, clockAtStart, lastSignAt: at, dataBytes, hasProgressed: false };
  progress.checkpoint = { completed, total, next };
  progress.bestCompleted = Math.max(progress.bestCompleted, completed);
  progress.shownTags = [];
  progress.claim =
    progress.judged =
    progress.judgedStatus =
    progress.wakeAt =
    progress.cause =
    progress.startsOver =
    progress.proposal =
    progress.waitingSource =
      undefined;
  if (progress.state !== 'closed') progress.state = 'running';
}

function shift(open: OpenHop, ms: number, at: number): void {
  open.startedAt += ms;
  // A sign from after the clock was set back has its new time already.
  const shifted = open.lastSignAt + ms;
  open.lastSignAt = Math.min(at, shifted < open.startedAt ? open.lastSignAt : shifted);
}

function noteServerWait(open: OpenHop, wait: OpenHop['serverWait'], at: number): void {
  if (open.awaySince !== undefined) open.awayMs = (open.awayMs ?? 0) + at - open.awaySince;
  open.awaySince = wait?.kind === 'outage' ? at : undefined;
  open.serverWait = wait;
}

function noteEnd(open: OpenHop | undefined, clock: number | undefined): void {
  if (open?.clockAtStart !== undefined && clock !== undefined && !open.worker) open.ranMs = clock - open.clockAtStart;
}

function applyVerdict(progress: Progress, verdict: Extract<SubtaskEvent, { type: 'verdict' }>): void {
  // Up to its last sign of life, because a night may pass before a lost hop is judged.
  const { open } = progress;
  if (open) progress.spent.seconds += Math.max(0, open.ranMs ?? open.lastSignAt - open.startedAt) / 1000;
  progress.open = progress.claim = progress.regrows = undefined;
  progress.judgedStatus = verdict.status_digest;
  progress.checkpoint = verdict.claim ?? verdict.checkpoint ?? progress.checkpoint;
  if (progress.state === 'closed') return;
  progress.state = verdict.state;
  progress.failures = verdict.failures;
  progress.refusals = verdict.refusals;
  progress.reason = verdict.reason;
  progress.cause = verdict.cause;
  progress.wakeAt = verdict.wake_at;
  progress.feedback = verdict.feedback ?? progress.feedback;
  progress.judged = verdict.claim && { ...verdict.claim, isKept: verdict.keeps_claim };
  if (verdict.state !== 'waiting' && verdict.state !== 'closed') progress.shownTags.push(verdict.state);
  if (verdict.state === 'done') progress.builtOn = progress.redo = undefined;
  if (verdict.new_attempt) startAttempt(progress, false);
}
