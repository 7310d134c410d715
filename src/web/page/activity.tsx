import type { JSX } from 'preact';
import type { Row } from '../../views/needs.js';
import { duration, timeLeft } from './format.js';
import { words } from './words/states.js';

const SILENCE_SHOWN_FROM_SECONDS = 5;

/** What a subtask is doing or waiting for, or else its problem, and what it lacks. */
export function Activity({ subtask }: { subtask: Row }): JSX.Element {
  const { state, next, problem, waits, seconds_left: left, gapCount, skippedCount } = subtask;
  const activity = subtask.server_wait?.text ?? subtask.activity;
  const silence = subtask.silent_seconds ?? 0;
  const text = [
    left !== undefined && timeLeft({ seconds: left }),
    // With this cause, the problem names them.
    gapCount > 0 && subtask.cause !== 'sources' && words.gaps(gapCount),
    skippedCount > 0 && words.skippedSources(skippedCount),
    ...(state === 'running'
      ? [activity, silence >= SILENCE_SHOWN_FROM_SECONDS && words.silent(duration(silence)), next]
      : [waits, problem]),
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <span class="activity quiet" title={text}>
      {text}
    </span>
  );
}
