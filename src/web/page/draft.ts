import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

const drafts = new Map<string, [string, FormDataEntryValue][]>();

/** What is typed into the form is there again when a form with the same key is next shown, as after a look at another page. */
export function useDraft(element: RefObject<HTMLFormElement | null>, key: string | undefined): void {
  useLayoutEffect(() => {
    const form = element.current;
    if (!form || key === undefined) return;
    for (const [name, value] of drafts.get(key) ?? []) Object.assign(form.elements.namedItem(name) ?? {}, { value });
    const save = (): unknown => drafts.set(key, [...new FormData(form)]);
    form.addEventListener('input', save);
    return () => form.removeEventListener('input', save);
  }, [key]);
}
