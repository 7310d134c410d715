import type { JSX } from 'preact';
import type { SubtaskPage } from '../../views/subtask-page.js';
import { Action } from './action.js';
import { Activity } from './activity.js';
import { act, useRead } from './api.js';
import { Data } from './data.js';
import { Failures, Gaps } from './failures.js';
import { FileView } from './file-view.js';
import { counted, projectTitle, spending, whole } from './format.js';
import { Facts, Loaded, Tabs } from './frame.js';
import { Mark, Progress, SubtaskMark } from './marks.js';
import { usePage } from './paging.js';
import { linkTo } from './route.js';
import { Steps } from './steps.js';
import { SubtaskControls } from './subtask-controls.js';
import { SubtaskNeed } from './subtask-need.js';

const FILES = ['task', 'status'] as const;
const NOTES = {
  read: { state: 'done', word: 'Note read' },
  unread: { state: 'waiting', word: 'Note not yet read' },
  late: { state: 'need_user', word: 'Too late: never read' },
} as const;

export function Subtask({ id, tab }: { id: string; tab?: string }): JSX.Element {
  return <Loaded reading={useRead('subtask', { id })}>{(page) => <Shown page={page} tab={tab} />}</Loaded>;
}

function Shown({
  page,
  tab = page.skill ? 'steps' : page.line.members ? 'task' : 'data',
}: {
  page: SubtaskPage;
  tab?: string;
}): JSX.Element {
  const { line: view, goal, skill, command, need, failures, gaps, stamps } = page;
  const { id, project, state } = view;
  const gapCount = view.gapCount + view.skippedCount;
  const kind = FILES.find((one) => one === tab);
  const tabs = {
    ...(skill && { steps: 'Steps' }),
    ...(!view.members && { data: 'Data' }),
    status: 'Status',
    task: 'Task',
    failures: `Failures (${failures.length})`,
    ...(gaps.length > 0 && { gaps: `Gaps (${whole(gapCount)})` }),
  };
  return (
    <>
      <header class="heading">
        <div class="title">
          <a class="crumb" href={linkTo({ project: project ?? '' })}>
            {projectTitle(project)}
          </a>
          <h1>{view.name}</h1>
          <SubtaskMark subtask={view} />
        </div>
        <div class="actions">
          {project && state !== 'closed' && <SubtaskControls subtask={view} />}
          {state === 'closed' && view.left_out !== 'withdrawn' && (
            <Action label="Reopen" run={() => act('retry', { id, hop: view.hop, state })} />
          )}
        </div>
        {goal && <p class="message">{goal}</p>}
        <Facts>
          {view.total > 0 && <Progress subtask={view} />}
          {skill ? `skill ${skill}` : command && <code class="cut">{command.join(' ')}</code>}
          {view.family && <a href={linkTo({ subtask: view.family })}>member of {view.family}</a>}
          {view.round && `round ${view.round}`}
          {view.hop > 0 && counted(view.hop, 'hop')}
          {spending(view.spent)}
        </Facts>
        {!need && <Activity subtask={view} />}
      </header>
      {need && <SubtaskNeed need={need} />}
      {view.notes.length > 0 && (
        <ul class="card rows" aria-label="Your notes">
          {view.notes.map(({ text, is_read }, index) => (
            <li key={index} class="spread">
              <p class="message">{text}</p>
              <Mark {...NOTES[is_read ? 'read' : state === 'done' ? 'late' : 'unread']} />
            </li>
          ))}
        </ul>
      )}
      <Tabs route={{ subtask: id }} tabs={tabs} current={tab} />
      <div class="stack">
        {kind && <BoardFile key={kind} id={id} kind={kind} stamp={stamps[kind]} />}
        {tab === 'data' && <Data id={id} stamp={stamps.data} />}
        {tab === 'gaps' && <Gaps gaps={gaps} count={gapCount} />}
        {tab === 'steps' && <Steps page={page} />}
        {tab === 'failures' && <Failures failures={failures} />}
      </div>
    </>
  );
}

function BoardFile({ id, kind, stamp }: { id: string; kind: (typeof FILES)[number]; stamp: string }): JSX.Element {
  const { page, onPage } = usePage('filePage');
  return (
    <Loaded reading={useRead('file', { id, kind, page }, stamp)}>
      {(file) => <FileView file={file} onPage={onPage} />}
    </Loaded>
  );
}
