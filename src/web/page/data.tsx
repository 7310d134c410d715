import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DataPage } from '../../views/data-page.js';
import { useRead } from './api.js';
import { FileCard } from './file-view.js';
import { Loaded } from './frame.js';
import { linkOf, Markdown } from './markdown.js';
import { usePage } from './paging.js';
import { words } from './words/files.js';

/** A subtask's data as the report reads it or, on request, its file as it is. */
export function Data({ id, stamp }: { id: string; stamp: string }): JSX.Element {
  const [isShown, setShown] = useState(false);
  const { page, onPage } = usePage('filePage');
  const show = (isSource: boolean): void => {
    setShown(isSource);
    onPage(0);
  };
  // Only the one that is shown follows the file.
  const data = useRead('data', { id, page: isShown ? 0 : page }, isShown ? '' : stamp);
  const source = useRead('file', { id, kind: 'data', page: isShown ? page : 0 }, isShown ? stamp : '');
  return (
    <Loaded reading={data}>
      {(units) => {
        const file = isShown ? source.data : undefined;
        return (
          <FileCard file={file ?? units} onPage={onPage} source={{ isShown, show }}>
            {file ? <pre>{file.text}</pre> : <Units data={units} />}
          </FileCard>
        );
      }}
    </Loaded>
  );
}

function Units({ data: { units, leftOut } }: { data: DataPage }): JSX.Element {
  return (
    <>
      {leftOut > 0 && <p class="quiet">{words.leftOut(leftOut)}</p>}
      {units.length + leftOut === 0 && <p class="quiet">{words.empty}</p>}
      {units.map(({ source, name, text }, index) => (
        <section key={index} class="unit" aria-label={name}>
          {source && (
            <p class="facts" title={source}>
              {linkOf(source, [name])}
            </p>
          )}
          <Markdown text={text} />
        </section>
      ))}
    </>
  );
}
