import type { JSX } from 'preact';
import type { AnswerPage } from '../../../views/answer/answer-page.js';
import { Action } from '../action.js';
import { act } from '../api.js';
import { Mark } from '../marks.js';
import { words } from '../words/answer.js';

/** The inputs that have no result, and what is to be checked. The subtasks `withCards` have their Retry there. */
export function Gaps({ page, withCards }: { page: AnswerPage; withCards: string[] }): JSX.Element | null {
  const { gaps, gapCount, retriable, notices } = page;
  // A card names its subtask's only gap itself.
  const isOnCard = gapCount === 1 && retriable.some(({ id }) => withCards.includes(id));
  if (notices.length === 0 && (gapCount === 0 || isOnCard)) return null;
  const lines = [...gaps.map(({ place, reason }) => `${place}: ${reason}`), ...notices];
  return (
    <section class="card need need_user stack" aria-label={words.lacks}>
      <Mark state="need_user" word={gapCount > 0 ? words.gaps(gapCount) : words.toCheck} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul class="gaps" tabIndex={0}>
        {lines.map((line, index) => (
          <li key={index}>{line}</li>
        ))}
        {gapCount > gaps.length && <li class="quiet">{words.moreGaps(gapCount - gaps.length)}</li>}
      </ul>
      {retriable
        .filter(({ id }) => !withCards.includes(id))
        .map(({ name, ...seen }) => (
          <Action key={seen.id} label={words.retry(name)} run={() => act('retry', seen)} />
        ))}
    </section>
  );
}
