import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { size } from '../format.js';
import { words } from '../words/job.js';
import { addFiles, changeDraft, type JobDraft } from './draft.js';

/** A drop counts anywhere on the page, as the browser would leave the page to show a file that missed. */
export function DropArea(): JSX.Element {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover');
      if (event.type === 'drop') void addFiles(filesIn(event.dataTransfer));
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag, listening);
    return () => listening.abort();
  }, []);
  const onChosen = (input: HTMLInputElement): void => {
    void addFiles(Array.from(input.files ?? [], (file) => ({ file })));
    input.value = '';
  };
  return (
    <div class={isOver ? 'drop over' : 'drop'}>
      <div>
        {words.drop}{' '}
        <label class="button">
          {words.choose}
          <input class="unseen" type="file" multiple onChange={({ currentTarget }) => onChosen(currentTarget)} />
        </label>
      </div>
      <p class="quiet">{words.limits}</p>
    </div>
  );
}

function filesIn({ items }: DataTransfer): { file: File; isFolder?: boolean }[] {
  return Array.from(items).flatMap((item) => {
    const file = item.getAsFile();
    return file ? { file, isFolder: item.webkitGetAsEntry()?.isDirectory } : [];
  });
}

export function SourceList({ draft: { picked, dropped } }: { draft: JobDraft }): JSX.Element {
  return (
    <ul class="card rows" aria-label={words.sources} aria-live="polite">
      {dropped.map((file, index) => (
        <Source
          key={file.upload ?? index}
          name={file.name}
          remove={() => changeDraft({ dropped: dropped.toSpliced(index, 1) })}
        >
          <span class={file.problem ? 'error' : 'quiet'}>
            {file.problem ?? (file.upload ? size(file.bytes) : words.copying)}
          </span>
        </Source>
      ))}
      {picked.map((path, index) => (
        <Source key={path} name={path} remove={() => changeDraft({ picked: picked.toSpliced(index, 1) })} />
      ))}
    </ul>
  );
}

function Source({
  name,
  remove,
  children,
}: {
  name: string;
  remove(): void;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <li class="spread">
      <p class="name">
        {name} {children}
      </p>
      <button type="button" aria-label={words.removeOne(name)} onClick={remove}>
        {words.remove}
      </button>
    </li>
  );
}
