import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { slotsOf } from '../models/slots.js';
import type { Launcher } from '../subagent/launch/launcher.js';
import { steadyClock } from '../system/clock.js';
import type { Settings } from '../workspace/settings.js';
import { Agenda } from './agenda.js';
import { type Action, decide, type SubtaskFacts } from './decide.js';
import { judgeHop, pauseLine, releaseHop, type StartedHop, startHop, stopHop } from './hops.js';
import { endStrays } from './leases.js';
import type { ProjectWatch } from './project-watch.js';

/** Another project's supervisor does not tell us when it frees a resource. */
const RESOURCE_POLL_MS = 100;
/** New room wakes the supervisor, so this only keeps it from thinking that it has finished. */
const ROOM_POLL_MS = 1000;

export interface Supervision {
  settings: Settings;
  launcher: Launcher;
  /** Default: the launcher's. */
  concurrency?: number;
  sample?: number;
  /** Tend this one line, and leave the others as they are. */
  only?: string;
  isStopping(): boolean;
  /** Called once for each line, before anything is decided. */
  prepare?(tracked: TrackedSubtask<PlannedSubtask>): Promise<void>;
}

/** What this process knows of a line besides its files. Losing it costs time and nothing else. */
interface Post {
  tracked: TrackedSubtask<PlannedSubtask>;
  work?: Promise<void>;
  /** This process started the open hop, and will hear when it ends. */
  isRunningHere?: boolean;
  witnessedHop?: number;
  claimedAt?: number;
  heldUntil?: number;
  /** An action on it failed, so it is left to the next supervisor. */
  hasFailed?: boolean;
}

/** The shell around `decide`: look, decide, act, wait. The caller holds the project's supervisor lease. */
export class Supervisor {
  private readonly posts = new Map<string, Post>();
  private readonly agenda = new Agenda();
  private readonly checks = new AbortController();
  private readonly errors: unknown[] = [];
  /** How many of the watch's subtasks have been taken up. */
  private known = 0;

  constructor(
    private readonly watch: ProjectWatch,
    private readonly options: Supervision,
  ) {
    this.takeUpNew();
  }

  /**
   * Until every line is done, closed with a reason, or waiting on such a line.
   * If an action fails, as on a full disk, the other lines go on, and the failure is thrown at the end.
   */
  async run(): Promise<void> {
    for (const post of this.posts.values()) {
      await this.attempt(post, () => endStrays(post.tracked).then(() => this.options.prepare?.(post.tracked)));
    }
    try {
      await this.reconcile();
    } finally {
      await this.options.launcher.dismissIdle();
    }
    if (this.errors.length > 0) throw this.errors[0];
  }

  private async reconcile(): Promise<void> {
    const { watch, agenda, options } = this;
    const { launcher } = options;
    let looked = [...this.posts.keys()];
    for (;;) {
      const isStopping = options.isStopping();
      if (isStopping) this.checks.abort();
      const now = Date.now();
      const concurrency = options.concurrency ?? launcher.concurrency;
      if (watch.lines.size > this.known) this.takeUpNew();
      for (const id of [...looked, ...watch.takeNews()]) this.putOnAgenda(id, now);
      const { ids, others } = agenda.pick(concurrency);
      looked = ids;
      const lines = ids.map((id) => factsOf(this.posts.get(id) as Post, launcher));
      const decision = decide({ lines, others, budget: watch.project.budget, concurrency, isStopping, now });
      for (const action of decision.actions) this.begin(action);
      // A last look, for an answer or a retry that the watcher has yet to report.
      if (!decision.isFinished) await watch.next(decision.wakeAt);
      else if (!watch.sweep()) return;
    }
  }

  /** All the subtasks at first, and later those that have joined the project. */
  private takeUpNew(): void {
    const { watch, options } = this;
    const subtasks = [...watch.lines.values()];
    for (const tracked of subtasks.slice(this.known)) {
      const { id, plan } = tracked.subtask;
      if (id !== (options.only ?? id)) continue;
      this.posts.set(id, { tracked });
      this.agenda.add(plan);
    }
    this.known = subtasks.length;
    options.launcher.serve?.(subtasks, () => {
      for (const tracked of subtasks) if (tracked.progress.state === 'waiting') watch.announce(tracked);
      watch.alarm.ring();
    });
  }

