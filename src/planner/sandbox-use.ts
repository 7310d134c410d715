import { templateOf } from '../board/links.js';
import type { Project } from '../board/project.js';
import { commandsIn, type Planned } from '../board/subtask.js';
import { sandboxProblem } from '../sandbox/check.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { writeProblem } from '../sandbox/writable.js';
import type { Workspace } from '../workspace/paths.js';

/** Why the sandboxes that a project asks for cannot be had. With workers, the machine that runs a hop answers for itself. */
export async function whyNotConfined(
  workspace: Workspace,
  { subtasks, sandbox }: Project,
  { hasWorkers = false } = {},
): Promise<string | undefined> {
  const confined = subtasks.flatMap(({ repo, cwd, sandbox: own }) => (own ? { own, origin: repo?.root ?? cwd } : []));
  for (const { own, origin } of confined) {
    const problem = own.write.length > 0 && writeProblem(workspace, own, origin);
    if (problem) return problem;
  }
  return (sandbox || confined.length > 0) && !hasWorkers ? sandboxProblem() : undefined;
}

/** For the approval: each different sandbox, or the lack of one, with the subtasks that have it if there are several. */
export function sandboxesOf({
  subtasks,
  acceptance,
}: Project): { sandbox?: Sandbox; names: string[]; hasAgent: boolean }[] {
  const groups = new Map<string, Planned[]>();
  for (const task of subtasks.map(templateOf)) {
    if (!task.sandbox && !runsPrograms(task) && commandsIn(acceptance).length === 0) continue;
    const key = JSON.stringify(task.sandbox ?? null);
    if (!groups.get(key)?.push(task)) groups.set(key, [task]);
  }
  return [...groups.values()].map((tasks) => ({
    sandbox: tasks[0]?.sandbox,
    names: groups.size > 1 ? tasks.map(({ name }) => name) : [],
    hasAgent: tasks.some(({ agent }) => agent),
  }));
}

function runsPrograms({ command, grants, acceptance, repo }: Planned): boolean {
  return (
    Boolean(command || repo?.setup || repo?.check) || grants.includes('commands') || commandsIn(acceptance).length > 0
  );
}
