import { existsSync } from 'node:fs';
import { journalOf } from '../board/events.js';
import { MemberCounts } from '../board/families.js';
import { type Project, projectFile, readProject, subtasksOf } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { type SubtaskView, viewOf } from '../board/view.js';
import { steadyClock } from '../system/clock.js';
import { InputError } from '../system/errors.js';
import { stampOf } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { Alarm, BURST_MS, TICK_MS } from './alarm.js';
import { supervisorLease } from './leases.js';

/** A running subtask may write many times a second, and is read no more often than this. */
const RUNNING_MS = 250;
/** All subtasks are polled this often, in case the watcher misses a change. */
const SWEEP_MS = 5000;
/** Less often on a large board, so that sweeping takes no more than this share of the time. */
const SWEEP_SHARE = 0.001;
const MAX_SWEEP_MS = 120_000;

/** A project and its subtasks, kept up to date with the disk. It changes nothing there. */
export class ProjectWatch {
  project: Project;
  /** It only grows, as subtasks join the project. */
  readonly subtasks = new Map<string, TrackedSubtask<PlannedSubtask>>();
  readonly alarm: Alarm;
  private readonly byFile = new Map<string, TrackedSubtask<PlannedSubtask>>();
  private readonly earlierStop: string | undefined;
  private readonly file: string;
  private projectStamp: string;
  /** New in the project file, with their board files still to be written. */
  private joining: PlannedSubtask[] = [];
  private readonly running = new Set<TrackedSubtask>();
  private readonly members = new MemberCounts();
  private changedIds = new Set<string>();
  private tickAt = 0;
  private sweepAt = performance.now() + SWEEP_MS;

  constructor(
    readonly workspace: Workspace,
    name: string,
    private readonly onSubtask?: (view: SubtaskView) => void,
  ) {
    this.file = projectFile(workspace, name);
    this.projectStamp = stampOf(this.file);
    this.project = readProject(workspace, name);
    this.earlierStop = this.project.stop_requested_at;
    for (const subtask of subtasksOf(workspace, this.project)) this.track(subtask);
    this.alarm = new Alarm(workspace, (file) => this.delayFor(file));
  }

  /** `tasks stop` has been run since the watch began. No times are compared, because a clock can be set back. */
  get isStopRequested(): boolean {
    return this.project.stop_requested_at !== this.earlierStop;
  }

  /** The project has a live supervisor or subagent. */
  get isRunning(): boolean {
    if (supervisorLease(this.workspace, this.project.name).liveOwner()) return true;
    return [...this.subtasks.values()].some(({ lease }) => lease.liveOwner());
  }

  /** Waits for a change, or until a time on the steady clock, and reads what has changed. */
  async next(until?: number): Promise<void> {
    const changed = await this.alarm.wait(until);
    const now = performance.now();
    if (now >= this.sweepAt) return void this.sweep();
    const subtasks = new Set<TrackedSubtask>(now >= this.tickAt ? this.running : []);
    if (now >= this.tickAt) this.tickAt = now + TICK_MS / 2;
    for (const file of changed) {
      const tracked = this.byFile.get(file);
      if (tracked) subtasks.add(tracked);
    }
    this.refresh([...subtasks]);
  }

  /** Keeps reading changes until the project is idle, `isEnough` holds or the time is up. It then closes the watch. */
  async follow(isEnough = () => false, until = Number.POSITIVE_INFINITY): Promise<void> {
    try {
      while (this.isRunning && !isEnough() && steadyClock() < until) await this.next(until);
      this.sweep();
    } finally {
      this.alarm.close();
    }
  }

  /** Reads every subtask and the project file. True if anything had changed. */
  sweep(): boolean {
    const startedAt = performance.now();
    const hasChanged = this.refresh([...this.subtasks.values()]);
    const now = performance.now();
    this.sweepAt = now + Math.min(MAX_SWEEP_MS, Math.max(SWEEP_MS, (now - startedAt) / SWEEP_SHARE));
    return hasChanged;
  }

  /** Reads the project file, which this process has just changed. */
  reload(): void {
    this.projectStamp = '';
    this.refresh([]);
  }

  announce(tracked: TrackedSubtask): void {
    this.changedIds.add(tracked.subtask.id);
    if (tracked.progress.open) this.running.add(tracked);
    else this.running.delete(tracked);
    if (!this.onSubtask) return;
    const view = viewOf(tracked);
    const head = this.members.add(view);
    this.onSubtask(this.members.shown(view));
    if (head) this.onSubtask(head);
  }

  /** The subtasks that have been announced since the last call. */
  takeChanged(): Set<string> {
    const { changedIds } = this;
    this.changedIds = new Set();
    return changedIds;
  }

  /** A running subtask can be read late, because the supervisor rings the alarm when its hop ends. */
  private delayFor(file: string): number | undefined {
    const tracked = this.byFile.get(file);
    if (tracked) return this.running.has(tracked) ? RUNNING_MS : BURST_MS;
    return file === this.file ? BURST_MS : undefined;
  }

  private refresh(subtasks: TrackedSubtask[]): boolean {
    const changed = subtasks.filter((tracked) => tracked.refresh());
    for (const tracked of changed) this.announce(tracked);
    const isReloaded = this.reloadProject();
    return this.admitJoining() || isReloaded || changed.length > 0;
  }

  private track(subtask: PlannedSubtask): void {
    const tracked = new TrackedSubtask(subtask);
    this.subtasks.set(subtask.id, tracked);
    this.byFile.set(subtask.files.status, tracked).set(journalOf(subtask).file, tracked);
    this.announce(tracked);
  }

  /** Tracks new subtasks in plan order, once their task files exist. Without one, a subtask would look removed. */
  private admitJoining(): boolean {
    const unwritten = this.joining.findIndex(({ files }) => !existsSync(files.task));
    const ready = this.joining.splice(0, unwritten < 0 ? this.joining.length : unwritten);
    for (const subtask of ready) this.track(subtask);
    return ready.length > 0;
  }

  /** A stop request, a new budget and new subtasks arrive this way. */
  private reloadProject(): boolean {
    const stamp = stampOf(this.file);
    if (stamp === this.projectStamp) return false;
    this.projectStamp = stamp;
    try {
      this.project = readProject(this.workspace, this.project.name);
    } catch (error) {
      // Someone may be halfway through an edit. The work goes on by the last good version.
      if (error instanceof InputError) return false;
      throw error;
    }
    this.joining = [];
    for (const subtask of subtasksOf(this.workspace, this.project)) {
      const tracked = this.subtasks.get(subtask.id);
      if (tracked) tracked.subtask = subtask;
      else this.joining.push(subtask);
    }
    return true;
  }
}
