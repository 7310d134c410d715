import type { ComponentChildren, JSX } from 'preact';
import { isWithdrawn, shownState } from '../../board/families.js';
import type { Row } from '../../views/needs.js';
import { graphOf } from './family-graph.js';
import { foldGraph } from './fold-graph.js';
import { andMore, whole } from './format.js';
import { Graph } from './graph.js';
import { CountBar, CountMarks, countsOf, MARKS, STATES, SubtaskMark } from './marks.js';
import { Paged, usePaging } from './paging.js';
import { changeRoute, linkTo, type PageRoute, useRoute } from './route.js';
import { SubtaskTable } from './subtask-table.js';
import { words } from './words/project.js';

const narrow = (filter: PageRoute): void => changeRoute({ ...filter, page: undefined });

/** A project's subtasks as a graph, and as a table that can be narrowed. The children go between the two. */
export function Subtasks({ rows: all, children }: { rows: Row[]; children: ComponentChildren }): JSX.Element {
  const { find = '', state, bundle } = useRoute();
  const wanted = find.trim().toLowerCase();
  const rows = all.filter((row) => !isWithdrawn(row));
  const bundles = foldGraph(graphOf(rows));
  const counts = countsOf(rows);
  const matching = (bundles.find(({ id }) => id === bundle)?.members ?? rows).filter(
    (row) => (!state || row.state === state) && [row.name, row.id].some((name) => name.toLowerCase().includes(wanted)),
  );
  const { shown, paging } = usePaging(matching);
  return (
    <>
      <Graph nodes={bundles} label={words.dependencies} titleOf={({ name }) => name}>
        {({ id, members: [first, ...others], members }) =>
          others.length === 0 ? (
            <a class={`node ${shownState(first)}`} href={linkTo({ subtask: first.id })} title={first.name}>
              <b>{first.name}</b>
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
              onClick={() => narrow({ bundle: id === bundle ? undefined : id, find: undefined, state: undefined })}
            >
              <b>{andMore(first.name, others.length)}</b>
              <CountBar counts={countsOf(members)} />
              <CountMarks counts={countsOf(members)} />
            </button>
          )
        }
      </Graph>
      {children}
      {(rows.length > 10 || matching.length < rows.length) && (
        <div class="toolbar">
          <input
            type="search"
            aria-label={words.find}
            placeholder={words.find}
            value={find}
            onInput={(event) => narrow({ find: event.currentTarget.value || undefined })}
          />
          {STATES.filter((one) => counts[one] || one === state).map((one) => (
            <button
              key={one}
              type="button"
              aria-pressed={one === state}
              onClick={() => narrow({ state: one === state ? undefined : one })}
            >
              {MARKS[one].word} <span class="quiet">{whole(counts[one] ?? 0)}</span>
            </button>
          ))}
          <span class="quiet">{words.subtasks(matching.length)}</span>
        </div>
      )}
      <Paged paging={paging}>
        <SubtaskTable rows={shown} />
      </Paged>
    </>
  );
}
