import type { JSX } from 'preact';
import type { Summary } from '../../views/pages.js';
import type { RankingPage } from '../../views/ranking.js';
import { Action } from './action.js';
import { act, useRead } from './api.js';
import { FileView } from './file-view.js';
import { counted, whole } from './format.js';
import { Loaded } from './frame.js';
import { linkOf, Markdown } from './markdown.js';
import { Mark } from './marks.js';
import { Paged, usePage, usePaging } from './paging.js';
import { linkTo } from './route.js';

const PROSE_LINKS = 20;

/** The ranking follows the data. The written report is a file, and changes only when it is written again. */
export function Report({ project: { name, states, phase, caveats } }: { project: Summary }): JSX.Element {
  const { page, onPage } = usePage('filePage');
  const output = useRead('output', { project: name, page });
  // Those that were closed are among the caveats.
  const unfinished = Object.values(states).reduce(
    (sum, count) => sum + count,
    -(states.done ?? 0) - (states.closed ?? 0),
  );
  return (
    <>
      {unfinished > 0 && (
        <p>
          <Mark state="partial" word={`Incomplete: ${counted(unfinished, 'subtask')} not done.`} />
        </p>
      )}
      <Loaded reading={useRead('ranking', { project: name })}>{(ranking) => <Ranked ranking={ranking} />}</Loaded>
      <div class="spread">
        <h2>The written report</h2>
        <Action
          label={output.data?.file ? 'Write it again' : 'Write it now'}
          run={() => act('aggregate', { project: name })}
        />
      </div>
      {output.data?.file && (caveats.isOutdated || phase === 'running') && (
        <p class="quiet">It may lack the latest data.</p>
      )}
      <Loaded reading={output}>
        {({ file, content, isWorkbook }) =>
          content ? (
            <FileView file={content} onPage={onPage} />
          ) : (
            <p class="quiet">
              {file
                ? `It was written to ${file}${isWorkbook ? '' : ', and has been changed or moved since'}.`
                : 'There is none yet.'}
            </p>
          )
        }
      </Loaded>
    </>
  );
}

function Ranked({ ranking: { items, total, tables, withProse } }: { ranking: RankingPage }): JSX.Element {
  const { shown, from, paging } = usePaging(items);
  const more = (count: number): JSX.Element | false => count > 0 && <span class="quiet"> +{whole(count)}</span>;
  if (total + tables.length + withProse.length === 0)
    return <p class="empty">There is no data yet. Items are ranked here as they come in.</p>;
  return (
    <>
      {tables.map(({ name, text }) => (
        <article key={name} class="card file" aria-label={`Table ${name}`}>
          <header>
            <b>{name}</b>
          </header>
          <Markdown text={text} />
        </article>
      ))}
      {total > 0 && (
        <Paged paging={paging}>
          <table class="card ranking" aria-label="Ranking">
            <thead>
              <tr>
                <th class="figure">#</th>
                <th>Item</th>
                <th class="figure">Score</th>
                <th class="roomy" aria-label="Share of the best score" />
                <th class="figure roomy">Count</th>
                <th class="roomy">Found by</th>
              </tr>
            </thead>
            <tbody>
              {shown.map((item, index) => (
                <tr key={item.name}>
                  <td class="figure quiet">{from + index + 1}</td>
                  <td>
                    <b>{item.name}</b>
                    <p>
                      {item.notes.join('; ')}
                      {more(item.more.notes)}
                    </p>
                    <p class="facts">
                      {item.references.map(({ number, source, name }) => (
                        <span key={number} title={source}>
                          [{number}] {linkOf(source, [name])}
                        </span>
                      ))}
                      {more(item.more.references)}
                    </p>
                  </td>
                  <td class="figure">{whole(item.score)}</td>
                  <td class="roomy">
                    <i class="amount" style={{ width: `${(100 * item.score) / (items[0]?.score || 1)}%` }} />
                  </td>
                  <td class="figure roomy">{whole(item.count)}</td>
                  <td class="roomy">
                    {item.sources.join(', ')}
                    {more(item.more.sources)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </Paged>
      )}
      {total > items.length && (
        <p class="quiet">
          These are the best {items.length} of {whole(total)} items. The written report has them all.
        </p>
      )}
      {withProse.length > 0 && (
        <p class="marks">
          <span class="quiet">Text that is not ranked:</span>
          {withProse.slice(0, PROSE_LINKS).map(({ id, name }) => (
            <a key={id} href={linkTo({ subtask: id, tab: 'data' })}>
              {name}
            </a>
          ))}
          {more(withProse.length - PROSE_LINKS)}
        </p>
      )}
    </>
  );
}
