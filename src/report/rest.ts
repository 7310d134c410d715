import { describeCost, describeDuration, dollars, tokenCount } from '../board/amounts.js';
import { type Budget, describeAmount, type Spent } from '../board/budget.js';
import type { Project } from '../board/project.js';
import type { Rest } from '../board/rest.js';
import type { SubtaskView } from '../board/view.js';
import type { Language } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';

const NAMES_SHOWN = 8;
/** What a suggested cap has beyond the forecast. */
const MARGIN = 1.2;

/** As JSON has it. `over_budget` has each of the project's caps that the rest would pass, with the total that it needs. */
export interface RestForecast extends Omit<Rest, 'cost'> {
  project: string;
  /** Null if no price is known. */
  cost: number | null;
  over_budget: Partial<Record<'tokens' | 'cost' | 'seconds', { cap: number; needed: number }>>;
}

/** The forecast of the latest sample, for as long as its work is still waiting. */
export function restOf(project: Project | undefined, views: SubtaskView[], spent: Spent): RestForecast | undefined {
  if (!project?.rest || !views.some(({ cause }) => cause === 'sample')) return undefined;
  const { rest, budget, name } = project;
  const more: Budget = { ...rest, seconds: rest.work_seconds };
  const over = (['tokens', 'cost', 'seconds'] as const).flatMap((measure) => {
    const [cap, needed] = [budget[measure], spent[measure] + (more[measure] ?? 0)];
    return cap !== undefined && needed > cap ? [[measure, { cap, needed }] as const] : [];
  });
  const isUnknown = rest.calls > 0 && rest.unpriced_calls === rest.calls;
  return { project: name, ...rest, cost: isUnknown ? null : rest.cost, over_budget: Object.fromEntries(over) };
}

function amountOf({ tokens, cost }: Pick<Spent, 'tokens' | 'cost'>, times: number, language: Language): string {
  const rough = (amount: number): number => Number((amount * times).toPrecision(2));
  const parts = [`~${rough(tokens).toLocaleString('en-US')} tokens`, cost > 0 && `~${dollars(rough(cost))}`];
  return parts.filter(Boolean).join(language === 'zh' ? '，' : ', ');
}

/** Empty if there is no forecast. */
export function describeRest(rest: RestForecast | undefined, language: Language): string {
  if (!rest) return '';
  const { calls, unmeasured } = rest;
  const over = Object.entries(rest.over_budget).map(([measure, { cap, needed }]) => ({
    cap: describeAmount(measure as keyof Budget, cap),
    flag: `${measure}=${Number((needed * MARGIN).toPrecision(2))
      .toFixed(6)
      .replace(/\.?0+$/, '')}`,
  }));
  return fillTemplate(`${language}/rest.md`, {
    ...rest,
    isMeasured: calls > 0 || rest.seconds > 0,
    calls: calls > 0 && calls.toLocaleString('en-US'),
    tokens: tokenCount({ tokens: Number(rest.tokens.toPrecision(3)), estimated_token_calls: calls }),
    cost: describeCost(
      { ...rest, cost: Number(rest.cost?.toPrecision(3) ?? 0), estimated_cost_calls: calls },
      language,
    ),
    time: describeDuration(rest.seconds, language),
    costs: rest.range?.cost.flatMap((cost) => (cost > 0 ? dollars(Number(cost.toPrecision(2))) : [])),
    times: rest.range?.seconds.map((seconds) => describeDuration(seconds, language)),
    unmeasured: [...unmeasured.slice(0, NAMES_SHOWN), ...(unmeasured.length > NAMES_SHOWN ? ['…'] : [])].join(', '),
    families: rest.families?.map(({ each, ...family }) => ({
      ...family,
      each: each && amountOf(each, 1, language),
      most: each && family.more > 0 && amountOf(each, family.more, language),
    })),
    caps: over.map(({ cap }) => cap).join(', '),
    flags: over.map(({ flag }) => flag).join(','),
  });
}
