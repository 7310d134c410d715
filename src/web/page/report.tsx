import type { JSX } from 'preact';
import type { Summary } from '../../views/pages.js';
import { Action } from './action.js';
import { act, useRead } from './api.js';
import { FileView } from './file-view.js';
import { Loaded } from './frame.js';
import { usePage } from './paging.js';
import { words } from './words/report.js';

/** The written report is a file, and changes only when it is written again. */
export function Report({ project: { name, phase, caveats } }: { project: Summary }): JSX.Element {
  const { page, onPage } = usePage('filePage');
  const output = useRead('output', { project: name, page });
  return (
    <>
      <div class="spread">
        <h2>{words.written}</h2>
        <Action
          label={output.data?.file ? words.writeAgain : words.writeNow}
          run={() => act('aggregate', { project: name })}
        />
      </div>
      {output.data?.file && (caveats.isOutdated || phase === 'running') && <p class="quiet">{words.mayBeBehind}</p>}
      <Loaded reading={output}>
        {({ file, content, isWorkbook }) =>
          content ? (
            <FileView file={content} onPage={onPage} />
          ) : (
            <p class="quiet">{file ? (isWorkbook ? words.writtenTo : words.changedSince)(file) : words.none}</p>
          )
        }
      </Loaded>
    </>
  );
}
