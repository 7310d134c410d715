import type { JSX } from 'preact';
import { tokenCount } from '../../board/amounts.js';
import type { Row } from '../../views/needs.js';
import type { BoardPage, Summary } from '../../views/pages.js';
import { Activity } from './activity.js';
import { Cleanup } from './cleanup.js';
import { moment, projectTitle, spending, timeLeft } from './format.js';
import { Facts } from './frame.js';
import { NewJobLink } from './job/new-job.js';
import { CountBar, CountMarks, Mark, Progress, Shape } from './marks.js';
import { Paged, usePaging } from './paging.js';
import { Caveats, isComplete, phaseOf } from './phase.js';
import { needCount, ProjectNeeds } from './project-needs.js';
import { linkTo } from './route.js';
import { SubtaskControls } from './subtask-controls.js';
import { words } from './words/home.js';

const CLEANUPS_OFFERED = 3;

export function Home({ board }: { board: BoardPage }): JSX.Element {
  const { projects, running, problems } = board;
  const needy = projects.filter(needCount);
  const finished = projects.filter(isComplete);
  const { shown, paging } = usePaging(projects);
  const unlisted = projects.reduce((sum, { states }) => sum + (states.running ?? 0), -running.length);
  if (projects.length + problems.length === 0) return <Empty board={board} />;
  return (
    <>
      <h1 class="unseen">{words.title}</h1>
      <section aria-label={words.needsYou} class="stack">
        <h2>{words.needsYou}</h2>
        {problems.map((problem) => (
          <article key={problem} class="card need blocked">
            <Mark state="blocked" word={words.unreadable} />
            <p class="message">{problem}</p>
          </article>
        ))}
        {needy.map((project) => (
          <ProjectNeeds key={project.name} project={project} />
        ))}
        {needy.length + problems.length === 0 && <p class="quiet">{words.noNeeds}</p>}
        {finished.length > 0 && (
          <ul class="card rows" aria-label={words.cleanups}>
            {finished.slice(0, CLEANUPS_OFFERED).map(({ name }) => (
              <li key={name} class="spread">
                <p>
                  <b>{projectTitle(name)}</b> <span class="quiet">{words.isFinished}</span>
                </p>
                <Cleanup project={name} />
              </li>
            ))}
          </ul>
        )}
      </section>
      {running.length > 0 && (
        <section aria-label={words.running} class="stack">
          <h2>{words.running}</h2>
          <ul class="card rows">
            {running.map((subtask) => (
              <Running key={subtask.id} subtask={subtask} />
            ))}
            {unlisted > 0 && <li class="quiet">{words.more(unlisted)}</li>}
          </ul>
        </section>
      )}
      <section aria-label={words.projects} class="stack">
        <h2>{words.projects}</h2>
        <Paged paging={paging}>
          <ul class="card rows">
            {shown.map((project) => (
              <Project key={project.name} project={project} />
            ))}
          </ul>
        </Paged>
      </section>
    </>
  );
}

function Running({ subtask }: { subtask: Row }): JSX.Element {
  return (
    <li class="running-row">
      <span class="title">
        <Shape state={subtask.server_wait ? 'waiting' : 'running'} />
        <a href={linkTo({ subtask: subtask.id })}>{subtask.name}</a>
        <span class="quiet">{projectTitle(subtask.project)}</span>
      </span>
      <Progress subtask={subtask} />
      <Activity subtask={subtask} />
      <span class="quiet figure">{subtask.spent.tokens > 0 && `${tokenCount(subtask.spent, 'compact')} tokens`}</span>
      <div class="actions">{subtask.project && <SubtaskControls subtask={subtask} />}</div>
    </li>
  );
}

function Project({ project }: { project: Summary }): JSX.Element {
  const { name, goal, states, created_at, parent } = project;
  return (
    <li class="project-row">
      <div>
        <span class="title">
          <a href={linkTo({ project: name })}>{projectTitle(name)}</a>
          <Mark {...phaseOf(project)} />
        </span>
        <p class="cut">{goal}</p>
        <Facts>
          {created_at && moment(created_at)}
          {parent && words.askedBy(parent)}
          {project.left && timeLeft(project.left)}
          {spending(project.spent)}
        </Facts>
        <Caveats project={project} />
      </div>
      <div class="standing">
        <CountBar counts={states} />
        <CountMarks counts={states} />
      </div>
      <div class="actions">
        <a class="button" href={linkTo({ project: name, tab: 'report' })}>
          {words.report}
        </a>
      </div>
    </li>
  );
}

function Empty({ board }: { board: BoardPage }): JSX.Element {
  return (
    <section class="card welcome">
      <h1>{words.empty}</h1>
      <p>{words.howToStart}</p>
      <NewJobLink />
      <p>{words.orInTerminal}</p>
      <pre>{board.firstCommand}</pre>
      <p class="quiet">{words.whose(<code>{board.workspace}</code>, <code>--workspace</code>)}</p>
    </section>
  );
}
