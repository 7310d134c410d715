import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FilePage } from '../../views/file-page.js';
import { size } from './format.js';
import { Pager } from './frame.js';
import { Markdown } from './markdown.js';

const FRONT_MATTER = /^---\r?\n.*?\n---\r?\n/s;
const UNIT_BOUNDARY = /^<!-- (\/?)unit.*-->[ \t]*$/gm;

/** A page of a file, as Markdown or exactly as it is. */
export function FileView({ file, onPage }: { file: FilePage; onPage(page: number): void }): JSX.Element {
  const { name, bytes, page, pages, text } = file;
  const isMarkdown = /\.(md|markdown)$/i.test(name);
  const [isSource, setSource] = useState(!isMarkdown);
  const prose = (page === 0 && name.endsWith('_任务.md') ? text.replace(FRONT_MATTER, '') : text).replace(
    UNIT_BOUNDARY,
    (_, isEnd) => (isEnd ? '\n' : '\n***\n'),
  );
  return (
    <article class="card file" aria-label={name}>
      <header>
        <code class="cut">{name}</code>
        <span class="quiet">{size(bytes)}</span>
        <Pager page={page} pages={pages} onPage={onPage} />
        {isMarkdown && (
          <button type="button" aria-pressed={isSource} onClick={() => setSource(!isSource)}>
            Source
          </button>
        )}
      </header>
      {!text.trim() && <p class="quiet">It is empty so far.</p>}
      {isSource ? <pre>{text}</pre> : <Markdown text={prose} />}
    </article>
  );
}
