import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { tokenCount } from '../../board/amounts.js';
import { isWithdrawn, shownState } from '../../board/families.js';
import type { State } from '../../board/state.js';
import type { Row } from '../../views/needs.js';
import { graphOf } from './family-graph.js';
import { foldGraph } from './fold-graph.js';
import { counted, duration, whole } from './format.js';
import { usePaging } from './frame.js';
import { Graph } from './graph.js';
import { CountBar, CountMarks, countsOf, MARKS, Progress, STATES, SubtaskMark } from './marks.js';
import { linkTo } from './route.js';

const SILENCE_SHOWN_FROM_SECONDS = 5;

/** A project's subtasks as a graph, and as a table that can be narrowed. The children go between the two. */
export function Subtasks({ rows: all, children }: { rows: Row[]; children: ComponentChildren }): JSX.Element {
  const [{ text, state, bundle }, setFilter] = useState<{ text?: string; state?: State; bundle?: string }>({});
  const rows = all.filter((row) => !isWithdrawn(row));
  const bundles = foldGraph(graphOf(rows));
  const counts = countsOf(rows);
  const matching = (bundles.find(({ id }) => id === bundle)?.members ?? rows).filter(
    (row) => (!state || row.state === state) && row.name.toLowerCase().includes(text?.trim().toLowerCase() ?? ''),
  );
  const { shown, pager } = usePaging(matching);
  return (
    <>
      <Graph nodes={bundles} label="Dependency graph">
        {({ id, members: [first, ...others], members }) =>
          others.length === 0 ? (
            <a class={`node ${shownState(first)}`} href={linkTo({ subtask: first.id })} title={first.name}>
              <b class="cut">{first.name}</b>
              <span class="spread">
                <SubtaskMark subtask={first} />
                <span class="quiet">
                  {first.total > (first.members ? 0 : 1) && `${whole(first.completed)}/${whole(first.total)}`}
                </span>
              </span>
            </a>
          ) : (
            <button
              type="button"
              class="node bundle"
              aria-pressed={id === bundle}
              onClick={() => setFilter({ bundle: id === bundle ? undefined : id })}
            >
              <b class="cut">
                {first.name} and {whole(others.length)} more
              </b>
              <CountBar counts={countsOf(members)} />
              <CountMarks counts={countsOf(members)} />
            </button>
          )
        }
      </Graph>
      {children}
      {rows.length > 10 && (
        <div class="toolbar">
          <input
            type="search"
            aria-label="Find a subtask"
            placeholder="Find a subtask"
            value={text ?? ''}
            onInput={(event) => setFilter({ state, bundle, text: event.currentTarget.value })}
          />
          {STATES.filter((one) => counts[one] || one === state).map((one) => (
            <button
              key={one}
              type="button"
              aria-pressed={one === state}
              onClick={() => setFilter({ text, bundle, state: one === state ? undefined : one })}
            >
              {MARKS[one].word} <span class="quiet">{whole(counts[one] ?? 0)}</span>
            </button>
          ))}
          <span class="quiet">{counted(matching.length, 'subtask')}</span>
        </div>
      )}
      <table class="card subtasks">
        <thead>
          <tr>
            <th>Subtask</th>
            <th>State</th>
            <th>Progress</th>
            <th class="roomy">Now</th>
            <th class="figure roomy">Failures</th>
            <th class="figure roomy">Tokens</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((subtask) => (
            <tr key={subtask.id}>
              <td class="cut">
                <a href={linkTo({ subtask: subtask.id })}>{subtask.name}</a>
              </td>
              <td>
                <SubtaskMark subtask={subtask} />
              </td>
              <td>
                <Progress subtask={subtask} />
              </td>
              <td class="roomy">
                <Activity subtask={subtask} />
              </td>
              <td class="figure roomy">{subtask.failures || ''}</td>
              <td class="figure roomy">{subtask.spent.tokens ? tokenCount(subtask.spent, 'compact') : ''}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {pager}
    </>
  );
}

/** What a running subtask is doing, or else its problem. */
export function Activity({
  subtask,
}: {
  subtask: Pick<Row, 'state' | 'activity' | 'next' | 'problem' | 'silent_seconds' | 'server_wait'>;
}): JSX.Element {
  const { state, next, problem } = subtask;
  const activity = subtask.server_wait?.text ?? subtask.activity;
  const silence = subtask.silent_seconds ?? 0;
  const parts =
    state === 'running'
      ? [activity, silence >= SILENCE_SHOWN_FROM_SECONDS && `silent for ${duration(silence)}`, next]
      : [problem];
  const text = parts.filter(Boolean).join(' · ');
  return (
    <span class="cut quiet" title={text}>
      {text}
    </span>
  );
}
