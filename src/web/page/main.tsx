import { type JSX, render } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { BoardPage } from '../../views/pages.js';
import { Notice } from './action.js';
import { addressOf, useConnection, useRead } from './api.js';
import { OpenDialog } from './dialog.js';
import { keepFocusNearby } from './focus.js';
import { projectTitle } from './format.js';
import { Loaded } from './frame.js';
import { Home } from './home.js';
import { NewJob, NewJobLink } from './job/new-job.js';
import { locale } from './language.js';
import { Mark } from './marks.js';
import { Project } from './project.js';
import { needCount } from './project-needs.js';
import { linkTo, type PageRoute, useRoute } from './route.js';
import { Subtask } from './subtask.js';
import { words } from './words/frame.js';
import { words as jobWords } from './words/job.js';

function App(): JSX.Element {
  const route = useRoute();
  const isLive = useConnection();
  const reading = useRead('board', {});
  const needs = reading.data?.projects.reduce((sum, project) => sum + needCount(project), 0) ?? 0;
  const title = route.job
    ? jobWords.newJob
    : (route.subtask ?? (route.project === undefined ? words.board : projectTitle(route.project)));
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${needs > 0 ? `(${needs}) ` : ''}${title} · openclaw-tasks`;
  }, [needs, title]);
  // The clicked link is gone after navigating, so the focus moves to the new content.
  useEffect(() => {
    main.current?.focus();
    scrollTo(0, 0);
  }, [title]);

  return (
    <>
      <header class="top">
        <nav aria-label={words.board}>
          <a class="brand" href={linkTo({})}>
            <img src={addressOf('icon.svg')} alt="" />
            {words.board}
          </a>
          {needs > 0 && (
            <a class="button" href={linkTo({})}>
              <Mark state="need_user" word={words.forYou(needs)} />
            </a>
          )}
          <span class="quiet live">{isLive && words.live}</span>
          <NewJobLink />
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        {!isLive && (
          <p class="card need blocked" role="alert">
            {words.serverEnded(<code>openclaw-tasks web</code>)}
          </p>
        )}
        <Loaded reading={reading}>{(board) => <Page key={title} board={board} route={route} />}</Loaded>
      </main>
      <OpenDialog />
      <Notice />
    </>
  );
}

function Page({ board, route }: { board: BoardPage; route: PageRoute }): JSX.Element {
  if (route.job) return <NewJob />;
  if (route.subtask !== undefined) return <Subtask id={route.subtask} tab={route.tab} />;
  if (route.project === undefined) return <Home board={board} />;
  const project = board.projects.find(({ name }) => name === route.project);
  if (project) return <Project project={project} tab={route.tab} />;
  return <p class="empty">{words.noProject(route.project)}</p>;
}

document.documentElement.lang = locale;
keepFocusNearby();
render(<App />, document.body);
