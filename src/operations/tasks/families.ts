import { findProject } from '../../board/lookup.js';
import { subtasksOf } from '../../board/project.js';
import { hasEnded } from '../../board/state.js';
import type { PlannedSubtask } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { viewOf } from '../../board/view.js';

/** Empty unless it is the head of a family. */
export function membersOf({ subtask }: TrackedSubtask): TrackedSubtask<PlannedSubtask>[] {
  const { workspace, project, plan, id } = subtask;
  if (!plan?.rule) return [];
  return subtasksOf(workspace, findProject(workspace, project))
    .filter((one) => one.plan.family?.head === id)
    .map((one) => new TrackedSubtask(one))
    .filter(({ progress }) => progress.left_out !== 'withdrawn');
}

export function openMembersOf(head: TrackedSubtask): TrackedSubtask<PlannedSubtask>[] {
  return membersOf(head).filter((member) => !hasEnded(viewOf(member).state));
}
