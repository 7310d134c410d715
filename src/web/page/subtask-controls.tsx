import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Row } from '../../views/needs.js';
import type { ActResult } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { Dialog } from './dialog.js';

type Steerable = Pick<Row, 'id' | 'name' | 'state'>;

const steering = new EventTarget();

/** For a planned subtask that has not ended. */
export function SubtaskControls({ subtask }: { subtask: Steerable }): JSX.Element {
  return (
    <>
      <button type="button" onClick={() => steering.dispatchEvent(new CustomEvent('open', { detail: subtask }))}>
        Steer…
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
  const send = async ({ text = '' }: Record<string, string>): Promise<ActResult> => {
    const outcome = await act('steer', { id: subtask.id, text });
    setSubtask(undefined);
    return outcome;
  };
  return (
    <Dialog title={`Steer ${subtask.name}`} onClose={() => setSubtask(undefined)}>
      <Action label="Send the note" isMain run={send}>
        <label class="wide">
          A note for its next turn. It holds for the rest of the subtask.
          <textarea name="text" rows={3} required />
        </label>
      </Action>
    </Dialog>
  );
}
