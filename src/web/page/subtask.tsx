import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BoardFiles } from '../../board/subtask.js';
import type { ListedFailure } from '../../views/history.js';
import type { SubtaskPage } from '../../views/pages.js';
import { Action } from './action.js';
import { act, useRead } from './api.js';
import { FileView } from './file-view.js';
import { clock, counted, moment, projectTitle, spending } from './format.js';
import { Facts, Loaded, Tabs } from './frame.js';
import { Mark, Progress, SubtaskMark } from './marks.js';
import { linkTo } from './route.js';
import { Steps } from './steps.js';
import { SubtaskControls } from './subtask-controls.js';
import { SubtaskNeed } from './subtask-need.js';
import { Activity } from './subtasks.js';

const FILES = ['task', 'status', 'data'] as const;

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
  const { line: view, goal, skill, command, need, failures, stamps } = page;
  const { id, project, state } = view;
  const kind = FILES.find((one) => one === tab);
  const tabs = {
    ...(skill && { steps: 'Steps' }),
    ...(!view.members && { data: 'Data' }),
    status: 'Status',
    task: 'Task',
    failures: `Failures (${failures.length})`,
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
            <Action label="Reopen" run={() => act('retry', { id, hop: view.hop })} />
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
              <Mark state={is_read ? 'done' : 'waiting'} word={is_read ? 'Note read' : 'Note not yet read'} />
            </li>
          ))}
        </ul>
      )}
      <Tabs route={{ subtask: id }} tabs={tabs} current={tab} />
      <div class="stack">
        {kind && <BoardFile key={kind} id={id} kind={kind} stamp={stamps[kind]} />}
        {tab === 'steps' && <Steps page={page} />}
        {tab === 'failures' && <Failures failures={failures} />}
      </div>
    </>
  );
}

function BoardFile({ id, kind, stamp }: { id: string; kind: keyof BoardFiles; stamp: string }): JSX.Element {
  const [page, setPage] = useState(0);
  return (
    <Loaded reading={useRead('file', { id, kind, page }, stamp)}>
      {(file) => <FileView file={file} onPage={setPage} />}
    </Loaded>
  );
}

function Failures({ failures }: { failures: ListedFailure[] }): JSX.Element {
  if (failures.length === 0) return <p class="empty">Nothing has failed.</p>;
  return (
    <ol class="card rows">
      {failures.toReversed().map(({ at, hop, step, source, message }) => (
        <li key={`${at} ${step} ${source}`} class="failure">
          <div class="spread">
            <Mark state="blocked" word={[`Hop ${hop}`, source, step && `step ${step}`].filter(Boolean).join(', ')} />
            <time class="quiet" title={moment(at)}>
              {clock(at)}
            </time>
          </div>
          <p class="message">{message}</p>
        </li>
      ))}
    </ol>
  );
}
