import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FilePage } from '../../views/file-page.js';
import { size } from './format.js';
import { Markdown } from './markdown.js';
import { Paged } from './paging.js';
import { words } from './words/files.js';

const FRONT_MATTER = /^---\r?\n.*?\n---\r?\n/s;

interface FileCardProps {
  file: Pick<FilePage, 'name' | 'bytes' | 'page' | 'pages'>;
  onPage(page: number): void;
  /** For a file that can be shown in two ways. */
  source?: { isShown: boolean; show(isShown: boolean): void };
  children: ComponentChildren;
}

export function FileCard({ file: { name, bytes, page, pages }, onPage, source, children }: FileCardProps): JSX.Element {
  return (
    <article class="card file" aria-label={name}>
      <header>
        <code>{name}</code>
        <span class="quiet">{size(bytes)}</span>
        {source && (
          <button type="button" aria-pressed={source.isShown} onClick={() => source.show(!source.isShown)}>
            {words.source}
          </button>
        )}
      </header>
      <Paged paging={{ page, pages, onPage }}>{children}</Paged>
    </article>
  );
}

/** A page of a file, as Markdown or exactly as it is. */
export function FileView({ file, onPage }: { file: FilePage; onPage(page: number): void }): JSX.Element {
  const { name, page, head, text } = file;
  const isMarkdown = /\.(md|markdown)$/i.test(name);
  const [isShown, show] = useState(!isMarkdown);
  const prose = page === 0 && name.endsWith('_任务.md') ? text.replace(FRONT_MATTER, '') : head + text;
  return (
    <FileCard file={file} onPage={onPage} source={isMarkdown ? { isShown, show } : undefined}>
      {!text.trim() && <p class="quiet">{words.empty}</p>}
      {isShown ? <pre>{isMarkdown ? text : head + text}</pre> : <Markdown text={prose} />}
    </FileCard>
  );
}
