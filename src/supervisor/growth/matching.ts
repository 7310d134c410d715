import type { Planned } from '../../board/subtask.js';

/** A dependency on another family is on those of its members that agree in the variables that both have. */
export class Matcher {
  private readonly indexes = new Map<string, Map<string, string[]>>();

  constructor(private readonly planOf: (id: string) => Planned | undefined) {}

  /** What a member with these variables depends on, where its template names `id`. */
  matching(id: string, variables: Planned['variables'] = {}): string[] {
    const { rule, members = [] } = this.planOf(id) ?? {};
    const theirs = rule?.variable ? [rule.variable, ...Object.keys(rule.lists ?? {})] : [];
    const shared = theirs.filter((name) => Object.hasOwn(variables, name));
    if (shared.length === 0) return [id];
    const keyOf = (values: Planned['variables']): string => JSON.stringify(shared.map((name) => values?.[name]));
    const index = this.indexes.get(id) ?? new Map<string, string[]>();
    for (const member of this.indexes.has(id) ? [] : members) {
      const key = keyOf(this.planOf(member)?.variables);
      if (!index.get(key)?.push(member)) index.set(key, [member]);
    }
    this.indexes.set(id, index);
    return index.get(keyOf(variables)) ?? [];
  }

  /** False once a family that the member depends on has other members for it. */
  isCurrent({ family, variables, depends_on }: Planned, template: Pick<Planned, 'depends_on'>): boolean {
    if (family?.round !== 1 || !variables) return true;
    const wanted = new Set(template.depends_on.flatMap((id) => this.matching(id, variables)));
    return wanted.size === new Set(depends_on).size && depends_on.every((id) => wanted.has(id));
  }
}
