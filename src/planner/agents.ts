import { realpathSync } from 'node:fs';
import { SUBTASK_GRANTS } from '../journal/grants.js';
import { isUrl } from '../sources/source.js';
import { argsWith, findPreset } from '../subagent/agents/agent-presets.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { findProgram } from '../system/programs.js';
import type { AgentPreset } from '../workspace/agent-preset.js';
import { CLI_FILE } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import type { ExpandedSubtask } from './for-each.js';
import type { Plan } from './plan-file.js';

/** The plan's agent is the default for subtasks that name no skill, command or agent. */
function agentOf(subtask: ExpandedSubtask, plan: Plan): string | undefined {
  return subtask.agent ?? (subtask.skill || subtask.command ? undefined : plan.agent);
}

/** Their placeholders stay, because the paths are known only when the subtask has its name and its worktree. */
function grantArgs({ grant_args }: AgentPreset, subtask: ExpandedSubtask): string[] {
  const { grants = [], sources = [], rule } = subtask;
  if (!grants.includes('edit')) return [];
  const findsSources = rule !== undefined && rule.from.length > 0 && !rule.variable;
  const mayHaveUrls = findsSources || sources.some(({ source }) => isUrl(source));
  const kinds = [
    ...SUBTASK_GRANTS.filter((grant) => grants.includes(grant)),
    ...(mayHaveUrls ? ['urls' as const] : []),
  ];
  return kinds.flatMap((kind) => grant_args[kind]);
}

/** Resolves `agent` to the exact command that will run, so that the approval shows it. */
export function withAgentCommand(
  subtask: ExpandedSubtask,
  { plan, folder, settings }: { plan: Plan; folder: string; settings: Settings },
): ExpandedSubtask {
  const { agent_args: ownArgs, ...rest } = subtask;
  const agent = agentOf(subtask, plan);
  if (agent === undefined) {
    if (ownArgs) throw new InputError(t`agent_args needs an agent. Name one, or remove it.`);
    return subtask;
  }
  if (subtask.skill || subtask.command)
    throw new InputError(t`it takes the place of a skill or a command. Keep one of them.`);
  const preset = findPreset(agent, settings);
  const extra = ownArgs ?? (agent === plan.agent ? plan.agent_args : undefined) ?? [];
  const isConfined = Boolean(subtask.sandbox ?? plan.sandbox);
  const command = [
    ...preset.command,
    ...argsWith(preset.model_args, 'model', subtask.model),
    // In the sandbox, our commands run outside it, and write to the board from there.
    ...grantArgs(preset, subtask).filter((word) => !(isConfined && word.includes('{board}'))),
    ...(isConfined ? preset.sandbox.args : []),
    ...extra,
  ];
  const program = findProgram(command[0] ?? '', folder);
  if (program && realpathSync(program) === realpathSync(CLI_FILE)) {
    throw new InputError(t`${program} is this program, not ${agent}. Install that, and put it first on the PATH.`);
  }
  return { ...rest, agent, command };
}
