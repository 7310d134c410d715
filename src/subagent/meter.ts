import type { ModelCall } from '../board/budget.js';
import { recordEvent } from '../board/events.js';
import { type Project, projectJournal } from '../board/project.js';
import type { Planned, PlannedSubtask } from '../board/subtask.js';
import { Journal } from '../journal/journal.js';
import type { Workspace } from '../workspace/paths.js';

/**
 * A call goes on the subtask's account and on the project's, where the other subagents see it, and on those of its
 * parents. None waits for the disk: the reply that was paid for is journalled next, and a kill before then loses it.
 */
export function charge(subtask: PlannedSubtask, call: ModelCall): void {
  recordEvent(subtask, call, { sync: false });
  chargeAbove(subtask, call);
}

/** A new `Journal` reads its file's version before its first append, so each subtask keeps one. */
const projectJournals = new WeakMap<PlannedSubtask, Journal>();

/** For a call that is in the subtask's own journal already. */
export function chargeAbove(subtask: PlannedSubtask, call: ModelCall): void {
  const { workspace, project, plan } = subtask;
  const journal = projectJournals.get(subtask) ?? projectJournal(workspace, project);
  projectJournals.set(subtask, journal);
  journal.append({ ...call, subtask: plan.id }, { sync: false });
  chargeEach(workspace, plan.parents, call);
}

/** For a call that belongs to no one subtask, such as the planner's. */
export function chargeProject(workspace: Workspace, project: Project, call: ModelCall): void {
  projectJournal(workspace, project.name).append(call);
  chargeEach(workspace, project.subtasks[0]?.parents ?? [], call);
}

function chargeEach(workspace: Workspace, payers: Planned['parents'], call: ModelCall): void {
  for (const payer of payers) {
    projectJournal(workspace, payer.project).append({ ...call, subtask: payer.id }, { sync: false });
    new Journal(workspace, payer.session_key).append(call, { sync: false });
  }
}
