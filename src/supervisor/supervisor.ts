import { awaitedBy } from '../board/links.js';
import type { Progress } from '../board/progress.js';
import { askAbout, awaitsYes } from '../board/proposal.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { slotsOf } from '../models/slots.js';
import type { Launcher } from '../subagent/launch/launcher.js';
import { type Clocks, readClocks, steadyClock, timeLeft } from '../system/clock.js';
import type { Settings } from '../workspace/settings.js';
import { Agenda } from './agenda.js';
import { type Action, decide, type SubtaskFacts } from './decide.js';
import { judgeHop, pauseSubtask, releaseHop, type StartedHop, startHop, stopHop } from './hops.js';
import { inputsOf } from './inputs.js';
import { endLeftoverProcesses } from './leases.js';
import { withdrawIfGivenUp } from './mending/outcome.js';
import type { ProjectWatch } from './project-watch.js';

/** Another project's supervisor does not tell us when it frees a resource. */
const RESOURCE_POLL_MS = 100;
/** The launcher wakes the supervisor when it has room. This timer only keeps the loop from finishing. */
const ROOM_POLL_MS = 1000;

export interface SupervisorOptions {
  settings: Settings;
  launcher: Launcher;
  /** Default: the launcher's. */
  concurrency?: number;
  sample?: number;
  /** Supervise only this subtask. */
  only?: string;
  isStopping(): boolean;
  onNotice?(text: string): void;
  /** Called once for each subtask, before anything is decided. */
  prepare?(tracked: TrackedSubtask<PlannedSubtask>): Promise<void>;
}

/** In-memory state of a subtask. None of it is needed to resume. */
interface Supervised {
  tracked: TrackedSubtask<PlannedSubtask>;
  work?: Promise<void>;
  /** This process started the open hop, and is notified when it ends. */
  isRunningHere?: boolean;
  hopSeenAlive?: number;
  /** These three are on the steady clock. `wake` is the end of the wait that the journal has. */
  claimedAt?: number;
  heldUntil?: number;
  wake?: { of: Progress['wait']; at: number };
  /** An action on it failed, so it is left to the next supervisor. */
  hasFailed?: boolean;
}

/** The loop around `decide`: read, decide, act, wait. The caller holds the project's supervisor lease. */
export class Supervisor {
  private readonly entries = new Map<string, Supervised>();
  private readonly agenda = new Agenda();
  private readonly checks = new AbortController();
  private readonly stoppedByOutage = new Set<string>();
  private readonly errors: unknown[] = [];
  /** How many of the watch's subtasks have been added to the agenda. */
  private known = 0;

  constructor(
    private readonly watch: ProjectWatch,
    private readonly options: SupervisorOptions,
  ) {
    this.addNewSubtasks();
  }

