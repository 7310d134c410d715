import type { JSX } from 'preact';
import type { Row } from '../../views/needs.js';
import type { Summary } from '../../views/pages.js';
import { compact, dollars, duration, whole } from './format.js';
import { usePaging } from './frame.js';
import { linkTo } from './route.js';

/** What each subtask has spent, highest first. */
export function Tokens({ project: { spent, budget }, rows }: { project: Summary; rows: Row[] }): JSX.Element {
  const sorted = rows.toSorted((a, b) => b.spent.tokens - a.spent.tokens || b.spent.seconds - a.spent.seconds);
  const { shown, pager } = usePaging(sorted);
  const most = sorted[0]?.spent.tokens || 1;
  const overhead = rows.reduce((left, row) => left - row.spent.tokens, spent.tokens);
  const total = (title: string, amount: number, write: (amount: number) => string, cap?: number): JSX.Element => (
    <div class="card">
      <dt>{title}</dt>
      <dd>
        {write(amount)} {cap !== undefined && <span class="quiet">of {write(cap)}</span>}
      </dd>
    </div>
  );
  return (
    <>
      <dl class="totals">
        {total('Tokens', spent.tokens, compact, budget.tokens)}
        {total('Model calls', spent.calls, whole)}
        {spent.cost > 0 && total('Cost', spent.cost, dollars, budget.cost)}
        {total('Hops', spent.hops, whole, budget.hops)}
        {total('Time at work', spent.seconds, duration, budget.seconds)}
      </dl>
      <table class="card tokens">
        <thead>
          <tr>
            <th>Subtask</th>
            <th class="figure">Tokens</th>
            <th aria-label="Share of the most" />
            <th class="figure roomy">Calls</th>
            <th class="figure roomy">Time</th>
            {spent.cost > 0 && <th class="figure roomy">Cost</th>}
          </tr>
        </thead>
        <tbody>
          {shown.map(({ id, name, spent: own }) => (
            <tr key={id}>
              <td class="cut">
                <a href={linkTo({ subtask: id })}>{name}</a>
              </td>
              <td class="figure">{whole(own.tokens)}</td>
              <td>
                <i class="amount" style={{ width: `${(100 * own.tokens) / most}%` }} />
              </td>
              <td class="figure roomy">{whole(own.calls)}</td>
              <td class="figure roomy">{own.seconds > 0 && duration(own.seconds)}</td>
              {spent.cost > 0 && <td class="figure roomy">{dollars(own.cost)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
      {pager}
      {overhead > 0 && <p class="quiet">Planning and the report took {whole(overhead)} tokens more.</p>}
    </>
  );
}