  private putOnAgenda(id: string, now: number): void {
    const post = this.posts.get(id);
    if (!post) return;
    const { progress, claim, flaw } = post.tracked;
    post.claimedAt = claim && (post.claimedAt ?? now);
    const isInHand = Boolean(post.work || progress.open || claim) || (post.heldUntil ?? 0) > now;
    this.agenda.update(id, { progress, isInHand, isBroken: flaw !== undefined || post.hasFailed === true });
  }

  private begin(action: Action): void {
    const post = this.posts.get(action.id) as Post;
    post.work = this.attempt(post, () => this.carryOut(action, post)).finally(() => {
      post.work = undefined;
      this.watch.announce(post.tracked);
      this.watch.alarm.ring();
    });
  }

  private async attempt(post: Post, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error === this.checks.signal.reason) return;
      post.hasFailed = true;
      this.errors.push(error);
    }
  }

  private async carryOut(action: Action, post: Post): Promise<void> {
    const { options } = this;
    const { tracked } = post;
    switch (action.kind) {
      case 'stop':
        return stopHop(tracked, action.why);
      case 'extend':
        return tracked.record({ type: 'hop_slept', hop: tracked.progress.hop, ms: action.ms });
      case 'pause':
        return pauseLine(tracked, { state: 'partial', reason: action.reason, cause: 'budget' });
      case 'judge': {
        const wasWitnessed = post.witnessedHop === tracked.progress.hop;
        const { settings } = options;
        const slots = slotsOf(tracked.subtask.workspace, this.watch.project, settings);
        return judgeHop(tracked, { settings, slots, wasWitnessed, signal: this.checks.signal });
      }
      case 'start':
        // Another start of the same round may have taken the last place.
        if (options.launcher.roomFor(tracked) === 'free') await this.start(post);
    }
  }

  private async start(post: Post): Promise<void> {
    const { watch, options } = this;
    const { tracked } = post;
    const dependencies = tracked.subtask.plan.depends_on.flatMap((id) => watch.lines.get(id)?.subtask.plan ?? []);
    const started = await startHop(tracked, { ...options, project: watch.project, dependencies });
    if (started === 'held') post.heldUntil = Date.now() + RESOURCE_POLL_MS;
    if (typeof started === 'string') return;
    post.witnessedHop = tracked.progress.hop;
    post.isRunningHere = true;
    void this.seeOut(post, started);
  }

  /** After a clean hop the process lives on, and only giving back its leases shows that the hop is over. */
  private async seeOut(post: Post, { subagent, ended }: StartedHop): Promise<void> {
    const { isClean } = await ended;
    // A stop that is under way ends the process first.
    while (post.work) await post.work;
    if (isClean) {
      await this.attempt(post, async () => releaseHop(post.tracked, subagent.process));
      if (post.hasFailed) await subagent.dismiss();
      else subagent.keep();
    }
    post.isRunningHere = false;
    this.watch.alarm.ring();
  }
}

function factsOf(post: Post, launcher: Launcher): SubtaskFacts {
  const { subtask, progress, lease, flaw } = post.tracked;
  const isLive = progress.open !== undefined && (post.isRunningHere || lease.liveOwner() !== undefined);
  if (isLive) post.witnessedHop = progress.hop;
  const { startedAt = 0, clockAtStart } = progress.open ?? {};
  const room = launcher.roomFor(post.tracked);
  return {
    plan: subtask.plan,
    progress,
    isLive,
    isBusy: post.work !== undefined,
    isBroken: flaw !== undefined || post.hasFailed,
    sleptMs: isLive && clockAtStart ? Date.now() - startedAt - (steadyClock() - clockAtStart) : 0,
    claimedAt: post.claimedAt,
    heldUntil: room === 'free' ? post.heldUntil : Date.now() + ROOM_POLL_MS,
    hasNoPlace: room === 'none',
  };
}
