import { findProject } from '../../board/lookup.js';
import { BOARD_TOOL_NAMES } from '../../subagent/board-tools.js';
import { InputError } from '../../system/errors.js';
import { lendTools } from '../../tools/lent-tools.js';
import type { Tool } from '../../tools/tool.js';
import type { Workspace } from '../../workspace/paths.js';
import { type SpawnOptions, type SpawnResult, spawn } from './spawn.js';

/** `spawn`, with functions of this process as tools of the subagents. */
export async function spawnWithTools(
  workspace: Workspace,
  { tools, ...options }: SpawnOptions & { tools?: Tool[] },
): Promise<SpawnResult> {
  if (!tools) return spawn(workspace, options);
  const problems = tools.flatMap(({ name }, index) => {
    if (!/^[\w-]{1,64}$/.test(name)) return `"${name}": use up to 64 letters, digits, _ and -.`;
    const isTaken = BOARD_TOOL_NAMES.includes(name) || tools.findIndex((other) => other.name === name) < index;
    return isTaken ? `"${name}": that name is taken. Choose another.` : [];
  });
  if (options.detach && tools.length > 0) problems.push('They run in this process, so the spawn cannot be detached.');
  if (problems.length > 0) throw InputError.listing('The tools need mending', problems);
  const project = findProject(workspace, options.project).name;
  return lendTools({ workspace, project }, tools, () => spawn(workspace, { ...options, project }));
}
