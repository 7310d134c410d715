import type { JSX } from 'preact';
import { shownState } from '../../board/families.js';
import type { State } from '../../board/state.js';
import type { Row } from '../../views/needs.js';
import { whole } from './format.js';
import { words } from './words/states.js';

export type Counts = Partial<Record<State, number>>;

const RING = 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z';

/** Each state has a word and a shape of its own, besides its colour. The most pressing come first. */
export const MARKS: Record<State, { word: string; shape: string }> = {
  need_user: { word: words.needsYou, shape: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.1' },
  blocked: { word: words.blocked, shape: 'M4 4l8 8M12 4l-8 8' },
  partial: { word: words.partial, shape: 'M5.5 3.5v9M10.5 3.5v9' },
  running: { word: words.running, shape: 'M8 2a6 6 0 1 0 6 6' },
  waiting: { word: words.waiting, shape: `${RING}M8 5v3.2l2 1.3` },
  done: { word: words.done, shape: 'M3 8.5l3.5 3.5L13 4.5' },
  closed: { word: words.closed, shape: `${RING}M4 12l8-8` },
};
export const STATES = Object.keys(MARKS) as State[];

export function countsOf(subtasks: { state: State }[]): Counts {
  const counts: Counts = {};
  for (const { state } of subtasks) counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}

export function Shape({ state }: { state: State }): JSX.Element {
  return (
    <svg class={`shape ${state}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={MARKS[state].shape} />
    </svg>
  );
}

export function Mark({ state, word = MARKS[state].word }: { state: State; word?: string }): JSX.Element {
  return (
    <span class={`mark ${state}`}>
      <Shape state={state} />
      {word}
    </span>
  );
}

/** The causes that say more than their state does. */
const CAUSES: Partial<Record<NonNullable<Row['cause']>, string>> = {
  stopped: words.stopped,
  sources: words.hasGaps,
  proposal: words.proposed,
  growth: words.asksToGrow,
  outage: words.serverAway,
  sample: words.sampled,
};
const LEFT_OUT = { skipped: words.skipped, declined: words.declined, withdrawn: words.withdrawn };
const SERVER_WAITS = { outage: words.serverAway, rate: words.rateLimited };

export function SubtaskMark({ subtask }: { subtask: Row }): JSX.Element {
  const { cause, left_out, server_wait: wait, members } = subtask;
  const state = shownState(subtask);
  if (wait) return <Mark state="waiting" word={SERVER_WAITS[wait.kind]} />;
  if (members && state === 'running') return <Mark state={state} word={words.growing} />;
  return <Mark state={state} word={left_out ? LEFT_OUT[left_out] : cause ? CAUSES[cause] : undefined} />;
}

export function CountMarks({ counts }: { counts: Counts }): JSX.Element {
  return (
    <span class="marks">
      {STATES.filter((state) => counts[state]).map((state) => (
        <Mark
          key={state}
          state={state}
          word={
            state === 'need_user'
              ? words.forYou(counts[state] ?? 0)
              : words.inState(counts[state] ?? 0, MARKS[state].word)
          }
        />
      ))}
    </span>
  );
}

/** Hidden from screen readers, since it repeats the counts beside it. */
export function CountBar({ counts }: { counts: Counts }): JSX.Element {
  const order: State[] = ['done', 'closed', 'running', 'need_user', 'partial', 'blocked', 'waiting'];
  return (
    <span class="bar" aria-hidden="true">
      {order.map((state) => counts[state] && <i key={state} class={state} style={{ flexGrow: counts[state] }} />)}
    </span>
  );
}

export function Progress({
  subtask,
}: {
  subtask: Pick<Row, 'state' | 'completed' | 'total' | 'member_states'>;
}): JSX.Element {
  const { completed, total } = subtask;
  const state = shownState(subtask);
  return (
    <span class="progress">
      <span class="bar" aria-hidden="true">
        <i
          class={state}
          style={{ width: `${state === 'done' ? 100 : Math.min(100, (100 * completed) / (total || 1))}%` }}
        />
      </span>
      {total > 0 && `${whole(completed)}/${whole(total)}`}
    </span>
  );
}
