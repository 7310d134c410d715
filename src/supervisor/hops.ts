import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { hasDataAfter, sealData } from '../board/data-file.js';
import type { StopReason, Verdict } from '../board/line-events.js';
import type { Project } from '../board/project.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import type { TrackedLine } from '../board/tracked-line.js';
import type { Launcher, Subagent } from '../subagent/launcher.js';
import { steadyClock } from '../workspace/clock.js';
import { endOrphans, endProcessTree, type ProcessId } from '../workspace/processes.js';
import { sizeOf } from '../workspace/read.js';
import type { Settings } from '../workspace/settings.js';
import { checkDone } from './acceptance.js';
import { OFF_THE_BOARD } from './anti-drop-guard.js';
import { leasesOfHop, takeAll } from './leases.js';
import { verdictOf } from './verdict.js';

// The supervisor's actions. Each can be cut off at any point, and the next supervisor goes on from the files.

type Tracked = TrackedLine<PlannedSubtask>;

export interface Launch {
  project: Project;
  dependencies: Planned[];
  settings: Settings;
  launcher: Launcher;
  sample?: number;
}

export interface StartedHop {
  subagent: Subagent;
  ended: ReturnType<Subagent['run']>;
}

/**
 * `held` if another project has one of its resources, and `overtaken` if the line moved on meanwhile.
 * The Return block is cleared first, so no tag is read twice.
 */
export async function startHop(tracked: Tracked, launch: Launch): Promise<StartedHop | 'held' | 'overtaken'> {
  const { subtask, line } = tracked;
  const { revision } = line;
  if (!existsSync(subtask.files.task)) return pauseLine(tracked, OFF_THE_BOARD).then(() => 'overtaken');
  const leases = leasesOfHop(tracked);
  if (leases.some((lease) => lease.liveOwner())) return 'held';
  const subagent = await launch.launcher();
  try {
    if (!(await takeAll(leases, subagent.process))) {
      await subagent.dismiss();
      return 'held';
    }
    sealData(subtask.files.data);
    const checkpoint = { ...tracked.checkpoint, ...(line.startsOver && { completed: 0 }) };
    await tracked.show({ running: checkpoint });
    const start = { revision, hop: line.hop + 1, pid: subagent.process.pid, clock_ms: steadyClock(), ...checkpoint };
    if (!tracked.claim) tracked.record({ type: 'hop_start', ...start, data_bytes: sizeOf(subtask.files.data) });
    if (!line.open || line.state === 'closed') {
      await subagent.dismiss();
      await tracked.show();
      return 'overtaken';
    }
    const { name, goal, language, budget } = launch.project;
    const ended = subagent.run({
      workspace: subtask.workspace.root,
      project: { name, goal, language, budget },
      plan: subtask.plan,
      dependencies: launch.dependencies.map(({ id, name }) => ({ id, name })),
      line,
      checkpoint,
      sample: launch.sample,
    });
    return { subagent, ended };
  } catch (error) {
    await subagent.dismiss();
    throw error;
  }
}

/** The reason is journalled first, so that whoever judges the hop knows why it died. A full disk does not spare it. */
export async function stopHop(tracked: TrackedLine, why: StopReason): Promise<void> {
  const owner = tracked.lease.liveOwner();
  if (!owner) return;
  try {
    tracked.record({ type: 'hop_stop', hop: tracked.line.hop, why });
  } finally {
    await endProcessTree(owner);
  }
}

export function releaseHop(tracked: Tracked, owner: ProcessId): void {
  for (const lease of leasesOfHop(tracked).reverse()) lease.release(owner);
}

/** For a hop whose process has gone or been released, or a Return that was written outside any hop. */
export async function judgeHop(
  tracked: Tracked,
  { settings, wasWitnessed, signal }: { settings: Settings; wasWitnessed: boolean; signal: AbortSignal },
): Promise<void> {
  const { subtask, line } = tracked;
  const owner = line.open && tracked.lease.lastOwner();
  if (owner) {
    // Another process may be stopping it, and its programs are owed the rest of their time to finish writing.
    tracked.refresh();
    await (wasWitnessed ? endProcessTree(owner, line.open?.stoppedFor ? undefined : 0) : endOrphans(owner));
    releaseHop(tracked, owner);
  }
  tracked.refresh();
  const { claim } = tracked;
  if (tracked.flaw || (!claim && !line.open)) return;
  const progress = hasProgressed(tracked);
  const isAsking = line.open && line.proposal;
  const check = claim?.tag === 'done' && !isAsking ? await checkDone(claim, { subtask, settings, signal }) : undefined;
  const isOnBoard = existsSync(subtask.files.task);
  const ending = { plan: subtask.plan, line, claim, check, hasProgressed: progress, wasWitnessed, isOnBoard };
  // The checks may have taken minutes, and a newer Return is judged in the next round.
  await tracked.judge(() =>
    isDeepStrictEqual(claim, tracked.claim)
      ? verdictOf(ending, { settings: settings.breaker, now: Date.now() })
      : undefined,
  );
}

/** Closes a line between hops. */
export async function pauseLine(tracked: Tracked, why: Pick<Verdict, 'state' | 'reason' | 'cause'>): Promise<void> {
  const { failures, refusals } = tracked.line;
  tracked.recordVerdict({ failures, refusals, ...why });
  if (existsSync(tracked.subtask.files.status)) await tracked.show();
}

function hasProgressed({ subtask, line, checkpoint }: Tracked): boolean {
  if (!line.open) return false;
  return (
    line.open.hasProgressed ||
    checkpoint.completed > line.bestCompleted ||
    hasDataAfter(subtask.files.data, line.open.dataBytes)
  );
}
