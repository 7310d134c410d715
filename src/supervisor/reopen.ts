import { existsSync } from 'node:fs';
import { overBudget, totalSpent } from '../board/budget.js';
import type { Project } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { hasModel } from '../models/connect.js';
import type { Settings } from '../workspace/settings.js';

type Tracked = TrackedSubtask<PlannedSubtask>;

/**
 * Gives the test for a subtask whose reason to stop may have passed: a sample has ended, a model is now set, a budget
 * was raised, or the disk or the server was at fault.
 */
export function reopenTest(subtasks: Tracked[], project: Project, settings: Settings): (tracked: Tracked) => boolean {
  const isProjectSpent = overBudget(
    'project',
    project.budget,
    totalSpent(subtasks.map(({ progress }) => progress.spent)),
  );
  return ({ progress, subtask }) => {
    const hasBudget = !isProjectSpent && !overBudget('subtask', subtask.plan.budget, progress.spent);
    return (
      progress.cause === 'sample' ||
      progress.cause === 'disk' ||
      progress.cause === 'outage' ||
      (progress.cause === 'no_model' && hasModel(settings)) ||
      (progress.cause === 'budget' && hasBudget)
    );
  };
}

/** Prepares each subtask for a new supervisor, and retries those that pass `reopenTest`. */
export function reopener(
  subtasks: Tracked[],
  project: Project,
  settings: Settings,
): (tracked: Tracked) => Promise<void> {
  const reopens = reopenTest(subtasks, project, settings);
  return async (tracked) => {
    if (tracked.flaw) return;
    if (reopens(tracked)) tracked.record({ type: 'retried', is_automatic: true });
    if (isStatusBehind(tracked) && existsSync(tracked.subtask.files.task)) await tracked.show();
  };
}

/** True after a crash between recording a verdict and writing the status file. */
function isStatusBehind({ progress, status }: Tracked): boolean {
  const isOff = status.state !== progress.state || (progress.state === 'waiting' && status.return !== undefined);
  return progress.revision > 0 && (isOff || status.digest === progress.judgedStatus);
}
