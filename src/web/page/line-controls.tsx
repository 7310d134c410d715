import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Row } from '../../operations/browse/needs.js';
import { Action } from './action.js';
import { act } from './api.js';
import { Dialog } from './dialog.js';

/** For a planned line that runs, or is about to. */
export function LineControls({ line: { id, name } }: { line: Pick<Row, 'id' | 'name'> }): JSX.Element {
  return (
    <>
      <Steer line={{ id, name }} />
      <Action label="Stop" run={() => act('stop', { id })} />
    </>
  );
}

export function Steer({ line: { id, name } }: { line: Pick<Row, 'id' | 'name'> }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const send = async ({ text = '' }: Record<string, string>): ReturnType<typeof act> => {
    const outcome = await act('steer', { id, text });
    setOpen(false);
    return outcome;
  };
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Steer…
      </button>
      {isOpen && (
        <Dialog title={`Steer ${name}`} onClose={() => setOpen(false)}>
          <Action label="Send the note" isMain run={send}>
            <label class="wide">
              A note for its next turn. It holds for the rest of the subtask.
              <textarea name="text" rows={3} required />
            </label>
          </Action>
        </Dialog>
      )}
    </>
  );
}
