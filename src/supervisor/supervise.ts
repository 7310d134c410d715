import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withMemberCounts } from '../board/families.js';
import type { Project } from '../board/project.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { type SubtaskView, viewIn } from '../board/view.js';
import { finishWriting } from '../board/write-board.js';
import { removeSlots } from '../models/slots.js';
import type { Launcher } from '../subagent/launch/launcher.js';
import { localLauncher } from '../subagent/launch/local-launcher.js';
import { removeLeftovers } from '../system/durable.js';
import { t, withLanguage } from '../system/language.js';
import { Lease } from '../system/lease.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { lateReopener } from './budgets.js';
import { acceptEdits, reopenEdited } from './edits.js';
import { supervisorLease, takeOver } from './leases.js';
import { Notifier } from './notifier.js';
import { ProjectWatch } from './project-watch.js';
import { reopener } from './reopen.js';
import { serverNotices } from './server-notices.js';
import { Supervisor, type SupervisorOptions } from './supervisor.js';

/** How often one supervisor has edited sources read again. */
const ROUNDS_FOR_EDITS = 2;

export interface Observer {
  /** Called for every subtask at first, and again whenever it may have changed. */
  onSubtask?(view: SubtaskView): void;
  onNotice?(text: string): void;
}

export type Conclusion = (watch: ProjectWatch, signal: AbortSignal) => Promise<boolean>;

export interface ProjectContext {
  workspace: Workspace;
  project: string;
  settings: Settings;
}

/**
 * Supervises a project until every subtask is closed, or until it is told to stop.
 * If it has a supervisor already, this follows that one and takes over only if it dies.
 */
export async function supervise(
  { workspace, project, settings }: ProjectContext,
  options: Observer & {
    concurrency?: number;
    sample?: number;
    signal?: AbortSignal;
    launcher?: Launcher;
    /** The last of the work, done under the supervisor's lease. True if it has added subtasks, to be run first. */
    conclude?: Conclusion;
  },
): Promise<{ project: Project; views: SubtaskView[]; wasStopped: boolean }> {
  let notifier: Notifier | undefined;
  const tellOfServer = options.onNotice && serverNotices(options.onNotice);
  const onSubtask = (view: SubtaskView): void => {
    options.onSubtask?.(view);
    notifier?.look(view.id);
    tellOfServer?.(view);
  };
  const watch = new ProjectWatch(workspace, project, settings.notify || options.onSubtask ? onSubtask : undefined);
  const isStopping = (): boolean => options.signal?.aborted === true || watch.isStopRequested;
  options.signal?.addEventListener('abort', () => watch.alarm.ring(), { once: true });
  const other = supervisorLease(workspace, project).liveOwner();
  if (other)
    options.onNotice?.(t`${project} is already running (process ${other.pid}). Following it; nothing starts twice.`);

  await withSupervisorLease(watch, isStopping, async () => {
    // The last supervisor may have been killed while it added subtasks.
    if (watch.project.unwritten) await finishWriting(workspace, watch.project).then(() => watch.reload());
    const subtasks = [...watch.subtasks.values()];
    notifier ??= settings.notify && new Notifier(watch, settings.notify, options);
    const adopted = subtasks.filter(({ progress, lease }) => progress.open && lease.liveOwner());
    for (const { subtask } of adopted) options.onNotice?.(t`${subtask.id} is already running, and is adopted.`);
    const launcher = options.launcher ?? localLauncher(settings.concurrency);
    const run = (prepare?: SupervisorOptions['prepare']): Promise<void> =>
      new Supervisor(watch, { ...options, settings, launcher, isStopping, prepare }).run();
    const hasEdits = async (): Promise<boolean> =>
      !isStopping() && reopenEdited([...watch.subtasks.values()], watch.project);
    await hasEdits();
    const reopenLate = lateReopener(workspace, watch);
    await run(reopener(subtasks, { workspace, project: watch.project, settings }));
    while (!isStopping() && (await reopenLate())) await run();
    let rounds = 0;
    for (; rounds < ROUNDS_FOR_EDITS && (await hasEdits()); rounds++) await run();
    if (rounds === ROUNDS_FOR_EDITS && !isStopping()) await acceptEdits([...watch.subtasks.values()], watch.project);
    while (options.conclude && !isStopping() && (await untilStopped(options.conclude, watch, isStopping))) await run();
    const running = readdirSync(workspace.run).map((name) => join(workspace.run, name));
    const { root, tasks, projects } = workspace;
    for (const folder of [root, tasks, projects, ...running, dirname(watch.project.output)]) removeLeftovers(folder);
    Lease.removeLeftovers(workspace);
    removeSlots(workspace, project);
  }).finally(() => notifier?.finish(!isStopping()));
  const inOrder = watch.project.subtasks.flatMap(({ id }) => watch.subtasks.get(id) ?? []);
  const views = withMemberCounts(inOrder.map((tracked) => viewIn(watch.project, tracked)));
  return { project: watch.project, views, wasStopped: isStopping() };
}

