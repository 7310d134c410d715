import type { Planned, Rule } from '../board/subtask.js';
import type { Installed } from './check-plan.js';
import { type Estimate, estimateUse, TOKENS_PER_PAGE } from './estimate.js';
import { hasTags } from './rules/templates.js';

/** A source that is yet to be found is taken for a page. */
const UNSEEN = { location: '', tokens: TOKENS_PER_PAGE };

/** What one member, found source or round adds, and what the rule adds at its bounds. `finders` are those of its `from`. */
export function estimateGrowth(
  rule: Rule,
  finders: Planned[],
  installed: Installed,
): { each: Estimate; most: Estimate } {
  const { template, variable, from, max, repeat } = rule;
  const use = (changes: Partial<Planned>): Estimate => estimateUse([{ ...template, ...changes }], installed);
  const isSources = from.length > 0 && !variable;
  const unseen = rule.sources.filter(({ location }) => variable && hasTags(location)).map(() => UNSEEN);
  const each = use(isSources ? { sources: [UNSEEN], acceptance: [] } : { sources: [...template.sources, ...unseen] });
  const rounds = repeat?.max ?? 1;
  const review = (acceptance: Planned['acceptance']): Estimate => use({ skill: undefined, sources: [], acceptance });
  const parts: [Estimate, number][] = [
    [each, rounds * (from.length > 0 ? max : 1)],
    [use({ acceptance: [] }), Number(isSources && template.sources.length > 0)],
    [review(template.acceptance), isSources ? rounds : 0],
    [review(typeof repeat?.until === 'object' ? repeat.until : []), rounds],
    [estimateUse(finders, installed), repeat ? rounds : 0],
  ];
  const sum = (key: keyof Estimate): number => parts.reduce((total, [one, times]) => total + one[key] * times, 0);
  const rough = (key: keyof Estimate): number => Number(sum(key).toPrecision(2));
  const most = { calls: sum('calls'), tokens: rough('tokens'), cost: rough('cost') };
  return { each, most: { ...most, unpriced_calls: sum('unpriced_calls') } };
}
