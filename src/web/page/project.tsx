import type { JSX } from 'preact';
import type { Summary } from '../../views/pages.js';
import { Action } from './action.js';
import { Answer } from './answer/answer.js';
import { act, useRead } from './api.js';
import { Cleanup } from './cleanup.js';
import { CodingResult } from './code/coding.js';
import { useFirstTab } from './first-tab.js';
import { moment, projectTitle, spending, timeLeft } from './format.js';
import { Facts, Loaded, Tabs } from './frame.js';
import { SampleCard } from './job/sample.js';
import { CountMarks, Mark } from './marks.js';
import { Caveats, phaseOf } from './phase.js';
import { ProjectNeeds } from './project-needs.js';
import { Report } from './report.js';
import { linkTo } from './route.js';
import { Subtasks } from './subtasks.js';
import { Timeline } from './timeline.js';
import { Tokens } from './tokens.js';
import { words as answerWords } from './words/answer.js';
import { words as codeWords } from './words/code.js';
import { words } from './words/project.js';

const TABS = {
  answer: answerWords.answer,
  graph: words.graph,
  timeline: words.timeline,
  tokens: words.tokens,
  report: words.report,
};
/** The rest are on the first page, and must not push the table out of sight. */
const NEEDS_SHOWN = 2;

export function Project({ project, tab: chosen }: { project: Summary; tab?: string }): JSX.Element {
  const first = useFirstTab(project);
  const tab = chosen ?? first;
  const { name, goal, parent, created_at } = project;
  const reading = useRead('rows', { project: name });
  return (
    <>
      <header class="heading">
        <div class="title">
          <h1>{projectTitle(name)}</h1>
          <Mark {...phaseOf(project)} />
        </div>
        <div class="actions">
          {name && (project.phase === 'running' || project.states.running) ? (
            <Action label={words.stopAll} run={() => act('stopProject', { project: name })} />
          ) : null}
          {project.canCleanUp && <Cleanup project={name} />}
        </div>
        {goal && <p>{goal}</p>}
        <Facts>
          <CountMarks counts={project.states} />
          {project.left && timeLeft(project.left)}
          {spending(project.spent)}
          {created_at && words.planned(moment(created_at))}
          {parent && <a href={linkTo({ subtask: parent })}>{words.askedBy(parent)}</a>}
        </Facts>
        {project.waits.map((line) => (
          <p key={line}>{line}</p>
        ))}
        <Caveats project={project} />
      </header>
      {project.isSampled && <SampleCard project={project} />}
      <Tabs
        route={{ project: name }}
        tabs={project.repo ? { changes: codeWords.changes, ...TABS } : TABS}
        current={tab}
      />
      <div class="stack">
        {tab === 'changes' ? (
          <CodingResult project={project} />
        ) : tab === 'answer' ? (
          <Answer project={project} />
        ) : tab === 'report' ? (
          <Report project={project} />
        ) : (
          <Loaded reading={reading}>
            {(rows) => {
              if (tab === 'timeline') return <Timeline project={name} rows={rows} />;
              if (tab === 'tokens') return <Tokens project={project} rows={rows} />;
              return (
                <Subtasks rows={rows}>
                  <ProjectNeeds project={project} most={NEEDS_SHOWN} isAboveTable />
                </Subtasks>
              );
            }}
          </Loaded>
        )}
      </div>
    </>
  );
}
