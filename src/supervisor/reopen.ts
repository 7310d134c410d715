import { existsSync } from 'node:fs';
import { overBudget, totalSpent } from '../board/budget.js';
import type { Project } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedLine } from '../board/tracked-line.js';
import { hasModel } from '../models/connect.js';
import type { Settings } from '../workspace/settings.js';

/** Lets go on the lines whose reason to stop has passed: a sample is over, a model is set, or a budget was raised. */
export async function reopenLines(
  lines: TrackedLine<PlannedSubtask>[],
  project: Project,
  settings: Settings,
): Promise<void> {
  const isProjectSpent = overBudget('project', project.budget, totalSpent(lines.map(({ line }) => line.spent)));
  for (const tracked of lines) {
    const { line, subtask } = tracked;
    const hasBudget = !isProjectSpent && !overBudget('subtask', subtask.plan.budget, line.spent);
    if (
      line.cause === 'sample' ||
      (line.cause === 'no_model' && hasModel(settings)) ||
      (line.cause === 'budget' && hasBudget)
    ) {
      tracked.record({ type: 'retried' });
      await tracked.show();
    }
  }
}

/** A crash between a verdict and its status file leaves the file behind the journal. */
export async function mendStatusFiles(lines: TrackedLine[]): Promise<void> {
  for (const tracked of lines) {
    const { line, status, claim, subtask } = tracked;
    const isBehind = status.state !== line.state || (line.state === 'waiting' && status.return);
    if (isBehind && line.hop > 0 && !line.open && !claim && existsSync(subtask.files.task)) await tracked.show();
  }
}
