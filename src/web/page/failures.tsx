import type { JSX } from 'preact';
import type { ListedFailure } from '../../views/history.js';
import type { SubtaskPage } from '../../views/subtask-page.js';
import { clock, moment } from './format.js';
import { Mark } from './marks.js';
import { words } from './words/subtask.js';

export function Failures({ failures }: { failures: ListedFailure[] }): JSX.Element {
  if (failures.length === 0) return <p class="empty">{words.noFailures}</p>;
  return (
    <ol class="card rows">
      {failures.toReversed().map(({ at, hop, step, source, message }) => (
        <li key={`${at} ${step} ${source}`} class="failure">
          <div class="spread">
            <Mark state="blocked" word={words.failedAt(hop, source, step)} />
            <time class="quiet" title={moment(at)}>
              {clock(at)}
            </time>
          </div>
          <p class="message">{message}</p>
        </li>
      ))}
    </ol>
  );
}

/** The inputs that have no result. */
export function Gaps({ gaps, count }: { gaps: SubtaskPage['gaps']; count: number }): JSX.Element {
  if (count === 0) return <p class="empty">{words.noGaps}</p>;
  return (
    <ul class="card rows" aria-label={words.gaps}>
      {gaps.map(({ source, name, reason }) => (
        <li key={`${source} ${reason}`} class="failure" title={source}>
          <Mark state={reason ? 'blocked' : 'closed'} word={name} />
          <p class="message">{reason ?? words.wasSkipped}</p>
        </li>
      ))}
      {count > gaps.length && <li class="quiet">{words.moreGaps(count - gaps.length)}</li>}
    </ul>
  );
}
