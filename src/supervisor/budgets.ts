import { type Budget, MEASURES, overBudget, totalSpent } from '../board/budget.js';
import { type Project, subtasksOf, updateProject } from '../board/project.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import type { Workspace } from '../workspace/paths.js';
import { refuseSubagent } from './nesting.js';

/**
 * Sets the project's caps or, with `id`, one subtask's. A used-up cap at the other level is raised to the same amount,
 * since it would still block the work.
 */
export function raiseBudget(workspace: Workspace, project: Project, caps: Budget, id?: string): Promise<Project> {
  refuseSubagent(workspace, 'change a budget');
  const spent = new Map(
    subtasksOf(workspace, project).map((subtask) => [subtask.id, new TrackedSubtask(subtask).progress.spent]),
  );
  const projectSpent = totalSpent(spent.values());
  return updateProject(workspace, project.name, (stored) => {
    for (const measure of MEASURES) {
      const cap = caps[measure];
      if (cap === undefined) continue;
      const raise = (budget: Budget): void => {
        budget[measure] = Math.max(cap, budget[measure] ?? 0);
      };
      if (id === undefined) stored.budget[measure] = cap;
      else if (overBudget('project', stored.budget, projectSpent, [measure])) raise(stored.budget);
      for (const plan of stored.subtasks) {
        const isUsedUp = overBudget('subtask', plan.budget, spent.get(plan.id) ?? projectSpent, [measure]);
        if (plan.id === id) plan.budget[measure] = cap;
        else if (id === undefined && isUsedUp) raise(plan.budget);
      }
    }
  });
}
