import type { JSX } from 'preact';
import { tokenCount } from '../../board/amounts.js';
import type { Row } from '../../views/needs.js';
import type { BoardPage, Summary } from '../../views/pages.js';
import { Activity } from './activity.js';
import { Cleanup } from './cleanup.js';
import { moment, projectTitle, spending, timeLeft, whole } from './format.js';
import { Facts } from './frame.js';
import { CountBar, CountMarks, Mark, Progress, Shape } from './marks.js';
import { Paged, usePaging } from './paging.js';
import { Caveats, isComplete, phaseOf } from './phase.js';
import { needCount, ProjectNeeds } from './project-needs.js';
import { linkTo } from './route.js';
import { SubtaskControls } from './subtask-controls.js';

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
      <h1 class="unseen">The board</h1>
      <section aria-label="Needs you" class="stack">
        <h2>Needs you</h2>
        {problems.map((problem) => (
          <article key={problem} class="card need blocked">
            <Mark state="blocked" word="Unreadable project" />
            <p class="message">{problem}</p>
          </article>
        ))}
        {needy.map((project) => (
          <ProjectNeeds key={project.name} project={project} />
        ))}
        {needy.length + problems.length === 0 && <p class="quiet">Nothing is waiting on you.</p>}
        {finished.length > 0 && (
          <ul class="card rows" aria-label="Clean-ups">
            {finished.slice(0, CLEANUPS_OFFERED).map(({ name }) => (
              <li key={name} class="spread">
                <p>
                  <b>{projectTitle(name)}</b>{' '}
                  <span class="quiet">is finished. Its board files can go, whenever you like.</span>
                </p>
                <Cleanup project={name} />
              </li>
            ))}
          </ul>
        )}
      </section>
      {running.length > 0 && (
        <section aria-label="Running" class="stack">
          <h2>Running</h2>
          <ul class="card rows">
            {running.map((subtask) => (
              <Running key={subtask.id} subtask={subtask} />
            ))}
            {unlisted > 0 && <li class="quiet">And {whole(unlisted)} more.</li>}
          </ul>
        </section>
      )}
      <section aria-label="Projects" class="stack">
        <h2>Projects</h2>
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
          {parent && `asked for by ${parent}`}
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
          Report
        </a>
      </div>
    </li>
  );
}

function Empty({ board }: { board: BoardPage }): JSX.Element {
  return (
    <section class="card welcome">
      <h1>Nothing is on the board yet</h1>
      <p>Plan a job in a terminal. It appears here at once, and nothing runs until you approve it.</p>
      <pre>{board.firstCommand}</pre>
      <p class="quiet">
        This is the board of <code>{board.workspace}</code>. If your work is elsewhere, start the server with{' '}
        <code>--workspace</code>.
      </p>
    </section>
  );
}
