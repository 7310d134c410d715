import type { JSX } from 'preact';
import type { Row } from '../../views/needs.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { closeDialog, openDialog } from './dialog.js';
import { words } from './words/controls.js';

type Controlled = Pick<Row, 'id' | 'name' | 'state' | 'hop'>;

/** For a planned subtask that is not closed. */
export function SubtaskControls({ subtask }: { subtask: Controlled }): JSX.Element {
  const [label, titleOf] = subtask.state === 'done' ? [words.redo, words.redoTitle] : [words.steer, words.steerTitle];
  return (
    <>
      <button type="button" onClick={() => openDialog(titleOf(subtask.name), <Note subtask={subtask} />)}>
        {label}
      </button>
      {(subtask.state === 'running' || subtask.state === 'waiting') && (
        <Action label={words.stop} run={() => act('stop', { id: subtask.id })} />
      )}
    </>
  );
}

function Note({ subtask: { id, hop, state } }: { subtask: Controlled }): JSX.Element {
  const isRedo = state === 'done';
  const send = ({ text = '' }: Record<string, string>): Promise<ActResult> =>
    (isRedo ? act('redo', { id, hop, text }) : act('steer', { id, text })).then(closeDialog);
  return (
    <Action label={isRedo ? words.sendBack : words.sendNote} isMain run={send}>
      <label class="wide">
        {isRedo ? words.whatChanges : words.note}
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
        {words.givingUp}
      </p>
      <div class="actions">
        <Action label={words.yesGiveUp} isMain run={() => act('close', { id, hop, state }).then(closeDialog)} />
      </div>
    </>
  );
  return (
    <button type="button" onClick={() => openDialog(words.giveUpTitle(name), question)}>
      {words.giveUp}
    </button>
  );
}
