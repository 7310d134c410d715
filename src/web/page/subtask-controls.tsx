import type { JSX } from 'preact';
import type { Row } from '../../views/needs.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { closeDialog, openDialog } from './dialog.js';

type Controlled = Pick<Row, 'id' | 'name' | 'state' | 'hop'>;

/** For a planned subtask that is not closed. */
export function SubtaskControls({ subtask }: { subtask: Controlled }): JSX.Element {
  const verb = subtask.state === 'done' ? 'Redo' : 'Steer';
  return (
    <>
      <button type="button" onClick={() => openDialog(`${verb} ${subtask.name}`, <Note subtask={subtask} />)}>
        {verb}…
      </button>
      {(subtask.state === 'running' || subtask.state === 'waiting') && (
        <Action label="Stop" run={() => act('stop', { id: subtask.id })} />
      )}
    </>
  );
}

function Note({ subtask: { id, hop, state } }: { subtask: Controlled }): JSX.Element {
  const isRedo = state === 'done';
  const send = ({ text = '' }: Record<string, string>): Promise<ActResult> =>
    (isRedo ? act('redo', { id, hop, text }) : act('steer', { id, text })).then(closeDialog);
  return (
    <Action label={isRedo ? 'Send it back' : 'Send the note'} isMain run={send}>
      <label class="wide">
        {isRedo
          ? 'What should change? The earlier result stands until the new one is done.'
          : 'A note for its next turn. It holds for the rest of the subtask.'}
        <textarea name="text" rows={3} required />
      </label>
    </Action>
  );
}

/** It asks first. */
export function GiveUp({ subtask: { id, name, hop, state } }: { subtask: Controlled }): JSX.Element {
  const question = (
    <>
      {/* It, and not the yes, gets the first focus. */}
      <p tabIndex={-1} autofocus>
        Its data so far is kept, and the report will be incomplete. Reopen, on its page, takes this back.
      </p>
      <div class="actions">
        <Action label="Yes, give it up" isMain run={() => act('close', { id, hop, state }).then(closeDialog)} />
      </div>
    </>
  );
  return (
    <button type="button" onClick={() => openDialog(`Give up ${name}?`, question)}>
      Give it up…
    </button>
  );
}
