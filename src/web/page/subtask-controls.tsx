import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Row } from '../../views/needs.js';
import type { Outcome } from '../protocol.js';
import { Action } from './action.js';
import { act } from './api.js';
import { Dialog } from './dialog.js';

type Line = Pick<Row, 'id' | 'name' | 'state'>;

const steering = new EventTarget();

/** For a planned line that has not ended. */
export function SubtaskControls({ progress }: { progress: Line }): JSX.Element {
  return (
    <>
      <button type="button" onClick={() => steering.dispatchEvent(new CustomEvent('open', { detail: progress }))}>
        Steer…
      </button>
      {(progress.state === 'running' || progress.state === 'waiting') && (
        <Action label="Stop" run={() => act('stop', { id: progress.id })} />
      )}
    </>
  );
}

/** It stands apart from its button, which leaves the page between two hops and would take a half-typed note with it. */
export function SteerDialog(): JSX.Element | null {
  const [progress, setLine] = useState<Line>();
  useEffect(() => steering.addEventListener('open', (event) => setLine((event as CustomEvent).detail)), []);
  if (!progress) return null;
  const send = async ({ text = '' }: Record<string, string>): Promise<Outcome> => {
    const outcome = await act('steer', { id: progress.id, text });
    setLine(undefined);
    return outcome;
  };
  return (
    <Dialog title={`Steer ${progress.name}`} onClose={() => setLine(undefined)}>
      <Action label="Send the note" isMain run={send}>
        <label class="wide">
          A note for its next turn. It holds for the rest of the subtask.
          <textarea name="text" rows={3} required />
        </label>
      </Action>
    </Dialog>
  );
}
