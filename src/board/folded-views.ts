import { isWithdrawn, MOST_UNFOLDED } from './families.js';
import { needsPerson } from './state.js';
import type { SubtaskView } from './view.js';

const MOST_ATTENDED = 20;

export function needsAttention({ state, failures }: SubtaskView): boolean {
  return needsPerson(state) || state === 'closed' || (state === 'waiting' && failures > 0);
}

/** What a person is shown: each head and then its members, of which a large family has only those that run or are stuck. */
export function foldedViews(views: SubtaskView[]): SubtaskView[] {
  const families = new Map(views.filter(({ members }) => members).map(({ id }) => [id, [] as SubtaskView[]]));
  const others = views.filter((view) => !isWithdrawn(view) && !families.get(view.family ?? '')?.push(view));
  return others.flatMap((view) => {
    const members = families.get(view.id) ?? [];
    if (members.length <= MOST_UNFOLDED) return [view, ...members];
    const running = members.filter(({ state }) => state === 'running');
    return [view, ...members.filter(needsAttention).slice(0, MOST_ATTENDED), ...running.slice(0, MOST_UNFOLDED)];
  });
}
