import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { hasDataAfter, sealData, voidData } from '../board/data-file.js';
import type { StopReason, Verdict } from '../board/events.js';
import type { Project } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Brief, Launcher, Subagent } from '../subagent/launch/launcher.js';
import { steadyClock } from '../system/clock.js';
import { endOrphans, endProcessTree, type ProcessId } from '../system/processes.js';
import { sizeOf } from '../system/read.js';
import type { Settings } from '../workspace/settings.js';
import { type CheckContext, checkDone } from './acceptance.js';
import { offTheBoard } from './anti-drop-guard.js';
import type { Board } from './inputs.js';
import { leasesOfHop, takeAll } from './leases.js';
import { outdateDependants, removeEarlierData } from './outdate.js';
import { verdictOf } from './verdict.js';

// The supervisor's actions. Each is safe to interrupt: the next supervisor resumes from the files.

type Tracked = TrackedSubtask<PlannedSubtask>;

export interface LaunchOptions {
  project: Project;
  inputs: Pick<Brief, 'dependencies' | 'branches'>;
  settings: Settings;
  launcher: Launcher;
  sample?: number;
}

export interface StartedHop {
  subagent: Subagent;
  ended: ReturnType<Subagent['run']>;
}

/**
 * `held` if another project has one of its resources, and `overtaken` if the subtask moved on meanwhile.
 * The Return block is cleared first, so no tag is read twice.
 */
export async function startHop(tracked: Tracked, launch: LaunchOptions): Promise<StartedHop | 'held' | 'overtaken'> {
  const { subtask, progress } = tracked;
  const { revision } = progress;
  if (!existsSync(subtask.files.task)) return pauseSubtask(tracked, offTheBoard()).then(() => 'overtaken');
  const leases = leasesOfHop(tracked);
  if (leases.some((lease) => lease.liveOwner())) return 'held';
  const subagent = await launch.launcher.launch(tracked);
  try {
    if (!(await takeAll(leases, subagent.process))) {
      await subagent.dismiss();
      return 'held';
    }
    sealData(subtask.files.data);
    // A program's results need not have keys, so a later attempt would not replace them.
    if (progress.startsOver && (progress.redo || (progress.isForNewInput && subtask.plan.command)))
      voidData(subtask.files.data, progress.attempt);
    const checkpoint = { ...tracked.checkpoint, ...(progress.startsOver && { completed: 0 }) };
    await tracked.show({ running: checkpoint });
    const start = {
      revision,
      hop: progress.hop + 1,
      pid: subagent.process.pid,
      clock_ms: steadyClock(),
      ...checkpoint,
    };
    if (!tracked.claim) tracked.record({ type: 'hop_start', ...start, data_bytes: sizeOf(subtask.files.data) });
    if (!progress.open || progress.state === 'closed') {
      await subagent.dismiss();
      await tracked.show();
      return 'overtaken';
    }
    const { name, goal, language, budget } = launch.project;
    const ended = subagent.run({
      workspace: subtask.workspace.root,
      project: { name, goal, language, budget },
      plan: subtask.plan,
      ...launch.inputs,
      progress,
      checkpoint,
      parallel: launch.project.parallel ?? launch.settings.model.parallel,
      sample: launch.sample,
    });
    return { subagent, ended };
  } catch (error) {
    await subagent.dismiss();
    throw error;
  }
}

/** Records the reason first, so that whoever judges the hop knows it. The process is ended even if that write fails. */
export async function stopHop(tracked: TrackedSubtask, why: StopReason): Promise<void> {
  const owner = tracked.lease.liveOwner();
  if (!owner) return;
  try {
    tracked.record({ type: 'hop_stop', hop: tracked.progress.hop, why, clock_ms: steadyClock() });
  } finally {
    await endProcessTree(owner);
  }
}

export function releaseHop(tracked: Tracked, owner: ProcessId): void {
  for (const lease of leasesOfHop(tracked).reverse()) lease.release(owner);
}

/** Judges a hop that has ended, or a return tag that was written outside any hop. */
export async function judgeHop(
  tracked: Tracked,
  {
    wasSeenAlive,
    board,
    ...context
  }: Omit<CheckContext, 'subtask' | 'spent'> & { wasSeenAlive: boolean; board: Board },
): Promise<void> {
  const { subtask, progress } = tracked;
  const owner = progress.open && tracked.lease.lastOwner();
  if (owner) {
    // If another process is stopping the hop, its programs get the full grace period to finish writing.
    tracked.refresh();
    await (wasSeenAlive ? endProcessTree(owner, progress.open?.stoppedFor ? undefined : 0) : endOrphans(owner));
    releaseHop(tracked, owner);
  }
  tracked.refresh();
  const { claim } = tracked;
  if (tracked.flaw || (!claim && !progress.open)) return;
  const moved = hasProgressed(tracked);
  const isAsking = progress.open && progress.proposal;
  const check =
    claim?.tag === 'done' && !isAsking
      ? await checkDone(claim, progress, { ...context, subtask, spent: progress.spent })
      : undefined;
  if (check?.outcome === 'accepted') await outdateDependants(tracked, board);
  const isOnBoard = existsSync(subtask.files.task);
  const ending = { plan: subtask.plan, progress, claim, check, hasProgressed: moved, wasSeenAlive, isOnBoard };
  // The checks may have taken minutes, and a newer Return is judged in the next round.
  await tracked.judge(() =>
    isDeepStrictEqual(claim, tracked.claim)
      ? verdictOf(ending, { settings: context.settings.breaker, now: Date.now() })
      : undefined,
  );
  removeEarlierData(tracked);
}

/** Records a verdict for a subtask that has no open hop. */
export async function pauseSubtask(tracked: Tracked, why: Pick<Verdict, 'state' | 'reason' | 'cause'>): Promise<void> {
  const { failures, refusals } = tracked.progress;
  tracked.recordVerdict({ failures, refusals, ...why });
  if (existsSync(tracked.subtask.files.status)) await tracked.show();
}

function hasProgressed({ subtask, progress, checkpoint }: Tracked): boolean {
  if (!progress.open) return false;
  return (
    progress.open.hasProgressed ||
    checkpoint.completed > progress.bestCompleted ||
    hasDataAfter(subtask.files.data, progress.open.dataBytes)
  );
}
