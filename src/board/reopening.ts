import { t } from '../system/language.js';
import { isSourceGap } from './events.js';
import type { Outdated, Progress } from './progress.js';
import { needsPerson } from './state.js';

// The parts of the fold that send a subtask back to work, or keep it from that.

export function applyOutdated(progress: Progress, event: Outdated): void {
  const { sources, asks, built_on } = event;
  if (progress.open && !sources) {
    progress.outdatedInHop = event;
    return;
  }
  if (progress.redo && !sources) progress.redo.outdated = event;
  if (progress.state === 'closed') return;
  progress.builtOn ??= built_on;
  if (event.regrows) progress.regrows = true;
  if (!sources) startAttempt(progress, true);
  // The flagged work was made from the old input, so there is nothing to accept.
  if (progress.cause === 'flags') progress.judged = undefined;
  progress.bestCompleted = 0;
  progress.skipped = progress.skipped.filter((source) => !sources?.includes(source));
  for (const source of sources ?? []) progress.failed.delete(source);
  if (
    asks ||
    progress.state === 'done' ||
    progress.cause === 'growth' ||
    progress.cause === 'flags' ||
    isSourceGap(progress.cause)
  )
    reopen(progress);
  if (!asks) return;
  progress.state = 'need_user';
  progress.cause = 'outdated';
  progress.reason = t`Its input has changed since it ran. It does more than read, so it is not run again unasked.`;
  progress.shownTags.push(progress.state);
}

/** It is done again as it was, unless its input has changed meanwhile. */
export function dropRedo(progress: Progress): void {
  const outdated = progress.outdatedInHop ?? progress.redo?.outdated;
  const builtOn = progress.builtOn;
  progress.checkpoint = progress.redo?.checkpoint;
  progress.requests?.pop();
  progress.failed.clear();
  progress.judged = progress.open = undefined;
  reopen(progress);
  progress.redo = progress.builtOn = progress.outdatedInHop = progress.startsOver = progress.feedback = undefined;
  progress.state = 'done';
  progress.shownTags.push('done');
  if (outdated) applyOutdated(progress, { ...outdated, built_on: builtOn });
}

export function startAttempt(progress: Progress, isForNewInput: boolean): void {
  progress.isForNewInput = isForNewInput || undefined;
  progress.attempt++;
  progress.denials = undefined;
  progress.failed.clear();
  progress.startsOver = true;
  progress.bestCompleted = 0;
}

export const stoppedByPerson = () => ({ state: 'partial', cause: 'stopped', reason: t`Stopped by the user.` }) as const;

/** A hop that is being stopped may still finish, or ask. Only a subtask that would go on by itself is held. */
export function hold(progress: Progress): void {
  if (!progress.isHeld || (progress.state !== 'waiting' && progress.wakeAt === undefined)) return;
  Object.assign(progress, stoppedByPerson(), { wakeAt: undefined });
  progress.shownTags.push('partial');
}

/** The next hop finds out what still holds it up, and pays for no gap again. */
export function reopenAfterSkip(progress: Progress): void {
  const { state, cause, skipped, waitingSource } = progress;
  const askedForSkipped = needsPerson(state) && !cause && skipped.includes(waitingSource ?? '');
  if (isSourceGap(cause) || state === 'blocked' || askedForSkipped) reopen(progress);
}

export function reopen(progress: Progress): void {
  progress.state = progress.open ? 'running' : 'waiting';
  progress.failures = progress.refusals = 0;
  if (progress.judged?.isKept) progress.claim ??= progress.judged;
  progress.reason =
    progress.cause =
    progress.wakeAt =
    progress.judged =
    progress.isHeld =
    progress.left_out =
      undefined;
}
