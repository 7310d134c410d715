import type { JSX } from 'preact';
import type { AnswerPage } from '../../../views/answer/answer-page.js';
import { listed, whole } from '../format.js';
import { Paged, ROWS_A_PAGE, usePage } from '../paging.js';
import { words } from '../words/answer.js';
import { ReferenceButton } from './references.js';

const more = (count: number): JSX.Element | false => count > 0 && <span class="quiet"> +{whole(count)}</span>;

/** The ranking, with a bar for each score. */
export function Items({ project, page: { items, itemCount } }: { project: string; page: AnswerPage }): JSX.Element {
  const { page: wanted, onPage } = usePage('itemPage');
  const pages = Math.ceil(items.length / ROWS_A_PAGE);
  const page = Math.min(wanted, pages - 1);
  const from = page * ROWS_A_PAGE;
  return (
    <>
      <Paged paging={{ page, pages, onPage }}>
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
            {items.slice(from, from + ROWS_A_PAGE).map((item, index) => (
              <tr key={item.name}>
                <td class="figure quiet">{from + index + 1}</td>
                <td>
                  <b>{item.name}</b>
                  <p>
                    {item.notes.join('; ')}
                    {more(item.more.notes)}
                  </p>
                  <p class="facts">
                    {item.references.map((reference) => (
                      <span key={reference.number}>
                        <ReferenceButton project={project} reference={reference} item={item.name}>
                          {`[${reference.number}] ${reference.name}`}
                        </ReferenceButton>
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
                  {listed(item.sources)}
                  {more(item.more.sources)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Paged>
      {itemCount > items.length && <p class="quiet">{words.best(items.length, itemCount)}</p>}
    </>
  );
}
