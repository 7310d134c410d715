import type { Progress } from './progress.js';
import type { Planned } from './subtask.js';

// What a subtask waits for, and whose data it gets. They differ only where a plan grows.

/** Its dependencies, its menders and, for the head of a family, its members. */
export function awaitedBy(plan: Pick<Planned, 'depends_on' | 'members' | 'menders'>): string[] {
  const { depends_on, members, menders } = plan;
  return members || menders ? [...depends_on, ...(members ?? []), ...(menders ?? [])] : depends_on;
}

/** Whether those that wait for this subtask may go on. Takes a `Progress` or a view. */
export function isMet({ state, left_out }: Pick<Progress, 'state' | 'left_out'>): boolean {
  return state === 'done' || (state === 'closed' && left_out !== undefined);
}

/** A subtask with data, and the ids of the verifiers that it was reached through. */
export type Holder = Planned & { verified_by?: string[] };

/** The subtasks that hold the data of these, where a head stands for its members and a verifier for what it checks. */
export function withMembers(ids: string[], planOf: (id: string) => Planned | undefined): Holder[] {
  const holders = new Map<string, Holder>();
  const add = (id: string, verifiers: string[], isMember = false): void => {
    const plan = planOf(id);
    if (!plan || (isMember && plan.family?.is_check)) return;
    if (plan.rule) for (const member of plan.members ?? []) add(member, verifiers, true);
    else if (plan.verify) for (const checked of plan.verify) add(checked, [...verifiers, id]);
    else {
      const verified_by = [...new Set([...(holders.get(id)?.verified_by ?? []), ...verifiers])];
      holders.set(id, verified_by.length > 0 ? { ...plan, verified_by } : plan);
    }
  };
  for (const id of ids) add(id, []);
  return [...holders.values()];
}

/** For a head, what its family may do: its template, with the criteria that end its rounds. Any other is itself. */
export function templateOf(plan: Planned): Planned {
  if (!plan.rule) return plan;
  const { template, repeat } = plan.rule;
  const until = typeof repeat?.until === 'object' ? repeat.until : [];
  return { ...template, name: plan.name, repo: plan.repo, acceptance: [...template.acceptance, ...until] };
}

/** The name that the plan gave it, without any variable. With `sources_from`, the head itself has another. */
export function familyName({ name, rule }: Planned): string {
  return rule && !rule.variable ? rule.template.name : name;
}

/** Without the members that their rule no longer makes, for a reader that has no views. */
export function withoutWithdrawn<One extends { id: string; plan?: Planned }>(subtasks: One[]): One[] {
  const members = new Set(subtasks.flatMap(({ plan }) => plan?.members ?? []));
  return subtasks.filter(({ id, plan }) => !plan?.family || members.has(id));
}
