import type { JSX } from 'preact';
import type { Summary } from '../../../views/pages.js';
import type { Replies } from '../../protocol.js';
import { useRead } from '../api.js';
import { Loaded } from '../frame.js';
import { Mark } from '../marks.js';
import { ProjectNeeds } from '../project-needs.js';
import { linkTo } from '../route.js';
import { words } from '../words/answer.js';
import { FollowUps } from './follow-ups.js';
import { Gaps } from './gaps.js';
import { Items } from './items.js';
import { Names } from './names.js';
import { Cited } from './references.js';
import { Tables } from './tables.js';

/** More cards would push the result out of sight. */
const NEEDS_SHOWN = 2;

/** A project's result as its data is now, after what it lacks. */
export function Answer({ project }: { project: Summary }): JSX.Element {
  // Those that were closed are among the caveats.
  const { done, closed, ...open } = project.states;
  const unfinished = Object.values(open).reduce((sum, count) => sum + count, 0);
  return (
    <>
      {unfinished > 0 && (
        <p>
          <Mark state="partial" word={words.unfinished(unfinished)} />
        </p>
      )}
      <ProjectNeeds project={project} most={NEEDS_SHOWN} />
      <Loaded reading={useRead('answer', { project: project.name })}>
        {(page) => <Result project={project} page={page} />}
      </Loaded>
    </>
  );
}

function Result({ project: summary, page }: { project: Summary; page: Replies['answer'] }): JSX.Element {
  const { name: project, needs, caveats } = summary;
  const { synthesis, tables, items, texts, opensWithText } = page;
  const hasData = tables.length + items.length + texts.length > 0;
  const written = texts.map((text) => (
    <article key={text.id} class="card" aria-label={words.textOf(text.name)}>
      <h2>{text.name}</h2>
      <Cited project={project} cited={text} />
      {text.isCut && <a href={linkTo({ subtask: text.id, tab: 'data' })}>{words.readAll}</a>}
    </article>
  ));
  return (
    <>
      <Gaps page={page} withCards={needs.slice(0, NEEDS_SHOWN).map(({ line }) => line.id)} />
      {!hasData && <p class="empty">{words.noData}</p>}
      {synthesis && (
        <article class="card" aria-label={words.synthesis}>
          <header>
            <h2>{words.synthesis}</h2>
            <span class="quiet">{words.writtenBy(synthesis.model)}</span>
            {caveats.isOutdated && <Mark state="need_user" word={words.synthesisIsBehind} />}
          </header>
          <Cited project={project} cited={synthesis} />
        </article>
      )}
      {opensWithText && written}
      {tables.length > 0 && <Tables project={project} tables={tables} version={page.version} />}
      {items.length > 0 && <Items project={project} page={page} />}
      {!opensWithText && written}
      {page.moreTexts > 0 && <p class="quiet">{words.moreTexts(page.moreTexts)}</p>}
      {project && <Names project={project} page={page} />}
      {project && hasData && <FollowUps project={project} />}
    </>
  );
}
