import type { ComponentChildren, JSX } from 'preact';
import type { Summary } from '../../views/pages.js';
import { Action } from './action.js';
import { act, useRead } from './api.js';
import { projectTitle } from './format.js';
import { Loaded } from './frame.js';
import { RunRest, RunSample } from './job/sample.js';
import { Mark } from './marks.js';
import { isReportBehind, PHASES, type Phase, phaseOf } from './phase.js';
import { linkTo } from './route.js';
import { SubtaskNeed } from './subtask-need.js';
import { words as codeWords } from './words/code.js';
import { words } from './words/needs.js';

/** A subagent's project is approved and run through that subagent's own subtask. */
const needsAction = (project: Summary): boolean =>
  !project.parent && (['unapproved', 'idle', 'over'].includes(project.phase) || isReportBehind(project));

export const needCount = (project: Summary): number =>
  project.stuck + Number(needsAction(project)) + Number(Boolean(project.stoppedMerge));

/** The cards for everything in one project that needs a person. */
export function ProjectNeeds({
  project,
  most,
  isAboveTable,
}: {
  project: Summary;
  most?: number;
  isAboveTable?: boolean;
}): JSX.Element {
  const { name, phase, stoppedMerge: merge } = project;
  const shown = project.needs.slice(0, most);
  const unshown = project.stuck - shown.length;
  return (
    <>
      {needsAction(project) && !(project.isSampled && most) && (
        <Card project={project}>
          {phase === 'unapproved' && <Approval project={project} />}
          {project.isSampled && <RunRest project={project} />}
          {phase === 'idle' && !project.isSampled && (
            <>
              <p class="message">{words.isIdle}</p>
              <Action label={words.resume} isMain run={() => act('start', { project: name })} />
            </>
          )}
          {phase === 'over' && (
            <>
              <p class="message">{words.isOver}</p>
              <Action label={words.writeReport} isMain run={() => act('aggregate', { project: name })} />
            </>
          )}
          {phase === 'finished' && (
            <>
              <p class="message">{words.isBehind}</p>
              <Action label={words.writeAgain} isMain run={() => act('aggregate', { project: name })} />
            </>
          )}
        </Card>
      )}
      {merge && (
        <Card project={project} phase={PHASES.person}>
          <p class="message">
            {words.mergeStopped(
              merge.conflict ? words.conflict(merge.conflict) : words.failed(merge.command),
              <code>{merge.worktree}</code>,
              <code>{merge.next}</code>,
            )}
          </p>
          <a href={linkTo({ project: name, tab: 'changes' })}>{codeWords.seeMerge}</a>
        </Card>
      )}
      {project.retriable > 1 && (
        <Card project={project} phase={PHASES.person}>
          <p class="message">{words.retriable(project.retriable)}</p>
          <Action label={words.retryAll} isMain run={() => act('retryAll', { project: name })} />
        </Card>
      )}
      {shown.map((need) => (
        <SubtaskNeed key={need.line.id} need={need} />
      ))}
      {unshown > 0 && (
        <p class="quiet">
          {isAboveTable
            ? words.moreBelow(unshown)
            : words.moreIn(unshown, <a href={linkTo({ project: name, tab: 'graph' })}>{projectTitle(name)}</a>)}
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
function Approval({ project: { name, maySample } }: { project: Summary }): JSX.Element {
  return (
    <Loaded reading={useRead('proposal', { project: name })}>
      {({ outline, digest }) => (
        <>
          <ul class="message outline">
            {outline.split('\n').map((line) => (
              <li key={line} class={line.startsWith('  - ') ? 'below' : undefined}>
                {line.replace(/^( {2})?- /, '')}
              </li>
            ))}
          </ul>
          <div class="actions">
            <Action label={words.approve} isMain run={() => act('start', { project: name, approved: digest })} />
            {maySample && <RunSample project={name} digest={digest} />}
          </div>
        </>
      )}
    </Loaded>
  );
}
