import { existsSync } from 'node:fs';
import { hasDataAfter, sealData } from '../board/data-file.js';
import type { StopReason, Verdict } from '../board/line-events.js';
import type { Project } from '../board/project.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import type { TrackedLine } from '../board/tracked-line.js';
import type { Launcher } from '../subagent/launcher.js';
import { endProcessTree } from '../workspace/processes.js';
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

/** `held` if another project has one of its resources. The Return block is cleared first, so no tag is read twice. */
export async function startHop(
  tracked: Tracked,
  launch: Launch,
): Promise<{ ended: Promise<void> } | 'held' | 'closed'> {
  const { subtask, line } = tracked;
  if (!existsSync(subtask.files.task)) return pauseLine(tracked, OFF_THE_BOARD).then(() => 'closed');
  const leases = leasesOfHop(tracked);
  if (leases.some((lease) => lease.liveOwner())) return 'held';
  const subagent = await launch.launcher();
  try {
    if (!(await takeAll(leases, subagent.process))) {
      subagent.dismiss();
      return 'held';
    }
    sealData(subtask.files.data);
    await tracked.show('running');
    const { checkpoint } = tracked;
    const start = { hop: line.hop + 1, pid: subagent.process.pid, completed: checkpoint.completed };
    tracked.record({ type: 'hop_start', ...start, data_bytes: sizeOf(subtask.files.data) });
    const { name, goal, language, budget } = launch.project;
    const ended = subagent.run({
      workspace: subtask.workspace.root,
      project: { name, goal, language, budget },
      plan: subtask.plan,
      dependencies: launch.dependencies.map(({ id, name }) => ({ id, name })),
      line,
      checkpoint,
      isLastTry: line.failures + 1 >= launch.settings.breaker.limit,
      sample: launch.sample,
    });
    return { ended };
  } catch (error) {
    subagent.dismiss();
    throw error;
  }
}

/** The reason is journalled first, so that whoever judges the hop knows why it died. */
export async function stopHop(tracked: TrackedLine, why: StopReason): Promise<void> {
  const owner = tracked.lease.liveOwner();
  if (!owner) return;
  tracked.record({ type: 'hop_stop', hop: tracked.line.hop, why });
  await endProcessTree(owner);
}

/** For a hop whose process has gone, or a Return that was written outside any hop. */
export async function judgeHop(
  tracked: Tracked,
  { settings, wasWitnessed, signal }: { settings: Settings; wasWitnessed: boolean; signal: AbortSignal },
): Promise<void> {
  const { subtask, line } = tracked;
  const owner = line.open && tracked.lease.lastOwner();
  if (owner) {
    await endProcessTree(owner, 0);
    for (const lease of leasesOfHop(tracked).reverse()) lease.release(owner);
  }
  tracked.refresh();
  const { claim } = tracked;
  if (!claim && !line.open) return;
  const check = claim?.tag === 'done' ? await checkDone(claim, { subtask, settings, signal }) : undefined;
  const isOnBoard = existsSync(subtask.files.task);
  const ending = {
    plan: subtask.plan,
    line,
    claim,
    check,
    hasProgressed: hasProgressed(tracked),
    wasWitnessed,
    isOnBoard,
  };
  const verdict = verdictOf(ending, { settings: settings.breaker, now: Date.now() });
  tracked.record({ type: 'verdict', ...verdict });
  if (!isOnBoard) return;
  const isStartingOver = verdict.new_attempt && verdict.state === 'waiting';
  await tracked.show(
    line.state,
    isStartingOver ? { ...tracked.checkpoint, completed: 0 } : (claim ?? tracked.checkpoint),
  );
}

/** Closes a line between hops. */
export async function pauseLine(tracked: Tracked, why: Pick<Verdict, 'state' | 'reason' | 'cause'>): Promise<void> {
  const { failures, refusals } = tracked.line;
  tracked.record({ type: 'verdict', failures, refusals, ...why });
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
