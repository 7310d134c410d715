import { addSpent, NOTHING_SPENT, type Spent } from '../board/budget.js';
import { isMet } from '../board/links.js';
import type { Progress } from '../board/progress.js';
import type { Planned } from '../board/subtask.js';

/** The part of a subtask's state that decides whether it is picked. */
export interface AgendaState {
  progress: Pick<Progress, 'state' | 'left_out' | 'wakeAt' | 'spent'>;
  /** It has an open hop, an unjudged return tag or a pending action, or waits for another project's resource. */
  isActive: boolean;
  isBroken: boolean;
}

type Plan = Pick<Planned, 'id' | 'depends_on' | 'resources' | 'labels'>;

interface Entry {
  plan: Plan;
  position: number;
  /** The subtasks that want the same resources and labels and could start, in plan order. */
  queue: Entry[];
  isWaiting: boolean;
  isQueued: boolean;
  /** How many of its dependencies are not done. */
  unmet: number;
  spent: Spent;
}

/** Picks the few subtasks that the next decision can affect, so that an event does not cost a pass over all of them. */
export class Agenda {
  private readonly entries = new Map<string, Entry>();
  private readonly queues = new Map<string, Entry[]>();
  /** By id, which may be that of a subtask that has yet to be added. */
  private readonly dependants = new Map<string, Set<Entry>>();
  private readonly watched = new Set<Entry>();
  private readonly done = new Set<string>();
  private readonly spent = { ...NOTHING_SPENT };

  /** In plan order. A subtask may be added at any time, and is not picked until it has been updated. */
  add(plan: Plan): void {
    const queue = listIn(this.queues, JSON.stringify([plan.resources, plan.labels]));
    const state = { isWaiting: false, isQueued: false, unmet: 0, spent: NOTHING_SPENT };
    this.entries.set(plan.id, { plan, position: this.entries.size, queue, ...state });
    this.relink(plan.id, plan.depends_on);
  }

  /** For the head of a family, when it has made or withdrawn members. */
  relink(id: string, awaited: string[]): void {
    const entry = this.entries.get(id) as Entry;
    for (const before of entry.plan.depends_on) this.dependants.get(before)?.delete(entry);
    entry.plan = { ...entry.plan, depends_on: awaited };
    const dependencies = [...new Set(awaited)];
    entry.unmet = dependencies.filter((one) => !this.done.has(one)).length;
    for (const one of dependencies) this.dependants.set(one, (this.dependants.get(one) ?? new Set<Entry>()).add(entry));
    requeue(entry);
  }

  /** To be called for every subtask at first, and again whenever it may have changed. */
  update(id: string, { progress, isActive, isBroken }: AgendaState): void {
    const entry = this.entries.get(id) as Entry;
    addSpent(this.spent, entry.spent, -1);
    entry.spent = { ...progress.spent };
    addSpent(this.spent, entry.spent);

    const isWatched = isActive || progress.wakeAt !== undefined;
    if (isWatched) this.watched.add(entry);
    else this.watched.delete(entry);
    entry.isWaiting = progress.state === 'waiting' && !isWatched && !isBroken;
    requeue(entry);

    const isDone = isMet(progress) && !isActive && !isBroken;
    if (isDone === this.done.has(id)) return;
    if (isDone) this.done.add(id);
    else this.done.delete(id);
    for (const dependant of this.dependants.get(id) ?? []) {
      dependant.unmet += isDone ? -1 : 1;
      requeue(dependant);
    }
  }

  /** The active or timed subtasks and the first `slots` of each queue, in plan order, with totals for the rest. */
  pick(slots: number): { ids: string[]; others: { done: ReadonlySet<string>; spent: Spent } } {
    const heads = [...this.queues.values()].flatMap((queue) => queue.slice(0, slots));
    const picked = [...this.watched, ...heads].sort((a, b) => a.position - b.position);
    const spent = { ...this.spent };
    for (const entry of picked) addSpent(spent, entry.spent, -1);
    return { ids: picked.map(({ plan }) => plan.id), others: { done: this.done, spent } };
  }
}

function listIn(lists: Map<string, Entry[]>, key: string): Entry[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}

function requeue(entry: Entry): void {
  const { queue, position } = entry;
  const belongs = entry.isWaiting && entry.unmet === 0;
  if (belongs === entry.isQueued) return;
  entry.isQueued = belongs;
  if (belongs) queue.splice(queue.findLastIndex((other) => other.position < position) + 1, 0, entry);
  else queue.splice(queue.indexOf(entry), 1);
}
