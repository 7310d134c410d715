import type { Planned } from '../board/subtask.js';
import { tidyNames } from '../system/text.js';
import type { CheckedPlan } from './check-plan.js';
import { skillOf } from './check-subtask.js';
import type { Names } from './names.js';
import { sandboxOf } from './sandbox-key.js';

const DEFAULT_TIMEOUT_SECONDS = 1800;
const DEFAULT_HOP_CAP = 200;

/** A checked plan's subtasks, with their names and defaults. */
export function plannedOf({ plan, folder, sources, existing = [] }: CheckedPlan, names: Names): Planned[] {
  const named = new Map(plan.subtasks.map(({ name, rule }) => [name, names(rule?.headName ?? name)]));
  const ids = new Map([
    ...existing.map(({ name, id }) => [name, id] as const),
    ...[...named].map(([name, { id }]) => [name, id] as const),
  ]);
  const idsOf = (list: string[] = []): string[] => [...new Set(list)].map((name) => ids.get(name) as string);
  return plan.subtasks.map(({ rule, ...subtask }, index): Planned => {
    const task = {
      ...(named.get(subtask.name) as ReturnType<Names>),
      ...subtask,
      skill: subtask.command ? undefined : skillOf(subtask),
      cwd: folder,
      repo: undefined,
      sources: sources[index] ?? [],
      depends_on: idsOf(subtask.depends_on),
      verify: subtask.verify && idsOf(subtask.verify),
      resources: subtask.resources && tidyNames(subtask.resources),
      labels: subtask.labels && tidyNames(subtask.labels),
      weight: subtask.weight ?? 1,
      timeout_seconds: subtask.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS,
      acceptance: subtask.acceptance ?? [],
      delivery: subtask.delivery ?? false,
      grants: subtask.grants ?? [],
      sandbox: sandboxOf(subtask.sandbox, plan.sandbox, folder),
      budget: { hops: DEFAULT_HOP_CAP, ...subtask.budget },
      parents: [],
      task_digest: '',
    };
    if (!rule) return task;
    const { texts, from, headName: _name, ...bounds } = rule;
    // Until `withRules`, it stands in the plan as its template, waiting for what it takes its findings from.
    const template = { ...task, ...texts };
    return {
      ...task,
      depends_on: [...new Set([...idsOf(from), ...task.depends_on])],
      rule: { ...bounds, from: idsOf(from), template },
    };
  });
}

/** Makes each subtask with a rule the head of a family. It runs nothing itself, and its branch gathers its members'. */
export function withRules(placed: Planned[], { plan }: CheckedPlan): Planned[] {
  return placed.map((task, index) => {
    const { id, session_key, depends_on, timeout_seconds, parents, rule, repo, sandbox } = task;
    if (!rule) return task;
    return {
      ...{ id, name: plan.subtasks[index]?.rule?.headName ?? task.name, session_key, goal: rule.template.goal },
      ...{ cwd: rule.template.cwd, depends_on, timeout_seconds, parents, repo, sandbox, rule, members: [] },
      ...{
        sources: [],
        resources: [],
        acceptance: [],
        delivery: false,
        grants: [],
        weight: 0,
        budget: {},
        task_digest: '',
      },
    };
  });
}
