import { MOST_UNFOLDED } from '../board/families.js';
import { familyName, withMembers } from '../board/links.js';
import type { Planned, Subtask } from '../board/subtask.js';
import type { SubtaskView } from '../board/view.js';
import type { MergedItem } from '../results/merge.js';
import type { Language } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';

/** What a report needs to know of a project's families, all by name. */
export interface Families {
  /** The family of each member of a large one. */
  folded: Map<string, string>;
  /** The subtasks and tables that list what a family works on. They are its input more than they are the answer. */
  finders: Set<string>;
}

export function familiesOf(subtasks: Subtask[]): Families {
  const plans = new Map(subtasks.map(({ id, plan }) => [id, plan]));
  const planOf = (id: string): Planned | undefined => plans.get(id);
  const families: Families = { folded: new Map(), finders: new Set() };
  for (const head of plans.values()) {
    const members = head?.members?.flatMap((id) => planOf(id) ?? []) ?? [];
    if (!head?.rule || members.length === 0) continue;
    for (const { name, family } of members.length > MOST_UNFOLDED ? members : [])
      if (!family?.is_check) families.folded.set(name, familyName(head));
    const { from } = head.rule;
    const checks = members.filter(({ family }) => family?.is_check);
    for (const finder of [...from.flatMap((id) => planOf(id) ?? []), ...withMembers(from, planOf), ...checks])
      families.finders.add(familyName(finder));
  }
  return families;
}

/** Subtasks' names, where the members of a large family are named once, with how many of them there are. */
export function namesByFamily(names: string[], { folded }: Families): string[] {
  if (folded.size === 0) return names;
  const groups = new Map<string, string[]>();
  for (const name of names)
    if (!groups.get(folded.get(name) ?? name)?.push(name)) groups.set(folded.get(name) ?? name, [name]);
  return [...groups].flatMap(([family, all]) => (all.length > 3 ? `${family} ×${all.length}` : all));
}

export const isOnlyListed = ({ sources }: MergedItem, { finders }: Families): boolean =>
  sources.every((name) => finders.has(name));

export function findersLast<One>(all: One[], isFinders: (one: One) => boolean): One[] {
  return [...all.filter((one) => !isFinders(one)), ...all.filter(isFinders)];
}

/** How each family ended, where that is not plain: what the user left out, or that there was nothing to do. */
export function familyNotices(
  subtasks: Subtask[],
  views: SubtaskView[],
  language: Language,
): { source: string; reason: string; about: 'family' }[] {
  const names = new Map(subtasks.map(({ id, name }) => [id, name]));
  return subtasks.flatMap(({ plan }, index) => {
    if (!plan?.rule) return [];
    const { state, notices = [] } = views[index] as SubtaskView;
    const { from, repeat } = plan.rule;
    const reasons = notices.map(({ reason }) => reason);
    if (state === 'done' && reasons.length + (plan.members?.length ?? 0) === 0) {
      const finder = from.map((id) => names.get(id)).join(', ');
      reasons.push(
        fillTemplate(`${language}/no-members.md`, { finder, hasCriteria: typeof repeat?.until === 'object' }),
      );
    }
    return reasons.map((reason) => ({ source: familyName(plan), reason, about: 'family' as const }));
  });
}
