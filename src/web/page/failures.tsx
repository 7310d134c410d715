import type { JSX } from 'preact';
import type { ListedFailure } from '../../views/history.js';
import type { SubtaskPage } from '../../views/subtask-page.js';
import { clock, moment, whole } from './format.js';
import { Mark } from './marks.js';

export function Failures({ failures }: { failures: ListedFailure[] }): JSX.Element {
  if (failures.length === 0) return <p class="empty">Nothing has failed.</p>;
  return (
    <ol class="card rows">
      {failures.toReversed().map(({ at, hop, step, source, message }) => (
        <li key={`${at} ${step} ${source}`} class="failure">
          <div class="spread">
            <Mark state="blocked" word={[`Hop ${hop}`, source, step && `step ${step}`].filter(Boolean).join(', ')} />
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
  if (count === 0) return <p class="empty">There are no gaps.</p>;
  return (
    <ul class="card rows" aria-label="Gaps">
      {gaps.map(({ source, name, reason }) => (
        <li key={`${source} ${reason}`} class="failure" title={source}>
          <Mark state={reason ? 'blocked' : 'closed'} word={name} />
          <p class="message">{reason ?? 'You chose to go on without it.'}</p>
        </li>
      ))}
      {count > gaps.length && (
        <li class="quiet">And {whole(count - gaps.length)} more, which the written report names.</li>
      )}
    </ul>
  );
}
