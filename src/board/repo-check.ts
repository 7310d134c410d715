import { Check } from '../repo/check.js';
import { projectJournal } from './project.js';
import type { PlannedSubtask } from './subtask.js';

/** Leaves the hop time to report a check that never ends. */
const SHARE_OF_TIMEOUT = 0.9;

/** A subtask's `repo.check`, to be run in its own worktree or in another of its project. */
export function checkOf({ workspace, project, plan }: PlannedSubtask, where = plan.repo): Check | undefined {
  const { repo, timeout_seconds } = plan;
  if (!repo?.check || !where) return undefined;
  const command = {
    argv: repo.check,
    folder: repo.folder,
    timeoutMs: Math.ceil(timeout_seconds * 1000 * SHARE_OF_TIMEOUT),
  };
  return new Check(where, command, projectJournal(workspace, project));
}
