import { join } from 'node:path';
import type { Project } from '../board/project.js';
import type { Planned } from '../board/subtask.js';
import { SUBTASK_GRANTS } from '../journal/grants.js';
import type { Placement } from '../repo/placement.js';
import { narrowed } from '../sandbox/sandbox.js';
import type { Plan, PlanSubtask } from './plan-file.js';
import { type SandboxKey, sandboxOf } from './sandbox-key.js';

// What subtasks get from the project that they join, or from the subagent that asks for them, unless they say otherwise.

export function inheritFromProject(plan: Plan, project: Project): Plan {
  const peers = project.subtasks.map((one) => one.rule?.template ?? one).filter(({ skill, agent }) => skill ?? agent);
  // An older project has only its subtasks to go by.
  const defaults = project.defaults ?? { agent: sharedBy(peers, 'agent') };
  const { agent, agent_args } = plan.agent ? plan : { ...defaults, agent_args: plan.agent_args ?? defaults.agent_args };
  const sandboxKey =
    plan.sandbox === undefined || plan.sandbox === true ? (project.sandbox ?? plan.sandbox) : plan.sandbox;
  const modelOf = (subtask: PlanSubtask): string | undefined => {
    const own = agentOf(subtask, agent);
    return subtask.command
      ? undefined
      : sharedBy(
          peers.filter((peer) => peer.agent === own),
          'model',
        );
  };
  // One that joins a coding job could change nothing without the job's rights.
  const coders = peers.filter(({ repo }) => repo);
  const rights = (['edit', 'commands'] as const).filter((one) => coders.every(({ grants }) => grants.includes(one)));
  const grantsOf = ({ command, repo, skill }: PlanSubtask): PlanSubtask['grants'] =>
    coders.length > 0 && rights.includes('edit') && !command && !skill && repo !== null ? rights : undefined;
  return {
    ...plan,
    agent,
    agent_args,
    repo: project.repo ? { ...repoKeyOf(project.repo), ...plan.repo } : plan.repo,
    sandbox: sandboxKey,
    subtasks: plan.subtasks.map((subtask) => ({
      ...subtask,
      model: subtask.model ?? modelOf(subtask),
      grants: subtask.grants ?? grantsOf(subtask),
    })),
  };
}

/** `base` is where their worktrees start. */
export function inheritFromSubagent(plan: Plan, parent: Planned, base = parent.repo?.base): Plan {
  const granted = SUBTASK_GRANTS.filter((grant) => parent.grants.includes(grant));
  const outer = parent.sandbox;
  /** Under a confined parent nothing is unconfined, and nothing is allowed more. */
  const confined = (own: SandboxKey, usual: SandboxKey): SandboxKey =>
    outer ? narrowed(sandboxOf(own || true, usual || outer, parent.cwd) ?? outer, outer) : own;
  const sandbox = confined(plan.sandbox, undefined);
  const subtasks = plan.subtasks.map((subtask): PlanSubtask => {
    const isAlike = !subtask.command && agentOf(subtask, plan.agent) === parent.agent;
    const wanted = subtask.grants ?? (subtask.command || agentOf(subtask, plan.agent) ? [] : granted);
    // A program is bound by no grants, so it has them all to give.
    const grants = wanted.filter((grant) => parent.command || granted.includes(grant));
    return {
      ...subtask,
      grants: grants.length > 0 ? grants : undefined,
      sandbox: confined(subtask.sandbox, sandbox),
      model: subtask.model ?? (isAlike ? parent.model : undefined),
      repo: subtask.repo === undefined && subtask.write_to && !plan.repo ? null : subtask.repo,
    };
  });
  return { ...plan, subtasks, sandbox, repo: plan.repo ?? (parent.repo && { ...repoKeyOf(parent.repo), base }) };
}

function repoKeyOf({ root, folder, base, setup, check }: Placement): NonNullable<Plan['repo']> {
  return { path: join(root, folder), base, setup, check };
}

function agentOf({ agent, skill, command }: PlanSubtask, usual: string | undefined): string | undefined {
  return agent ?? (skill || command ? undefined : usual);
}

function sharedBy(subtasks: Pick<Planned, 'agent' | 'model'>[], key: 'agent' | 'model'): string | undefined {
  const values = new Set(subtasks.map((one) => one[key]));
  return values.size === 1 ? [...values][0] : undefined;
}
