import { type Unit, wholeOf } from '../board/data-file.js';
import type { Subtask } from '../board/subtask.js';
import type { Item } from '../results/items.js';
import { itemKey } from '../results/names.js';

/** Gives the test of whether another round of the same work has had this item from the same source. */
export function repeatsAmong(subtasks: Subtask[]): (subtask: Subtask, unit: Unit, item: Item) => boolean {
  /** By id, what is the same for all the rounds of one piece of work. */
  const works = new Map<string, string>();
  const plans = new Map(subtasks.map(({ id, plan }) => [id, plan]));
  for (const { id, plan } of subtasks) {
    const rule = plans.get(plan?.family?.head ?? '')?.rule;
    if (!plan?.family || !rule?.repeat) continue;
    const [finder = ''] = rule.from;
    if (plan.family.is_check) works.set(id, finder).set(finder, finder);
    else works.set(id, `${plan.family.head} ${rule.variable ? plan.family.key : ''}`);
  }
  const firstIn = new Map<string, string>();
  return ({ id }, { header }, { name }) => {
    if (!works.has(id)) return false;
    const key = JSON.stringify([works.get(id), header?.source && wholeOf(header), itemKey(name)]);
    if (!firstIn.has(key)) firstIn.set(key, id);
    return firstIn.get(key) !== id;
  };
}
