import type { JSX } from 'preact';
import { compact, describeCost, dollars, tokenCount } from '../../board/amounts.js';
import type { Row } from '../../views/needs.js';
import type { Summary } from '../../views/pages.js';
import { duration, whole } from './format.js';
import { Facts } from './frame.js';
import { language } from './language.js';
import { Paged, usePaging } from './paging.js';
import { linkTo } from './route.js';
import { words } from './words/tokens.js';

/** What each subtask has spent, highest first. */
export function Tokens({ project: { spent, budget }, rows }: { project: Summary; rows: Row[] }): JSX.Element {
  const sorted = rows.toSorted((a, b) => b.spent.tokens - a.spent.tokens || b.spent.seconds - a.spent.seconds);
  const { shown, paging } = usePaging(sorted);
  const most = sorted[0]?.spent.tokens || 1;
  const overhead = rows.reduce(
    (left, { spent: own }) => ({
      tokens: left.tokens - own.tokens,
      estimated_token_calls: left.estimated_token_calls - own.estimated_token_calls,
    }),
    { tokens: spent.tokens, estimated_token_calls: spent.estimated_token_calls },
  );
  const cost = describeCost(spent, language);
  const total = (title: string, amount: string, write: (cap: number) => string, cap?: number): JSX.Element => (
    <div class="card">
      <dt>{title}</dt>
      <dd>
        {amount} {cap !== undefined && <span class="quiet">{words.cap(write(cap))}</span>}
      </dd>
    </div>
  );
  return (
    <>
      <dl class="totals">
        {total(words.tokens, tokenCount(spent, 'compact'), compact, budget.tokens)}
        {total(words.modelCalls, whole(spent.calls), whole)}
        {cost && total(words.cost, cost, dollars, budget.cost)}
        {total(words.hops, whole(spent.hops), whole, budget.hops)}
        {total(words.timeAtWork, duration(spent.seconds), duration, budget.seconds)}
      </dl>
      <Paged paging={paging}>
        <table class="card tokens">
          <thead>
            <tr>
              <th>{words.subtask}</th>
              <th class="figure">{words.tokens}</th>
              <th class="roomy" aria-label={words.share} />
              <th class="figure roomy">{words.calls}</th>
              <th class="figure roomy">{words.time}</th>
              {cost && <th class="figure roomy">{words.cost}</th>}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ id, name, spent: own }) => (
              <tr key={id}>
                <td class="name">
                  <a href={linkTo({ subtask: id })}>{name}</a>
                  <div class="narrow">
                    <Facts>
                      {own.calls > 0 && words.callCount(own.calls)}
                      {own.seconds > 0 && duration(own.seconds)}
                      {describeCost(own, language)}
                    </Facts>
                  </div>
                </td>
                <td class="figure">{tokenCount(own)}</td>
                <td class="roomy">
                  <i class="amount" style={{ width: `${(100 * own.tokens) / most}%` }} />
                </td>
                <td class="figure roomy">{whole(own.calls)}</td>
                <td class="figure roomy">{own.seconds > 0 && duration(own.seconds)}</td>
                {cost && <td class="figure roomy">{describeCost(own, language)}</td>}
              </tr>
            ))}
          </tbody>
        </table>
      </Paged>
      {spent.estimated_token_calls > 0 && <p class="quiet">{words.estimated(spent.estimated_token_calls)}</p>}
      {overhead.tokens > 0 && <p class="quiet">{words.overhead(tokenCount(overhead))}</p>}
    </>
  );
}
