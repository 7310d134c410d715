import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ActResult } from '../protocol.js';
import { words } from './words/frame.js';

interface DialogProps {
  title: string;
  children: ComponentChildren;
  /** The word on the button that closes it. */
  dismiss: string;
}

const dialogs = new EventTarget();
const show = (detail?: DialogProps): unknown => dialogs.dispatchEvent(new CustomEvent('show', { detail }));

export function openDialog(title: string, children: ComponentChildren, dismiss = words.cancel): void {
  show({ title, children, dismiss });
}

/** For the end of a dialog's action. After a refusal it stays open, to show why. */
export function closeDialog(outcome: ActResult): ActResult {
  show();
  return outcome;
}

/** The open dialog. It is rendered apart from its button, which may leave the page whenever the board changes. */
export function OpenDialog(): JSX.Element | null {
  const [props, setProps] = useState<DialogProps>();
  useEffect(() => dialogs.addEventListener('show', (event) => setProps((event as CustomEvent).detail)), []);
  return props ? <Dialog {...props} /> : null;
}

function Dialog({ title, children, dismiss }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Removing a dialog without closing it does not restore the keyboard focus.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-label={title} onClose={({ currentTarget }) => currentTarget.isConnected && show()}>
      <h2>{title}</h2>
      {children}
      <button type="button" class="dismiss" onClick={() => element.current?.close()}>
        {dismiss}
      </button>
    </dialog>
  );
}
