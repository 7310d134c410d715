import type { JSX } from 'preact';
import type { CodingPage } from '../../../views/coding-page.js';
import type { Row } from '../../../views/needs.js';
import type { Summary } from '../../../views/pages.js';
import { useRead } from '../api.js';
import { Loaded } from '../frame.js';
import { Mark } from '../marks.js';
import { Paged, usePaging } from '../paging.js';
import { ProjectNeeds } from '../project-needs.js';
import { changeRoute } from '../route.js';
import { words } from '../words/code.js';
import { ChangeCard } from './change-card.js';
import { MergeCard } from './merge-card.js';

/** With more subtasks than this, each diff is read when it is opened. */
const DIFFS_OPEN = 3;
const FAILURES_NAMED = 20;

/** The result of a project that has a repository: its merge, and each subtask's change. */
export function CodingResult({ project }: { project: Summary }): JSX.Element {
  // Flags and a stopped merge have cards of their own here.
  const needs = project.needs.filter(({ line }) => line.cause !== 'flags');
  const others = { ...project, needs, stuck: needs.length, stoppedMerge: undefined };
  return (
    <Loaded reading={useRead('coding', { project: project.name })}>
      {(coding) => (
        <>
          <ProjectNeeds project={others} most={Number.POSITIVE_INFINITY} />
          <MergeCard project={project} coding={coding} />
          <OldFailures coding={coding} />
          <Changes changes={coding.changes} />
        </>
      )}
    </Loaded>
  );
}

export function SubtaskChange({ subtask: { project, id, hop, state } }: { subtask: Row }): JSX.Element {
  return (
    <Loaded reading={useRead('coding', { project: project ?? '', id }, `${hop} ${state}`)}>
      {(coding) => (
        <>
          <OldFailures coding={coding} />
          <Changes changes={coding.changes} />
        </>
      )}
    </Loaded>
  );
}

function Changes({ changes }: Pick<CodingPage, 'changes'>): JSX.Element {
  const { shown, paging } = usePaging(changes);
  // A page with no tab in the address would be the graph's.
  const onPage = (page: number): void => {
    changeRoute({ tab: 'changes' });
    paging.onPage(page);
  };
  return (
    <Paged paging={{ ...paging, onPage }}>
      {shown.map((change) => (
        <ChangeCard key={change.subtask.id} change={change} isOpen={changes.length <= DIFFS_OPEN} />
      ))}
    </Paged>
  );
}

function OldFailures({ coding: { old_failures } }: { coding: CodingPage }): JSX.Element {
  return (
    <ul class="card rows name" aria-label={words.oldFailure}>
      {old_failures.map(({ command, names }) => (
        <li key={command}>
          <Mark state="partial" word={words.oldFailure} /> <code>{command}</code>
          <p class="quiet">
            {names.slice(0, FAILURES_NAMED).join('; ')}
            {names.length > FAILURES_NAMED && ` … +${names.length - FAILURES_NAMED}`}
          </p>
        </li>
      ))}
    </ul>
  );
}
