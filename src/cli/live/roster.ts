import { addSpent, NOTHING_SPENT } from '../../board/budget.js';
import { isFolded, isWithdrawn } from '../../board/families.js';
import { needsAttention } from '../../board/folded-views.js';
import { needsPerson } from '../../board/state.js';
import type { SubtaskView } from '../../board/view.js';

export type StateGroup = 'stuck' | 'running' | 'waiting' | 'done' | 'closed';

export interface RosterEntry {
  view: SubtaskView;
  /** When the view was read. */
  seenAt: number;
}

/** The subtasks, grouped by state. `update` takes the same time however many there are. */
export class Roster {
  readonly all = new Map<string, RosterEntry>();
  readonly groups: Record<StateGroup, Map<string, RosterEntry>> = {
    stuck: new Map(),
    running: new Map(),
    waiting: new Map(),
    done: new Map(),
    closed: new Map(),
  };
  private readonly heads = new Map<string, RosterEntry>();
  /** Only their spending counts. */
  private readonly withdrawn = new Map<string, SubtaskView>();
  readonly projects = new Set<string>();
  readonly spent = { ...NOTHING_SPENT };

  update(view: SubtaskView): void {
    const before = this.all.get(view.id)?.view ?? this.withdrawn.get(view.id);
    if (isWithdrawn(view)) this.withdrawn.set(view.id, view);
    const entry = { view, seenAt: performance.now() };
    if (before && groupOf(before) !== groupOf(view)) this.groups[groupOf(before)].delete(view.id);
    this.groups[groupOf(view)].set(view.id, entry);
    this.all.set(view.id, entry);
    if (view.members) this.heads.set(view.id, entry);
    if (isWithdrawn(view)) for (const held of [this.all, this.groups.closed]) held.delete(view.id);
    if (view.project) this.projects.add(view.project);
    addSpent(this.spent, before?.spent ?? NOTHING_SPENT, -1);
    addSpent(this.spent, view.spent);
  }

  /** All in plan order if they fit. Otherwise the heads of families at work, then by urgency, with some rows reserved for running subtasks. */
  pick(room: number): RosterEntry[] {
    if (this.all.size <= room) return [...this.all.values()];
    const { stuck, running, waiting, done, closed } = this.groups;
    const growing = [...this.heads.values()].filter(({ view }) => view.state === 'waiting' && view.total > 0);
    const picked = growing.slice(0, Math.floor(room / 3));
    const pinned = new Set(picked);
    for (const group of [stuck, running, waiting, closed, done]) {
      const limit = group === stuck ? Math.max(Math.floor(room / 3), room - running.size) : room;
      for (const entry of group.values()) {
        if (picked.length >= limit) break;
        if (!pinned.has(entry) && !this.isInFold(entry.view)) picked.push(entry);
      }
    }
    return picked;
  }

  /** Its head's row stands for it. */
  private isInFold(view: SubtaskView): boolean {
    return view.state !== 'running' && !needsAttention(view) && isFolded(this.heads.get(view.family ?? '')?.view);
  }
}

export function groupOf({ state }: SubtaskView): StateGroup {
  return needsPerson(state) ? 'stuck' : (state as StateGroup);
}
