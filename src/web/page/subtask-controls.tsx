import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Row } from '../../views/needs.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { Dialog } from './dialog.js';

type Steerable = Pick<Row, 'id' | 'name' | 'state' | 'hop'>;

const steering = new EventTarget();

/** For a planned subtask that is not closed. */
export function SubtaskControls({ subtask }: { subtask: Steerable }): JSX.Element {
  return (
    <>
      <button type="button" onClick={() => steering.dispatchEvent(new CustomEvent('open', { detail: subtask }))}>
        {subtask.state === 'done' ? 'Redo…' : 'Steer…'}
      </button>
      {(subtask.state === 'running' || subtask.state === 'waiting') && (
        <Action label="Stop" run={() => act('stop', { id: subtask.id })} />
      )}
    </>
  );
}

/** Rendered apart from its button, which unmounts between two hops and would lose a half-typed note. */
export function SteerDialog(): JSX.Element | null {
  const [subtask, setSubtask] = useState<Steerable>();
  useEffect(() => steering.addEventListener('open', (event) => setSubtask((event as CustomEvent).detail)), []);
  if (!subtask) return null;
  const isRedo = subtask.state === 'done';
  const send = async ({ text = '' }: Record<string, string>): Promise<ActResult> => {
    const outcome = await (isRedo
      ? act('redo', { id: subtask.id, hop: subtask.hop, text })
      : act('steer', { id: subtask.id, text }));
    setSubtask(undefined);
    return outcome;
  };
  return (
    <Dialog title={`${isRedo ? 'Redo' : 'Steer'} ${subtask.name}`} onClose={() => setSubtask(undefined)}>
      <Action label={isRedo ? 'Send it back' : 'Send the note'} isMain run={send}>
        <label class="wide">
          {isRedo
            ? 'What should change? The earlier result stands until the new one is done.'
            : 'A note for its next turn. It holds for the rest of the subtask.'}
          <textarea name="text" rows={3} required />
        </label>
      </Action>
    </Dialog>
  );
}
