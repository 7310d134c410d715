import type { Failure, Verdict } from '../board/events.js';
import type { Progress } from '../board/progress.js';
import type { Settings } from '../workspace/settings.js';

const MAX_SERVER_WAIT_MS = 3_600_000;

export interface Breaker {
  settings: Settings['breaker'];
  now: number;
}

/** The counts after a hop that did not fail. Progress resets all failures except refused `done` claims. */
export function countsAfter(progress: Progress, hasProgressed: boolean): Pick<Verdict, 'failures' | 'refusals'> {
  return { failures: hasProgressed ? progress.refusals : progress.failures, refusals: progress.refusals };
}

/** Counts one more failure, and says whether and when to try again. */
export function countFailure(
  before: Pick<Verdict, 'failures' | 'refusals'>,
  failure: Failure,
  { settings, now }: Breaker,
): Verdict {
  const failures = Math.max(before.failures + 1, failure.count ?? 0);
  const counted = { failures, refusals: before.refusals, reason: failure.message };
  if (failure.kind === 'permanent') return { ...counted, state: 'blocked', cause: failure.cause };
  if (counted.failures >= settings.limit)
    return { ...counted, state: 'blocked', cause: failure.cause === 'sources' ? 'source_down' : 'breaker' };
  if (failure.kind !== 'network') return { ...counted, state: 'waiting' };
  const wait = Math.min(failure.retry_after_ms ?? settings.network_wait_seconds * 1000, MAX_SERVER_WAIT_MS);
  return { ...counted, state: 'waiting', wake_at: now + wait };
}
