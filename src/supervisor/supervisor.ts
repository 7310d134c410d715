import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Launcher } from '../subagent/launch/launcher.js';
import { WarmPool } from '../subagent/launch/warm-pool.js';
import { steadyClock } from '../system/clock.js';
import type { Settings } from '../workspace/settings.js';
import { Agenda } from './agenda.js';
import { type Action, decide, type SubtaskFacts } from './decide.js';
import type { Fleet } from './fleet.js';
import { judgeHop, pauseLine, releaseHop, type StartedHop, startHop, stopHop } from './hops.js';
import { endStrays } from './leases.js';
import type { ProjectWatch } from './project-watch.js';

/** Another project's supervisor does not tell us when it frees a resource. */
const RESOURCE_POLL_MS = 100;
/** Room on the workers wakes the supervisor, so this only keeps it from thinking that it has finished. */
const ROOM_POLL_MS = 1000;

export interface Supervision {
  settings: Settings;
  launcher: Launcher;
  /** With workers, hops go to them wherever they can. */
  fleet?: Fleet;
  /** Default: as many as there is room for on the workers, or else as the settings say. */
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
  private readonly posts: Map<string, Post>;
  private readonly agenda: Agenda;
  private readonly pool: WarmPool;
  private readonly checks = new AbortController();
  private readonly errors: unknown[] = [];

  constructor(
    private readonly watch: ProjectWatch,
    private readonly options: Supervision,
  ) {
    const lines = [...watch.lines].filter(([id]) => id === (options.only ?? id));
    this.posts = new Map(lines.map(([id, tracked]) => [id, { tracked }]));
    this.agenda = new Agenda(lines.map(([, tracked]) => tracked.subtask.plan));
    this.pool = new WarmPool(options.launcher);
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
      await this.pool.close();
    }
    if (this.errors.length > 0) throw this.errors[0];
  }

  private async reconcile(): Promise<void> {
    const { watch, agenda, options } = this;
    const { fleet, settings } = options;
    let looked = [...this.posts.keys()];
    for (;;) {
      const isStopping = options.isStopping();
      if (isStopping) this.checks.abort();
      const now = Date.now();
      const concurrency = options.concurrency ?? fleet?.concurrency ?? settings.concurrency;
      for (const id of [...looked, ...watch.takeNews()]) this.putOnAgenda(id, now);
      const { ids, others } = agenda.pick(concurrency);
      looked = ids;
      const lines = ids.map((id) => factsOf(this.posts.get(id) as Post, fleet));
      const decision = decide({ lines, others, budget: watch.project.budget, concurrency, isStopping, now });
      for (const action of decision.actions) this.begin(action);
      // A last look, for an answer or a retry that the watcher has yet to report.
      if (!decision.isFinished) await watch.next(decision.wakeAt);
      else if (!watch.sweep()) return;
    }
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
        return judgeHop(tracked, { settings: options.settings, wasWitnessed, signal: this.checks.signal });
      }
      case 'start':
        // Another start of the same round may have taken the last place.
        if (options.fleet?.hasRoomFor(tracked) !== false) await this.start(post);
    }
  }

  private async start(post: Post): Promise<void> {
    const { watch, options } = this;
    const { tracked } = post;
    const dependencies = tracked.subtask.plan.depends_on.flatMap((id) => watch.lines.get(id)?.subtask.plan ?? []);
    const seat = options.fleet?.takeSeat(tracked);
    const pool = seat?.standIns ?? this.pool;
    const launch = { ...options, launcher: pool.launch, project: watch.project, dependencies };
    const started = await startHop(tracked, launch).catch((error: unknown) => {
      seat?.leave();
      throw error;
    });
    if (started === 'held') post.heldUntil = Date.now() + RESOURCE_POLL_MS;
    if (typeof started === 'string') return seat?.leave();
    post.witnessedHop = tracked.progress.hop;
    post.isRunningHere = true;
    void started.ended.then(seat?.leave);
    void this.seeOut(post, started, pool);
  }

  /** After a clean hop the process lives on, and only giving back its leases shows that the hop is over. */
  private async seeOut(post: Post, { subagent, ended }: StartedHop, pool: WarmPool): Promise<void> {
    const { isClean } = await ended;
    // A stop that is under way ends the process first.
    while (post.work) await post.work;
    if (isClean) {
      await this.attempt(post, async () => releaseHop(post.tracked, subagent.process));
      if (post.hasFailed) await subagent.dismiss();
      else pool.keep(subagent);
    }
    post.isRunningHere = false;
    this.watch.alarm.ring();
  }
}

function factsOf(post: Post, fleet: Fleet | undefined): SubtaskFacts {
  const { subtask, progress, lease, flaw } = post.tracked;
  const isLive = progress.open !== undefined && (post.isRunningHere || lease.liveOwner() !== undefined);
  if (isLive) post.witnessedHop = progress.hop;
  const { startedAt = 0, clockAtStart } = progress.open ?? {};
  return {
    plan: subtask.plan,
    progress,
    isLive,
    isBusy: post.work !== undefined,
    isBroken: flaw !== undefined || post.hasFailed,
    sleptMs: isLive && clockAtStart ? Date.now() - startedAt - (steadyClock() - clockAtStart) : 0,
    claimedAt: post.claimedAt,
    heldUntil: fleet?.hasRoomFor(post.tracked) === false ? Date.now() + ROOM_POLL_MS : post.heldUntil,
    lacksWorker: fleet?.lacksLabelsOf(post.tracked),
  };
}