/** Keeps reading the project meanwhile, which is how `tasks stop` arrives. */
async function untilStopped(conclude: Conclusion, watch: ProjectWatch, isStopping: () => boolean): Promise<boolean> {
  const stopper = new AbortController();
  let isOver = false;
  const work = conclude(watch, stopper.signal)
    .catch((error: unknown) => ({ error }))
    .finally(() => {
      isOver = true;
      watch.alarm.ring();
    });
  while (!isOver) {
    if (isStopping()) stopper.abort();
    await watch.next();
  }
  const result = await work;
  if (typeof result === 'object' && !stopper.signal.aborted) throw result.error;
  return result === true;
}

/** Waits until a subtask's return tag is judged, by the project's supervisor or else here. It starts no hop. */
export function settleClaim(context: ProjectContext, id: string): Promise<boolean> {
  return settle(context, id, (tracked) => !tracked?.claim);
}

/** The same for the hop of a subtask that a person has stopped. */
export function settleHop(context: ProjectContext, id: string): Promise<boolean> {
  return settle(context, id, (tracked) => !(tracked?.progress.open && tracked.progress.isHeld));
}

function settle(
  context: ProjectContext,
  id: string,
  isSettled: (tracked?: TrackedSubtask) => boolean,
): Promise<boolean> {
  const watch = new ProjectWatch(context.workspace, context.project);
  const isStopping = (): boolean => watch.isStopRequested;
  const run = () => new Supervisor(watch, { ...context, launcher: localLauncher(0), only: id, isStopping }).run();
  return withSupervisorLease(watch, () => isStopping() || isSettled(watch.subtasks.get(id)), run);
}

/** Stops the subagents of a project that has no supervisor. False, with nothing done, if it has one. */
export function stopSubagents({ workspace, project, settings }: ProjectContext): Promise<boolean> {
  const watch = new ProjectWatch(workspace, project);
  const run = () => new Supervisor(watch, { settings, launcher: localLauncher(0), isStopping: () => true }).run();
  return withSupervisorLease(watch, () => true, run);
}

/** Runs `work` while holding the supervisor lease. False if it gave up waiting for the lease. */
async function withSupervisorLease(
  watch: ProjectWatch,
  mayGiveUp: () => boolean,
  work: () => Promise<void>,
): Promise<boolean> {
  const lease = supervisorLease(watch.workspace, watch.project.name);
  try {
    // Repeats if something changed just before the release, because its author expected this supervisor to act on it.
    do {
      while (!(await takeOver(lease))) {
        if (mayGiveUp()) return false;
        await watch.next();
      }
      try {
        watch.sweep();
        await withLanguage(watch.project.language, work);
      } finally {
        lease.release();
      }
    } while (watch.sweep() && !mayGiveUp());
    return true;
  } finally {
    watch.alarm.close();
  }
}
