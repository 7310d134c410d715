import type { State } from './state.js';
import type { SubtaskView } from './view.js';

// How families are shown. The web page uses this too, so it imports no code.

/** A family with more members is shown as its head, and the members that need attention. */
export const MOST_UNFOLDED = 12;

type MemberStates = Partial<Record<State, number>>;

/** It is no part of the work any more. Only its spending counts. */
export const isWithdrawn = ({ left_out }: Pick<SubtaskView, 'left_out'>): boolean => left_out === 'withdrawn';

const sizeOfFamily = (states: MemberStates = {}): number => Object.values(states).reduce((a, b) => a + b, 0);

export const isFolded = (head?: Pick<SubtaskView, 'member_states'>): boolean =>
  sizeOfFamily(head?.member_states) > MOST_UNFOLDED;

/** A head runs nothing itself, but it is not idle while a member runs. */
export function shownState({ state, member_states }: Pick<SubtaskView, 'state' | 'member_states'>): State {
  return state === 'waiting' && member_states?.running ? 'running' : state;
}

/** Counts each family's members as their views arrive, in the same time however many there are. */
export class MemberCounts {
  private readonly heads = new Map<string, SubtaskView>();
  private readonly counts = new Map<string, MemberStates>();
  private readonly counted = new Map<string, State | undefined>();

  /** Gives the view of the member's head, if this has changed it. */
  add(view: SubtaskView): SubtaskView | undefined {
    if (view.members) this.heads.set(view.id, view);
    if (view.family === undefined) return undefined;
    const [before, now] = [this.counted.get(view.id), isWithdrawn(view) ? undefined : view.state];
    if (before === now) return undefined;
    const states = { ...this.counts.get(view.family) };
    if (before) states[before] = (states[before] ?? 0) - 1;
    if (before && states[before] === 0) delete states[before];
    if (now) states[now] = (states[now] ?? 0) + 1;
    this.counted.set(view.id, now);
    this.counts.set(view.family, states);
    const head = this.heads.get(view.family);
    return head && this.shown(head);
  }

  /** A head's progress is its members'. While it asks, its total has those that it asks about too. */
  shown(view: SubtaskView): SubtaskView {
    if (!view.members) return view;
    const states = this.counts.get(view.id) ?? {};
    const total = Math.max(sizeOfFamily(states), view.cause === 'growth' ? view.total : 0);
    return { ...view, member_states: states, completed: states.done ?? 0, total };
  }
}

export function withMemberCounts(views: SubtaskView[]): SubtaskView[] {
  const counts = new MemberCounts();
  for (const view of views) if (view.family !== undefined) counts.add(view);
  return views.map((view) => counts.shown(view));
}

/** The subtasks whose work goes into another's. The members of a family do if their head does. */
export function neededIn(views: SubtaskView[]): Set<string> {
  const needed = new Set<string>();
  for (const { depends_on, members } of views) {
    const own = new Set(members);
    for (const id of depends_on) if (!own.has(id)) needed.add(id);
  }
  for (const { id, family, is_check } of views) if (is_check || needed.has(family ?? '')) needed.add(id);
  return needed;
}
