import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DiffPage } from '../../../operations/tasks/diff-pages.js';
import { useRead } from '../api.js';
import { whole } from '../format.js';
import { Loaded } from '../frame.js';
import { Paged } from '../paging.js';
import { words } from '../words/code.js';

/** The first files are open while they are this few and this short. The others are read when they are opened. */
const OPEN_AT_FIRST = { files: 8, lines: 600 };
const SIGNS = { added: '+', removed: '−', same: '', note: '' };

/** What it holds is neither read nor drawn while it is closed. */
export function Folded(props: {
  title: ComponentChildren;
  isOpen?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const [isOpen, setOpen] = useState(props.isOpen);
  return (
    <details class="folded" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{props.title}</summary>
      {isOpen && props.children}
    </details>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="line-counts">
      <span class="added">+{whole(added)}</span> <span class="removed">−{whole(removed)}</span>
    </span>
  );
}

/** `id` is a subtask's, or a project's name for its merged branch. It is read again when `version` changes. */
export function Diff({ id, version }: { id: string; version: string }): JSX.Element {
  const [page, onPage] = useState(0);
  return (
    <Loaded reading={useRead('diff', { id, page }, version)}>
      {({ key, files, pages, is_committed }) => {
        let lines = 0;
        return (
          <div class="stack diff">
            {!is_committed && <p class="quiet">{words.uncommitted}</p>}
            {files.length === 0 && <p class="quiet">{words.noChange}</p>}
            <Paged paging={{ page: Math.min(page, pages - 1), pages, onPage }}>
              {files.map((file, place) => {
                lines += file.added + file.removed;
                const isOpen = place < OPEN_AT_FIRST.files && lines <= OPEN_AT_FIRST.lines;
                return (
                  <Folded key={file.path} title={<FileTitle file={file} />} isOpen={isOpen}>
                    <Patch diff={key} file={file.index} />
                  </Folded>
                );
              })}
            </Paged>
          </div>
        );
      }}
    </Loaded>
  );
}

function FileTitle({ file }: { file: DiffPage['files'][number] }): JSX.Element {
  return (
    <>
      <code>{file.moved_from ? `${file.moved_from} → ${file.path}` : file.path}</code>{' '}
      {file.is_binary ? <span class="quiet">{words.binary}</span> : <LineCounts {...file} />}
    </>
  );
}

function Patch({ diff, file }: { diff: string; file: number }): JSX.Element {
  const [page, onPage] = useState(0);
  return (
    <Loaded reading={useRead('patch', { key: diff, file, page }, diff)}>
      {({ lines, pages, isCut }) => (
        <Paged paging={{ page: Math.min(page, pages - 1), pages, onPage }}>
          <table class="patch">
            <tbody>
              {lines.map(({ kind, number, text }, index) => (
                <tr key={index} class={kind}>
                  <td>{number}</td>
                  <td>{SIGNS[kind]}</td>
                  <td>{text}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {isCut && <p class="quiet">{words.isCut}</p>}
        </Paged>
      )}
    </Loaded>
  );
}
