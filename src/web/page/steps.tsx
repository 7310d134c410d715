import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { State } from '../../board/state.js';
import type { ShownStep, SkillRun } from '../../views/skill-run.js';
import type { SubtaskPage } from '../../views/subtask-page.js';
import { useRead } from './api.js';
import { foldGraph } from './fold-graph.js';
import { andMore, duration } from './format.js';
import { Facts, Loaded } from './frame.js';
import { Graph } from './graph.js';
import { Markdown } from './markdown.js';
import { CountMarks, countsOf, MARKS, Mark } from './marks.js';
import { Paged, usePaging } from './paging.js';
import { words } from './words/steps.js';

const ENDINGS: Partial<Record<State, string>> = { blocked: words.failed, closed: words.leftOut };

/** The skill runs once for each source. This follows the latest run, until the person picks one. */
export function Steps({ page: { line: view, runs, stamps } }: { page: SubtaskPage }): JSX.Element {
  const [picked, pick] = useState('');
  const reading = useRead('run', { id: view.id, run: picked || undefined }, stamps.journal + view.state);
  const problem = runs.find(({ id }) => id === picked)?.problem;
  return (
    <>
      {runs.length > 1 && (
        <label class="toolbar">
          {words.run}
          <select value={picked} onChange={(event) => pick(event.currentTarget.value)}>
            <option value="">{words.latest}</option>
            {runs.map(({ id, label, state, isGap }, index) => (
              <option key={id} value={id}>
                {index + 1}. {label}
                {state !== 'done' && words.aside(isGap ? words.gap : (ENDINGS[state] ?? MARKS[state].word))}
              </option>
            ))}
          </select>
        </label>
      )}
      {problem && <p class="message error">{problem}</p>}
      <Loaded reading={reading}>{(run) => <Run run={run} />}</Loaded>
    </>
  );
}

function Run({ run: { steps, isEdited } }: { run: SkillRun }): JSX.Element {
  const [picked, pick] = useState<string>();
  const bundles = foldGraph(steps.filter(({ parent }) => parent === undefined));
  const chosen = new Set(bundles.find(({ id }) => id === picked)?.members.map(({ id }) => id));
  const { shown, paging } = usePaging(
    steps.filter((step) =>
      chosen.size > 0 ? chosen.has(step.parent ?? step.id) : step.state !== 'waiting' && step.state !== 'closed',
    ),
  );
  if (steps.length === 0) return <p class="empty">{words.noSkill}</p>;
  return (
    <>
      {isEdited && <p class="quiet">{words.isEdited}</p>}
      <Graph nodes={bundles} label={words.steps} titleOf={({ id }) => id}>
        {({ id, members: [first, ...others], members }) => (
          <button
            type="button"
            class={`node ${others[0] ? 'bundle' : first.state}`}
            aria-pressed={id === picked}
            onClick={() => pick(id === picked ? undefined : id)}
          >
            <b>{andMore(first.id, others.length)}</b>
            {others.length > 0 ? (
              <CountMarks counts={countsOf(members)} />
            ) : (
              <span class="spread">
                <Mark state={first.state} word={ENDINGS[first.state]} />
                <span class="quiet cut">{first.kind}</span>
              </span>
            )}
          </button>
        )}
      </Graph>
      <Paged paging={paging}>
        {shown.map((step) => (
          <Output key={step.id} step={step} />
        ))}
      </Paged>
    </>
  );
}

function Output({ step: { id, kind, state, ms, error, output, characters } }: { step: ShownStep }): JSX.Element {
  return (
    <article class="card" aria-label={words.step(id)}>
      <header>
        <Mark state={state} word={ENDINGS[state]} />
        <h3>{id}</h3>
        <Facts>
          {kind}
          {ms ? duration(ms / 1000) : undefined}
          {state === 'done' && !output && words.noOutput}
          {output && characters > output.length && words.startOf(characters)}
        </Facts>
      </header>
      {error && <p class="message error">{error}</p>}
      {output && output !== error && <Markdown text={output} />}
    </article>
  );
}
