import { tablePartOf } from '../board/family-tables.js';
import { type Holder, withMembers } from '../board/links.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Brief } from '../subagent/launch/launcher.js';

/** A project's subtasks. */
export interface Board {
  subtasks: ReadonlyMap<string, TrackedSubtask<PlannedSubtask>>;
  announce?(tracked: TrackedSubtask): void;
}

/** Finds a plan by its id, unless it is that of a member that was withdrawn. */
export function standingPlans({ subtasks }: Board): (id: string) => Planned | undefined {
  return (id) => (subtasks.get(id)?.progress.left_out === 'withdrawn' ? undefined : subtasks.get(id)?.subtask.plan);
}

/** Whose data a hop gets, and which branches it starts from. */
export function inputsOf(plan: Planned, board: Board): Pick<Brief, 'dependencies' | 'branches'> {
  const planOf = standingPlans(board);
  const isSkipped = (id: string): boolean => board.subtasks.get(id)?.progress.left_out === 'skipped';
  const skippedHeads = plan.depends_on.filter(isSkipped).flatMap((id) => (planOf(id)?.rule && planOf(id)) || []);
  const dependencies = [...withMembers(plan.depends_on, planOf), ...skippedHeads].map((one) => {
    const { id, name, fields, each, records, verified_by }: Holder = one;
    return {
      id,
      name,
      fields,
      each,
      records,
      verified_by,
      part: tablePartOf(one, planOf),
      is_skipped: isSkipped(id) || undefined,
    };
  });
  return { dependencies, branches: plan.repo && startingBranches(board)(plan.repo.after) };
}

/**
 * Gives the branches to start from, in place of the planned ones. A subtask that was skipped may have no branch, so
 * those that it would have started from stand in, as far as their work has been done.
 */
export function startingBranches({ subtasks }: Board): (planned: string[]) => string[] {
  const standIns = new Map<string, string[]>();
  for (const { subtask, progress } of subtasks.values()) {
    const { repo, members = [] } = subtask.plan;
    if (!repo || progress.state === 'done' || progress.builtOn?.commit) continue;
    const ofMembers = members.flatMap((id) => subtasks.get(id)?.subtask.plan.repo?.branch ?? []);
    standIns.set(repo.branch, [...repo.after, ...ofMembers]);
  }
  return (planned) => {
    const found = new Set(planned);
    for (const branch of found) for (const other of standIns.get(branch) ?? []) found.add(other);
    return [...found].filter((branch) => !standIns.has(branch));
  };
}
