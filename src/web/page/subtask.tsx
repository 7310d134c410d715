import type { JSX } from 'preact';
import type { SubtaskPage } from '../../views/subtask-page.js';
import { Action } from './action.js';
import { Activity } from './activity.js';
import { act, useRead } from './api.js';
import { SubtaskChange } from './code/coding.js';
import { Data } from './data.js';
import { Failures, Gaps } from './failures.js';
import { FileView } from './file-view.js';
import { projectTitle, spending } from './format.js';
import { Facts, Loaded, Tabs } from './frame.js';
import { Mark, Progress, SubtaskMark } from './marks.js';
import { usePage } from './paging.js';
import { linkTo } from './route.js';
import { Steps } from './steps.js';
import { SubtaskControls } from './subtask-controls.js';
import { SubtaskNeed } from './subtask-need.js';
import { words as codeWords } from './words/code.js';
import { words } from './words/subtask.js';

const FILES = ['task', 'status'] as const;
const NOTES = {
  read: { state: 'done', word: words.noteRead },
  unread: { state: 'waiting', word: words.noteUnread },
  late: { state: 'need_user', word: words.noteLate },
} as const;

export function Subtask({ id, tab }: { id: string; tab?: string }): JSX.Element {
  return <Loaded reading={useRead('subtask', { id })}>{(page) => <Shown page={page} tab={tab} />}</Loaded>;
}

function Shown({
  page,
  tab = page.hasRepo && (page.line.state === 'done' || page.line.cause === 'flags')
    ? 'change'
    : page.skill
      ? 'steps'
      : page.line.members
        ? 'task'
        : 'data',
}: {
  page: SubtaskPage;
  tab?: string;
}): JSX.Element {
  const { line: view, goal, skill, command, need, failures, gaps, stamps } = page;
  const { id, project, state } = view;
  const gapCount = view.gapCount + view.skippedCount;
  const kind = FILES.find((one) => one === tab);
  const tabs = {
    ...(page.hasRepo && { change: codeWords.change }),
    ...(skill && { steps: words.steps }),
    ...(!view.members && { data: words.data }),
    status: words.status,
    task: words.task,
    failures: words.failuresTab(failures.length),
    ...(gaps.length > 0 && { gaps: words.gapsTab(gapCount) }),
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
            <Action label={words.reopen} run={() => act('retry', { id, hop: view.hop, state })} />
          )}
        </div>
        {goal && <p class="message">{goal}</p>}
        <Facts>
          {view.total > 0 && <Progress subtask={view} />}
          {skill ? words.skill(skill) : command && <code class="cut">{command.join(' ')}</code>}
          {view.family && <a href={linkTo({ subtask: view.family })}>{words.memberOf(view.family)}</a>}
          {view.round && words.round(view.round)}
          {view.hop > 0 && words.hops(view.hop)}
          {spending(view.spent)}
        </Facts>
        {!need && <Activity subtask={view} />}
      </header>
      {need && !(tab === 'change' && view.cause === 'flags') && <SubtaskNeed need={need} />}
      {view.notes.length > 0 && (
        <ul class="card rows" aria-label={words.notes}>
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
        {tab === 'change' && <SubtaskChange subtask={view} />}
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
