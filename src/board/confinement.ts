import { join } from 'node:path';
import type { Confinement } from '../sandbox/confinement.js';
import type { Workspace } from '../workspace/paths.js';
import type { Project } from './project.js';
import { filesOf, outputFolder, type PlannedSubtask, scratchFolder, type Task } from './subtask.js';

/** For a subtask's programs, or undefined if it has no sandbox. On a worker, `task` has the paths of that machine. */
export function confinementOf(subtask: PlannedSubtask, task: Task = subtask.plan): Confinement | undefined {
  const { workspace, files } = subtask;
  const { sandbox, repo } = task;
  if (!sandbox) return undefined;
  return {
    workspace,
    sandbox,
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

/** For the plan's own acceptance commands. They may run what a confined subtask wrote, so one such subtask confines them too. */
export function projectConfinement(workspace: Workspace, project: Project): Confinement | undefined {
  const { name, subtasks, output } = project;
  const sandbox = project.sandbox ?? subtasks.find((task) => task.sandbox)?.sandbox;
  if (!sandbox) return undefined;
  const results = subtasks.flatMap(({ id }) => [filesOf(workspace, id).data, outputFolder({ workspace, id })]);
  const origin = subtasks[0]?.cwd ?? workspace.outputs;
  return { workspace, sandbox, folder: join(workspace.outputs, name), origin, inputs: [output, ...results] };
}
