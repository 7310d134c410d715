import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useRead } from '../api.js';
import { Loaded } from '../frame.js';
import { words } from '../words/job.js';
import { changeDraft } from './draft.js';

/** The files and folders below the one where the server was started. */
export function FolderPicker({ root, picked }: { root: string; picked: string[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="card picker" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{words.pick(root)}</summary>
      {isOpen && <Folder picked={picked} />}
    </details>
  );
}

function Folder({ picked }: { picked: string[] }): JSX.Element {
  const [{ steps, find }, setPlace] = useState({ steps: [] as string[], find: '' });
  const trail = useRef<HTMLElement>(null);
  const reading = useRead('folder', { path: steps.join('/'), find }, '');
  const go = (to: string[]): void => {
    setPlace({ steps: to, find: '' });
    // The button that was pressed is about to leave the page.
    trail.current?.focus();
  };
  const toggle = (path: string): void =>
    changeDraft({ picked: picked.includes(path) ? picked.filter((one) => one !== path) : [...picked, path] });
  return (
    <div class="stack">
      <nav ref={trail} class="toolbar" aria-label={words.place} tabIndex={-1}>
        {[words.top, ...steps].map((name, depth) => (
          <button
            key={depth}
            type="button"
            aria-pressed={depth === steps.length}
            onClick={() => go(steps.slice(0, depth))}
          >
            {name}
          </button>
        ))}
        <input
          type="search"
          aria-label={words.find}
          placeholder={words.find}
          value={find}
          onInput={({ currentTarget }) => setPlace({ steps, find: currentTarget.value })}
          onKeyDown={keepFromSubmitting}
        />
      </nav>
      <Loaded reading={reading}>
        {({ entries, more }) => (
          <ul class="entries">
            {entries.map(({ name, isFolder }) => {
              const path = [...steps, name].join('/');
              return (
                <li key={path} class="spread">
                  <label>
                    <input
                      type="checkbox"
                      checked={picked.includes(path)}
                      onChange={() => toggle(path)}
                      onKeyDown={keepFromSubmitting}
                    />
                    {isFolder ? `${name}/` : name}
                  </label>
                  {isFolder && (
                    <button type="button" aria-label={words.openOne(name)} onClick={() => go([...steps, name])}>
                      {words.open}
                    </button>
                  )}
                </li>
              );
            })}
            {entries.length === 0 && <li class="quiet">{words.nothing}</li>}
            {more > 0 && <li class="quiet">{words.more(more)}</li>}
          </ul>
        )}
      </Loaded>
    </div>
  );
}

/** Enter in a field would plan the job, which costs a model call. */
function keepFromSubmitting(event: KeyboardEvent): void {
  if (event.key === 'Enter') event.preventDefault();
}
