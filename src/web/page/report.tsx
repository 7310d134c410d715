import type { JSX } from 'preact';
import type { Summary } from '../../views/pages.js';
import type { RankingPage } from '../../views/ranking.js';
import { Action } from './action.js';
import { act, useRead } from './api.js';
import { FileView } from './file-view.js';
import { whole } from './format.js';
import { Loaded } from './frame.js';
import { linkOf, Markdown } from './markdown.js';
import { Mark } from './marks.js';
import { Paged, usePage, usePaging } from './paging.js';
import { linkTo } from './route.js';
import { words } from './words/report.js';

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
          <Mark state="partial" word={words.unfinished(unfinished)} />
        </p>
      )}
      <Loaded reading={useRead('ranking', { project: name })}>{(ranking) => <Ranked ranking={ranking} />}</Loaded>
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

function Ranked({ ranking: { items, total, tables, withProse } }: { ranking: RankingPage }): JSX.Element {
  const { shown, from, paging } = usePaging(items);
  const more = (count: number): JSX.Element | false => count > 0 && <span class="quiet"> +{whole(count)}</span>;
  if (total + tables.length + withProse.length === 0) return <p class="empty">{words.noData}</p>;
  return (
    <>
      {tables.map(({ name, text }) => (
        <article key={name} class="card file" aria-label={words.table(name)}>
          <header>
            <b>{name}</b>
          </header>
          <Markdown text={text} />
        </article>
      ))}
      {total > 0 && (
        <Paged paging={paging}>
          <table class="card ranking" aria-label={words.ranking}>
            <thead>
              <tr>
                <th class="figure">#</th>
                <th>{words.item}</th>
                <th class="figure">{words.score}</th>
                <th class="roomy" aria-label={words.share} />
                <th class="figure roomy">{words.count}</th>
                <th class="roomy">{words.foundBy}</th>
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
      {total > items.length && <p class="quiet">{words.best(items.length, total)}</p>}
      {withProse.length > 0 && (
        <p class="marks">
          <span class="quiet">{words.unranked}</span>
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
