import { existsSync } from 'node:fs';
import type { Project } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { SubtaskView } from '../board/view.js';
import { hasModel } from '../models/connect.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { freedSubtasks } from './budgets.js';
import { removeEarlierData } from './outdate.js';

type Tracked = TrackedSubtask<PlannedSubtask>;
type Reopening = { workspace: Workspace; project: Project; settings: Settings };

/**
 * Gives the test for a subtask whose reason to stop may have passed: a sample has ended, a model is now set, a budget
 * was raised, or the disk or the server was at fault.
 */
export function reopenTest(
  subtasks: Tracked[],
  { workspace, project, settings }: Reopening,
): (tracked: Tracked) => boolean {
  const freed = new Set(freedSubtasks(workspace, project, subtasks));
  return (tracked) => {
    const { cause } = tracked.progress;
    return (
      cause === 'sample' ||
      cause === 'disk' ||
      cause === 'outage' ||
      (cause === 'no_model' && hasModel(settings)) ||
      (cause === 'budget' && freed.has(tracked))
    );
  };
}

/** A subtask has stopped for want of a model, and a new supervisor would have none either. */
export function lacksModel(views: SubtaskView[], settings: Settings): boolean {
  return views.some(({ cause }) => cause === 'no_model') && !hasModel(settings);
}

/** Prepares each subtask for a new supervisor, and retries those that pass `reopenTest`. */
export function reopener(subtasks: Tracked[], context: Reopening): (tracked: Tracked) => Promise<void> {
  const reopens = reopenTest(subtasks, context);
  return async (tracked) => {
    if (tracked.flaw) return;
    removeEarlierData(tracked);
    if (reopens(tracked)) tracked.record({ type: 'retried', is_automatic: true });
    if (isStatusBehind(tracked) && existsSync(tracked.subtask.files.task)) await tracked.show();
  };
}

/** True after a crash between recording a verdict and writing the status file. */
function isStatusBehind({ progress, status }: Tracked): boolean {
  const isOff = status.state !== progress.state || (progress.state === 'waiting' && status.return !== undefined);
  return progress.revision > 0 && (isOff || status.digest === progress.judgedStatus);
}
