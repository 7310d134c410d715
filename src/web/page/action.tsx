import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ActResult } from '../protocol.js';
import { useDraft } from './draft.js';

/** A longer notice stays for longer. */
const NOTICE_MS = { least: 6000, aCharacter: 60 };
const notices = new EventTarget();
const announce = (text: string): void => void notices.dispatchEvent(new CustomEvent('notice', { detail: text }));

interface ActionProps {
  label: string;
  isMain?: boolean;
  run(values: Record<string, string>): Promise<ActResult>;
  /** Names the question that its fields answer, so that what is typed outlasts this component. */
  draft?: string;
  /** Its fields. Without any, it is a plain button. */
  children?: ComponentChildren;
}

/** One thing that a person can do. A refusal is shown beside it, and what they typed stays. */
export function Action({ label, isMain, run, draft, children }: ActionProps): JSX.Element {
  const [{ isBusy, error }, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const element = useRef<HTMLFormElement>(null);
  useDraft(element, draft);
  const submit = async (form: HTMLFormElement): Promise<void> => {
    setState({ isBusy: true });
    try {
      const { message } = await run(Object.fromEntries(new FormData(form)) as Record<string, string>);
      announce(message);
      setState({});
    } catch (refusal) {
      const { message } = refusal as Error;
      // The board may have changed meanwhile, and taken this form off the page.
      if (form.isConnected) setState({ error: message });
      else announce(message);
    }
  };
  return (
    <form
      ref={element}
      class={children ? 'action with-fields' : 'action'}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) void submit(event.currentTarget);
      }}
    >
      {children}
      <button type="submit" class={isMain ? 'main' : undefined} aria-disabled={isBusy} onClick={ignoreRepeat}>
        {label}
      </button>
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
    </form>
  );
}

/** By the second click of a double-click, another card's button may be under the pointer. */
function ignoreRepeat(click: MouseEvent): void {
  if (click.detail > 1) click.preventDefault();
}

/** What the latest action did. The action itself has often left the page by then. */
export function Notice(): JSX.Element {
  const [notice, setNotice] = useState<{ text: string }>();
  useEffect(
    () => notices.addEventListener('notice', (event) => setNotice({ text: (event as CustomEvent).detail })),
    [],
  );
  useEffect(() => {
    const timer = setTimeout(
      () => setNotice(undefined),
      Math.max(NOTICE_MS.least, NOTICE_MS.aCharacter * (notice?.text.length ?? 0)),
    );
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <p class="notice" role="status">
      {notice?.text}
    </p>
  );
}
