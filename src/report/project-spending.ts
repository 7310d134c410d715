import { addCall, type Spent, totalSpent } from '../board/budget.js';
import { type Project, projectJournal } from '../board/project.js';
import { Journal } from '../journal/journal.js';
import type { Workspace } from '../workspace/paths.js';

export const HAND_WRITTEN_JOURNAL = 'hand-written';

/** Where a project's model calls are on record or, without one, those made for the hand-written subtasks. */
export function accountsOf(workspace: Workspace, project: Project | undefined): Journal {
  return project ? projectJournal(workspace, project.name) : new Journal(workspace, HAND_WRITTEN_JOURNAL);
}

/** By the subtasks, and by planning and aggregating, which are on no subtask's account. */
export function spentOn(
  workspace: Workspace,
  { project, views }: { project?: Project; views: { spent: Spent }[] },
): Spent {
  return addOverhead(totalSpent(views.map((view) => view.spent)), accountsOf(workspace, project));
}

/** Adds the calls of no subtask that have come into the accounts since they were last read. */
export function addOverhead(spent: Spent, accounts: Journal): Spent {
  for (const record of accounts.readNew())
    if (record.type === 'model_call' && record.subtask === undefined) addCall(spent, record);
  return spent;
}