  /**
   * Until every subtask is done, closed with a reason, or waiting on such a subtask.
   * If an action fails, as on a full disk, the other subtasks go on, and the failure is thrown at the end.
   */
  async run(): Promise<void> {
    for (const entry of this.entries.values()) {
      await this.attempt(entry, async () => {
        await endLeftoverProcesses(entry.tracked);
        await this.options.prepare?.(entry.tracked);
        await withdrawIfGivenUp(entry.tracked);
      });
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
    let looked = [...this.entries.keys()];
    for (;;) {
      const isStopping = options.isStopping();
      if (isStopping) this.checks.abort();
      const clocks = readClocks();
      const now = clocks.wall;
      const concurrency = options.concurrency ?? launcher.concurrency;
      if (watch.subtasks.size > this.known) this.addNewSubtasks();
      for (const id of [...looked, ...watch.takeChanged()]) this.putOnAgenda(id, clocks);
      const { ids, others } = agenda.pick(concurrency);
      looked = ids;
      const subtasks = ids.map((id) => factsOf(this.entries.get(id) as Supervised, launcher, clocks));
      const { budget } = watch.project;
      const hasOutage = this.stoppedByOutage.size > 0;
      const decision = decide({ subtasks, others, budget, concurrency, isStopping, hasOutage, now });
      for (const action of decision.actions) this.begin(action);
      // A last look, for an answer or a retry that the watcher has yet to report.
      if (!decision.isFinished) await watch.next(clocks.steady + decision.wakeAt - now);
      else if (!watch.sweep()) return;
    }
  }

  /** All the subtasks at first, and later those that have joined the project. */
  private addNewSubtasks(): void {
    const { watch, options } = this;
    const subtasks = [...watch.subtasks.values()];
    for (const tracked of subtasks.slice(this.known)) {
      const { id } = tracked.subtask;
      if (id !== (options.only ?? id)) continue;
      this.entries.set(id, { tracked });
      this.agenda.add(asScheduled(tracked));
    }
    this.known = subtasks.length;
    options.launcher.serve?.(subtasks, () => {
      for (const tracked of subtasks) if (tracked.progress.state === 'waiting') watch.announce(tracked);
      watch.alarm.ring();
    });
  }

  private putOnAgenda(id: string, { steady: now }: Clocks): void {
    const entry = this.entries.get(id);
    if (!entry) return;
    const { progress, claim, flaw } = entry.tracked;
    if (progress.regrows) this.agenda.relink(id, asScheduled(entry.tracked).depends_on);
    if (progress.cause === 'outage') this.stoppedByOutage.add(id);
    else this.stoppedByOutage.delete(id);
    entry.claimedAt = claim && (entry.claimedAt ?? now);
    const isActive = Boolean(entry.work || progress.open || claim) || (entry.heldUntil ?? 0) > now;
    this.agenda.update(id, { progress, isActive, isBroken: flaw !== undefined || entry.hasFailed === true });
  }

  private begin(action: Action): void {
    const entry = this.entries.get(action.id) as Supervised;
    entry.work = this.attempt(entry, () => this.perform(action, entry)).finally(() => {
      entry.work = undefined;
      this.watch.announce(entry.tracked);
      this.watch.alarm.ring();
    });
  }

  private async attempt(entry: Supervised, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error === this.checks.signal.reason) return;
      entry.hasFailed = true;
      this.errors.push(error);
    }
  }

  private async perform(action: Action, entry: Supervised): Promise<void> {
    const { options } = this;
    const { tracked } = entry;
    switch (action.kind) {
      case 'stop':
        return stopHop(tracked, action.why);
      case 'extend':
        return tracked.record({ type: 'hop_slept', hop: tracked.progress.hop, ms: action.ms });
      case 'pause':
        return pauseSubtask(tracked, { state: 'partial', reason: action.reason, cause: 'budget' });
      case 'judge': {
        const wasSeenAlive = entry.hopSeenAlive === tracked.progress.hop;
        const { settings } = options;
        const slots = slotsOf(tracked.subtask.workspace, this.watch.project, settings);
        const { budget } = this.watch.project;
        await judgeHop(tracked, {
          settings,
          budget,
          slots,
          wasSeenAlive,
          board: this.watch,
          signal: this.checks.signal,
        });
        return withdrawIfGivenUp(tracked);
      }
      case 'start':
        if (awaitsYes(tracked)) return pauseSubtask(tracked, askAbout(tracked.subtask.plan));
        if (this.watch.project.repo?.merge && (await this.sendsMender(tracked))) return;
        if (tracked.subtask.plan.rule) return this.grow(tracked);
        // Another start of the same round may have taken the last place.
        if (options.launcher.roomFor(tracked) === 'free') await this.start(entry);
    }
  }

  private async sendsMender(tracked: TrackedSubtask<PlannedSubtask>): Promise<boolean> {
    const { waitsForMender } = await import('./mending/dependencies.js');
    const isSent = await waitsForMender(tracked, this.watch, { ...this.options, signal: this.checks.signal });
    if (isSent) this.agenda.relink(tracked.subtask.id, asScheduled(tracked).depends_on);
    return isSent;
  }

  private async grow(head: TrackedSubtask<PlannedSubtask>): Promise<void> {
    const { watch, options } = this;
    const { grow } = await import('./growth/grow.js');
    await grow(head, { ...options, watch, signal: this.checks.signal });
    watch.reload();
    this.agenda.relink(head.subtask.id, asScheduled(head).depends_on);
  }

  private async start(entry: Supervised): Promise<void> {
    const { watch, options } = this;
    const { tracked } = entry;
    const inputs = inputsOf(tracked.subtask.plan, watch);
    const started = await startHop(tracked, { ...options, project: watch.project, inputs });
    if (started === 'held') entry.heldUntil = steadyClock() + RESOURCE_POLL_MS;
    if (typeof started === 'string') return;
    entry.hopSeenAlive = tracked.progress.hop;
    entry.isRunningHere = true;
    void this.awaitHop(entry, started);
  }

  /** After a clean hop the process is kept warm, so its leases are released to show that the hop is over. */
  private async awaitHop(entry: Supervised, { subagent, ended }: StartedHop): Promise<void> {
    const { isClean } = await ended;
    // A stop that is under way ends the process first.
    while (entry.work) await entry.work;
    if (isClean) {
      await this.attempt(entry, async () => releaseHop(entry.tracked, subagent.process));
      if (entry.hasFailed) await subagent.dismiss();
      else subagent.keep();
    }
    entry.isRunningHere = false;
    this.watch.alarm.ring();
  }
}

function asScheduled({ subtask: { plan }, progress }: TrackedSubtask<PlannedSubtask>): Planned {
  if (!plan.rule && !plan.menders) return plan;
  return { ...plan, depends_on: awaitedBy(progress.regrows ? { ...plan, members: [] } : plan) };
}

/** `decide` compares times with the journal's, so each is given as the wall clock would now read it. */
function factsOf(entry: Supervised, launcher: Launcher, clocks: Clocks): SubtaskFacts {
  const { subtask, progress, lease, flaw } = entry.tracked;
  const isLive = progress.open !== undefined && (entry.isRunningHere || lease.liveOwner() !== undefined);
  if (isLive) entry.hopSeenAlive = progress.hop;
  const { startedAt = 0, clockAtStart } = progress.open ?? {};
  const room = subtask.plan.rule ? 'free' : launcher.roomFor(entry.tracked);
  const onWall = (steady: number | undefined) => steady && steady + clocks.wall - clocks.steady;
  const wakeAt = onWall(endOfWait(entry, clocks));
  return {
    plan: asScheduled(entry.tracked),
    progress: wakeAt === undefined ? progress : { ...progress, wakeAt },
    isLive,
    isBusy: entry.work !== undefined,
    isBroken: flaw !== undefined || entry.hasFailed,
    sleptMs: isLive && clockAtStart ? clocks.wall - startedAt - (clocks.steady - clockAtStart) : 0,
    claimedAt: onWall(entry.claimedAt),
    heldUntil: room === 'free' ? onWall(entry.heldUntil) : clocks.wall + ROOM_POLL_MS,
    hasNoWorker: room === 'none',
  };
}

/** On the steady clock. It is fixed at first sight, since a wait from before a reboot has only the wall clock to go by. */
function endOfWait(entry: Supervised, clocks: Clocks): number | undefined {
  const { wait, wakeAt: until } = entry.tracked.progress;
  if (!wait || until === undefined) return undefined;
  if (entry.wake?.of !== wait) entry.wake = { of: wait, at: clocks.steady + timeLeft({ ...wait, until }, clocks) };
  return entry.wake.at;
}
