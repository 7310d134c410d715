import { type Budget, NOTHING_SPENT, overBudget, PER_HOP, type Spent, totalSpent } from '../board/budget.js';
import type { StopReason } from '../board/events.js';
import { isMet } from '../board/links.js';
import type { Progress } from '../board/progress.js';
import type { Planned } from '../board/subtask.js';
import { NOTABLE_SHIFT_MS } from '../system/clock.js';

/** How long a program may linger after it has written its tag. */
export const GRACE_MS = 5000;

export interface SubtaskFacts {
  plan: Pick<Planned, 'id' | 'depends_on' | 'resources' | 'timeout_seconds' | 'budget'>;
  progress: Progress;
  /** The open hop's process is alive. */
  isLive: boolean;
  /** An earlier action on this subtask is still being carried out. */
  isBusy: boolean;
  /** How far the wall clock has run ahead of the live hop's own time, because the machine slept or its clock was set. */
  sleptMs?: number;
  /** One of its files cannot be used, so no action is taken on it. */
  isBroken?: boolean;
  /** When its unjudged return tag was first seen. */
  claimedAt?: number;
  /** Another project has one of its resources, or the launcher has no room, so there is no point in trying before this. */
  heldUntil?: number;
  /** No worker has its labels. That may last for days, so it must not hold a resource or the serial turn. */
  hasNoWorker?: boolean;
}

export interface Facts {
  /** In plan order. */
  subtasks: SubtaskFacts[];
  /** For the subtasks that the agenda left out: which are done, and what they have spent. */
  others?: { done: ReadonlySet<string>; spent: Spent };
  budget: Budget;
  concurrency: number;
  /** A person has asked for everything to stop. */
  isStopping: boolean;
  /** The model's server has stayed away, so each further subtask would only wait as long again. */
  hasOutage?: boolean;
  now: number;
}

export type Action =
  | { kind: 'start'; id: string }
  | { kind: 'judge'; id: string }
  | { kind: 'stop'; id: string; why: StopReason }
  | { kind: 'extend'; id: string; ms: number }
  | { kind: 'pause'; id: string; reason: string };

export interface Decision {
  actions: Action[];
  /** Nothing runs, and nothing will until a person acts. */
  isFinished: boolean;
  /** When a wait ends. */
  wakeAt: number;
}

/** Subtasks that declare no resources share this one, so they run one at a time. No plan can name it. */
const SERIAL = [''];

/** What to do now. It is pure, so starting, resuming and waking up late are all the same case. */
export function decide(facts: Facts): Decision {
  const { subtasks, others, now } = facts;
  const done = new Set(subtasks.filter((one) => isMet(one.progress) && isAtRest(one)).map(({ plan }) => plan.id));
  const isDone = (id: string): boolean => done.has(id) || others?.done.has(id) === true;
  const active = subtasks.filter(isActive);
  const inUse = new Set(active.flatMap(({ plan }) => plan.resources ?? SERIAL));
  const spent = totalSpent([others?.spent ?? NOTHING_SPENT, ...subtasks.map((one) => spentBy(one, now))]);
  const actions = active.flatMap((one) => actionOnActive(one, facts, spent) ?? []);
  let freeSlots = facts.concurrency - active.length;
  let wakeAt = Number.POSITIVE_INFINITY;

  for (const one of facts.isStopping || facts.hasOutage ? [] : subtasks) {
    const { plan, progress } = one;
    if (freeSlots <= 0) break;
    if (!isAtRest(one) || !wantsHop(progress, now) || !plan.depends_on.every(isDone)) continue;
    const resources = plan.resources ?? SERIAL;
    const notBefore = Math.max(progress.wakeAt ?? 0, one.heldUntil ?? 0);
    const reason =
      overBudget('subtask', plan.budget, progress.spent, PER_HOP) ??
      overBudget('project', facts.budget, spent, PER_HOP);
    if (reason) {
      actions.push({ kind: 'pause', id: plan.id, reason });
    } else if (notBefore > now) {
      wakeAt = Math.min(wakeAt, notBefore);
      // A serial subtask keeps its turn while it waits.
      if (resources === SERIAL && !one.hasNoWorker) inUse.add('');
    } else if (!resources.some((resource) => inUse.has(resource))) {
      actions.push({ kind: 'start', id: plan.id });
      for (const resource of resources) inUse.add(resource);
      freeSlots--;
      spent.hops++;
    }
  }
  for (const one of active) if (one.isLive && !one.isBusy) wakeAt = Math.min(wakeAt, endOfHop(one));
  const isIdle = actions.length === 0 && !active.some((one) => one.isLive || one.isBusy);
  return { actions, wakeAt, isFinished: isIdle && wakeAt === Number.POSITIVE_INFINITY };
}

function isActive({ progress, isLive, isBusy, isBroken, claimedAt }: SubtaskFacts): boolean {
  return isBusy || isLive || (!isBroken && (progress.open !== undefined || claimedAt !== undefined));
}

function isAtRest(one: SubtaskFacts): boolean {
  return !isActive(one) && !one.isBroken;
}

/** A question that has timed out goes on without its answer. */
function wantsHop(progress: Progress, now: number): boolean {
  return (
    progress.state === 'waiting' ||
    (progress.state === 'need_user' && progress.wakeAt !== undefined && progress.wakeAt <= now)
  );
}

/** The action for an active subtask, if any. A hop is judged only after its process has exited. */
function actionOnActive(one: SubtaskFacts, facts: Facts, projectSpent: Spent): Action | undefined {
  const { plan, progress, sleptMs = 0 } = one;
  if (one.isBusy) return undefined;
  // Checking a claim can take minutes, so one that is there at a stop is left for the next supervisor.
  if (!one.isLive) return facts.isStopping && one.claimedAt !== undefined ? undefined : { kind: 'judge', id: plan.id };
  const stop = (why: StopReason): Action => ({ kind: 'stop', id: plan.id, why });
  if (facts.isStopping || progress.state === 'closed' || progress.isHeld) return stop('person');
  if (one.hasNoWorker && progress.open?.isQueued) return stop('no_worker');
  if (Math.abs(sleptMs) >= NOTABLE_SHIFT_MS && !one.isBroken) return { kind: 'extend', id: plan.id, ms: sleptMs };
  if (facts.now >= endOfHop(one)) return stop(one.claimedAt === undefined ? 'timeout' : 'lingering');
  const isOutOfTime =
    overBudget('subtask', plan.budget, spentBy(one, facts.now), ['seconds']) ??
    overBudget('project', facts.budget, projectSpent, ['seconds']);
  return isOutOfTime ? stop('budget') : undefined;
}

function endOfHop({ plan, progress, claimedAt, sleptMs = 0 }: SubtaskFacts): number {
  if (progress.open?.isQueued) return Number.POSITIVE_INFINITY;
  const { startedAt = 0, waitedMs = 0 } = progress.open ?? {};
  const deadline = startedAt + sleptMs + waitedMs + plan.timeout_seconds * 1000;
  return Math.min(deadline, (claimedAt ?? deadline) + GRACE_MS);
}

function spentBy({ progress: { spent, open }, isLive, sleptMs = 0 }: SubtaskFacts, now: number): Spent {
  return open && isLive && !open.isQueued
    ? { ...spent, seconds: spent.seconds + (now - sleptMs - open.startedAt) / 1000 }
    : spent;
}
