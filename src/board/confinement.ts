import type { Confinement } from '../sandbox/confinement.js';
import { filesOf, outputFolder, type PlannedSubtask, scratchFolder, type Task } from './subtask.js';

/** For a subtask's programs, or undefined if it has no sandbox. On a worker, `task` has the paths of that machine. */
export function confinementOf(subtask: PlannedSubtask, task: Task = subtask.plan): Confinement | undefined {
  const { workspace, id, files } = subtask;
  const { sandbox, repo } = task;
  if (!sandbox) return undefined;
  return {
    workspace,
    sandbox,
    name: id,
    folder: repo?.worktree ?? outputFolder(subtask),
    origin: repo?.root ?? task.cwd,
    inputs: [
      ...Object.values(files),
      scratchFolder(subtask),
      ...task.sources.map(({ location }) => location),
      ...task.depends_on.flatMap((other) => [filesOf(workspace, other).data, outputFolder({ workspace, id: other })]),
    ],
  };
}
