import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ShownCounts } from '../../../views/answer/answer-page.js';
import { whole } from '../format.js';
import { words } from '../words/answer.js';
import { useOnly } from './selection.js';

const FIRST_BARS = 10;

/** A bar for each value of a counted field. Choosing one narrows the table to it. */
export function Chart({ counts: { field, total, values } }: { counts: ShownCounts }): JSX.Element {
  const { only, toggle } = useOnly();
  const [isWhole, setWhole] = useState(false);
  const shown = values.filter(({ value }, index) => isWhole || index < FIRST_BARS || value === null);
  const most = Math.max(1, ...values.map(({ count }) => count));
  const rest = shown.reduce((left, { count }) => left - count, total);
  return (
    <figure class="card chart" aria-label={words.countsOf(field)}>
      <figcaption>
        <b>{field}</b> <span class="quiet">{words.records(total)}</span>
      </figcaption>
      {shown.map(({ value, count }) => (
        <button
          key={JSON.stringify(value)}
          type="button"
          class="plain"
          aria-pressed={only.some((one) => one[0] === field && one[1] === value)}
          onClick={() => toggle(field, value)}
        >
          <span class={value ? 'name' : 'quiet'}>{value === '' ? words.empty : (value ?? words.notStated)}</span>{' '}
          <span>{count > 0 && <i class="amount" style={{ width: `${(100 * count) / most}%` }} />}</span>
          <span class="figure">{whole(count)}</span>{' '}
          <span class="figure quiet">{((100 * count) / total).toFixed(1)}%</span>
        </button>
      ))}
      {rest > 0 && <p class="quiet">{words.otherValues(rest)}</p>}
      {(isWhole || shown.length < values.length) && (
        <p>
          <button type="button" onClick={() => setWhole(!isWhole)}>
            {isWhole ? words.fewer : words.more}
          </button>
        </p>
      )}
    </figure>
  );
}
