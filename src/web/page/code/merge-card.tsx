import type { JSX } from 'preact';
import type { CodingPage } from '../../../views/coding-page.js';
import type { Summary } from '../../../views/pages.js';
import type { ActResult } from '../../protocol.js';
import { Action } from '../action.js';
import { act } from '../api.js';
import { closeDialog, openDialog } from '../dialog.js';
import { listed } from '../format.js';
import { Facts } from '../frame.js';
import { Mark } from '../marks.js';
import { words } from '../words/code.js';
import { Diff, Folded, LineCounts } from './diff.js';

type Merged = CodingPage['merged'];

/** Where the project's merge stands, and what moves it on. */
export function MergeCard({ project, coding }: { project: Summary; coding: CodingPage }): JSX.Element {
  const { name, repo, phase } = project;
  const { merged, changes } = coding;
  const standing = repo?.isMerging ? 'merging' : merged.state;
  const state = standing === 'merging' ? 'running' : standing;
  const open = changes.filter(({ subtask }) => subtask.state !== 'done' && subtask.state !== 'closed').length;
  const isIdle = !repo?.isMerging && phase !== 'running';
  return (
    <article class={`card need ${state}`} aria-label={words.merge}>
      <header>
        <Mark state={state} word={words.standings[standing]} />
        <Facts>
          <code>{merged.branch}</code>
          {standing === 'done' && merged.total && words.files(merged.total.files)}
          {standing === 'done' && merged.total && <LineCounts {...merged.total} />}
        </Facts>
      </header>
      {standing === 'merging' && <p>{words.mayTakeMinutes}</p>}
      {standing === 'waiting' && <p>{words.explained}</p>}
      {standing !== 'done' && merged.passed.length > 0 && <p class="quiet">{words.passed(listed(merged.passed))}</p>}
      {standing === 'waiting' && open > 0 && <p class="quiet">{words.open(open)}</p>}
      {isIdle && standing !== 'done' && merged.unfinished && (
        <>
          <p>{words.unfinished}</p>
          <pre class="printed">{merged.unfinished}</pre>
        </>
      )}
      {standing === 'need_user' && <Stop merged={merged} />}
      {merged.waived.map((command) => (
        <p key={command}>
          <Mark state="need_user" word={words.waived} /> <code>{command}</code>
        </p>
      ))}
      {standing === 'done' && <Take project={name} merged={merged} />}
      {isIdle && standing !== 'done' && changes.some(({ outcome }) => outcome === 'changed') && (
        <Moves project={name} merged={merged} />
      )}
    </article>
  );
}

function Stop({ merged: { stop, worktree } }: { merged: Merged }): JSX.Element {
  const { files, command, problem, output, subtask, branch = '' } = stop ?? {};
  return (
    <>
      <p>{files ? words.conflict(subtask ?? branch) : words.failed(subtask)}</p>
      <pre class="printed">
        {files ? files.join('\n') : [`$ ${command}`, output, problem].filter(Boolean).join('\n')}
      </pre>
      <p>{words.mendIn}</p>
      <pre class="command">{worktree}</pre>
    </>
  );
}

function Moves({ project, merged: { state, stop, mayMend } }: { project: string; merged: Merged }): JSX.Element {
  const merge = (flag?: 'waive' | 'mend'): Promise<ActResult> => act('merge', { project, flag });
  const isStopped = state === 'need_user';
  const question = (
    <>
      {/* It, and not the yes, gets the first focus. */}
      <p tabIndex={-1} autofocus>
        <code>{stop?.command}</code> {words.waiveText}
      </p>
      <div class="actions">
        <Action label={words.waiveYes} isMain run={() => merge('waive').then(closeDialog)} />
      </div>
    </>
  );
  return (
    <div class="actions">
      <Action label={isStopped ? words.again : words.merge} isMain run={() => merge()} />
      {isStopped && mayMend && <Action label={words.mend} run={() => merge('mend')} />}
      {isStopped && stop?.why === 'check' && (
        <button type="button" onClick={() => openDialog(words.waiveTitle, question)}>
          {words.waive}
        </button>
      )}
    </div>
  );
}

function Take({ project, merged: { to_take = '' } }: { project: string; merged: Merged }): JSX.Element {
  const copy = (): Promise<ActResult> => navigator.clipboard.writeText(to_take).then(() => ({ message: words.copied }));
  return (
    <>
      <p>{words.take}</p>
      <pre class="command">{to_take}</pre>
      <Action label={words.copy} run={copy} />
      <Folded title={words.mergedDiff}>
        <Diff id={project} version="done" />
      </Folded>
    </>
  );
}
