import type { JSX } from 'preact';
import type { ChangeCard as Card } from '../../../views/coding-page.js';
import type { Row } from '../../../views/needs.js';
import type { ActResult } from '../../protocol.js';
import { Action } from '../action.js';
import { act } from '../api.js';
import { closeDialog, openDialog } from '../dialog.js';
import { Facts } from '../frame.js';
import { Markdown } from '../markdown.js';
import { Mark, SubtaskMark } from '../marks.js';
import { linkTo } from '../route.js';
import { words } from '../words/code.js';
import { Diff, Folded, LineCounts } from './diff.js';

/** What one subtask did to the repository, and what a reviewer can say to it. */
export function ChangeCard({ change, isOpen }: { change: Card; isOpen: boolean }): JSX.Element {
  const { subtask, outcome, total, checks, flags, stranded, summary, branch } = change;
  const { id, name, hop, state } = subtask;
  const hasFiles = Boolean(total?.files);
  return (
    <article class="card change" aria-label={words.changeOf(name)}>
      <header>
        <SubtaskMark subtask={subtask} />
        <h3>
          <a href={linkTo({ subtask: id })}>{name}</a>
        </h3>
        <Facts>
          {total && hasFiles && words.files(total.files)}
          {total && hasFiles && <LineCounts {...total} />}
          {words.outcomes[outcome]}
          {hasFiles && <code>{branch}</code>}
        </Facts>
      </header>
      {summary && <Markdown text={summary} />}
      <ul class="findings" aria-label={words.checks}>
        {checks.map(({ command, outcome }) => (
          <li key={command}>
            <Mark state={outcome === 'passed' ? 'done' : 'partial'} word={words.checkOutcomes[outcome]} />{' '}
            <code>{command}</code>
          </li>
        ))}
        {hasFiles && checks.length === 0 && <li class="quiet">{words.noChecks}</li>}
        {flags.map((flag) => (
          <li key={flag}>
            <Mark state="need_user" word={words.flag} /> {flag}
          </li>
        ))}
        {stranded.map((one) => (
          <li key={one}>
            <Mark state="need_user" word={words.stranded} /> {one}
          </li>
        ))}
      </ul>
      {outcome === 'unfinished' && subtask.problem && <p class="message">{subtask.problem}</p>}
      {hop > 0 && outcome !== 'unchanged' && (
        <Folded title={words.diff} isOpen={isOpen}>
          <Diff id={id} version={`${hop} ${state}`} />
        </Folded>
      )}
      {(outcome === 'flagged' || state === 'done') && (
        <div class="actions">
          {outcome === 'flagged' && (
            <Action label={words.accept} run={() => act('answer', { id, hop, state, text: 'yes' })} />
          )}
          <button type="button" onClick={() => openDialog(words.requestOf(name), <Request subtask={subtask} />)}>
            {words.requestChanges}
          </button>
        </div>
      )}
    </article>
  );
}

/** Flagged work is not done, so the request answers its question. */
function Request({ subtask: { id, hop, state } }: { subtask: Row }): JSX.Element {
  const send = ({ text = '' }: Record<string, string>): Promise<ActResult> =>
    act(state === 'done' ? 'redo' : 'answer', { id, hop, state, text }).then(closeDialog);
  return (
    <Action label={words.send} isMain run={send} draft={`request ${id} ${hop}`}>
      <label class="wide">
        {words.request}
        <textarea name="text" rows={3} required />
      </label>
    </Action>
  );
}
