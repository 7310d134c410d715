import type { Progress } from './progress.js';
import type { Checkpoint } from './return-tag.js';

/** Fewer say little about the pace. */
const LEAST_UNITS = 3;

/** Seconds, at the pace of the open hop. Undefined while that says nothing, as when the server is away. */
export function secondsLeft(
  { open, bestCompleted }: Pick<Progress, 'open' | 'bestCompleted'>,
  { completed, total }: Checkpoint,
  now: number,
): number | undefined {
  const finished = completed - bestCompleted;
  if (!open || open.serverWait?.kind === 'outage' || finished < LEAST_UNITS || completed >= total) return undefined;
  const worked = (now - open.startedAt - (open.awayMs ?? 0)) / 1000;
  return Math.max(1, Math.round((worked * (total - completed)) / finished));
}
