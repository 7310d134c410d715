import type { ComponentChildren, JSX } from 'preact';
import type { Summary } from '../../views/pages.js';
import { Action } from './action.js';
import { act, useRead } from './api.js';
import { counted, projectTitle } from './format.js';
import { Loaded } from './frame.js';
import { Mark } from './marks.js';
import { isReportBehind, PHASES, type Phase, phaseOf } from './phase.js';
import { linkTo } from './route.js';
import { SubtaskNeed } from './subtask-need.js';

/** A subagent's project is approved and run through that subagent's own subtask. */
const needsAction = (project: Summary): boolean =>
  !project.parent && (['unapproved', 'idle', 'over'].includes(project.phase) || isReportBehind(project));

export const needCount = (project: Summary): number =>
  project.stuck + Number(needsAction(project)) + Number(Boolean(project.stoppedMerge));

/** The cards for everything in one project that needs a person. */
export function ProjectNeeds({ project, most }: { project: Summary; most?: number }): JSX.Element {
  const { name, phase, stoppedMerge: merge } = project;
  const shown = project.needs.slice(0, most);
  return (
    <>
      {needsAction(project) && (
        <Card project={project}>
          {phase === 'unapproved' && <Approval project={project} />}
          {phase === 'idle' && (
            <>
              <p class="message">It has work left, and no supervisor is running.</p>
              <Action label="Resume" isMain run={() => act('start', { project: name })} />
            </>
          )}
          {phase === 'over' && (
            <>
              <p class="message">Every subtask has ended, and the report has yet to be written.</p>
              <Action label="Write the report" isMain run={() => act('aggregate', { project: name })} />
            </>
          )}
          {phase === 'finished' && (
            <>
              <p class="message">The report does not have the latest data.</p>
              <Action label="Write it again" isMain run={() => act('aggregate', { project: name })} />
            </>
          )}
        </Card>
      )}
      {merge && (
        <Card project={project} phase={PHASES.person}>
          <p class="message">
            Its merge has stopped: {merge.conflict ? `conflict in ${merge.conflict}` : `${merge.command} failed`}. Mend
            the files in <code>{merge.worktree}</code>, then run <code>{merge.next}</code>
          </p>
        </Card>
      )}
      {project.retriable > 1 && (
        <Card project={project} phase={PHASES.person}>
          <p class="message">{project.retriable} subtasks are blocked or have gaps.</p>
          <Action label="Retry them all" isMain run={() => act('retryAll', { project: name })} />
        </Card>
      )}
      {shown.map((need) => (
        <SubtaskNeed key={need.line.id} need={need} />
      ))}
      {project.stuck > shown.length && (
        <p class="quiet">
          And {counted(project.stuck - shown.length, 'more subtask')} for you, in the table{' '}
          {most ? 'below' : <a href={linkTo({ project: name })}>of {projectTitle(name)}</a>}.
        </p>
      )}
    </>
  );
}

function Card(props: { project: Summary; phase?: Phase; children: ComponentChildren }): JSX.Element {
  const { project, phase = phaseOf(project), children } = props;
  const title = projectTitle(project.name);
  return (
    <article class={`card need ${phase.state}`} aria-label={title}>
      <header>
        <Mark {...phase} />
        <h3>
          <a href={linkTo({ project: project.name })}>{title}</a>
        </h3>
        <p class="facts">{project.goal}</p>
      </header>
      {children}
    </article>
  );
}

/** The outline is plain text, so that no markup can hide a part of a command. */
function Approval({ project: { name } }: { project: Summary }): JSX.Element {
  return (
    <Loaded reading={useRead('proposal', { project: name })}>
      {({ outline, digest }) => (
        <>
          <ul class="message outline">
            {outline.split('\n').map((line) => (
              <li key={line}>{line.replace(/^- /, '')}</li>
            ))}
          </ul>
          <Action label="Approve and start" isMain run={() => act('start', { project: name, approved: digest })} />
        </>
      )}
    </Loaded>
  );
}
