import * as z from 'zod';
import type { NewRecord } from '../journal/records.js';
import { tidyKeys } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { dollars } from './amounts.js';

export const MEASURES = ['tokens', 'cost', 'seconds', 'hops'] as const;
export type Measure = (typeof MEASURES)[number];

const cap = z.number().min(0).optional();

/** Caps on input and output tokens together, US dollars, the time that subagents have run, and hops. */
export const budgetSchema = z.preprocess(tidyKeys, z.strictObject({ tokens: cap, cost: cap, seconds: cap, hops: cap }));
export type Budget = z.infer<typeof budgetSchema>;

export interface Spent extends Record<Measure, number> {
  calls: number;
  /** The calls whose tokens were counted from the text. */
  estimated_token_calls: number;
  /** The calls whose cost is in `cost`, but is only likely. */
  estimated_cost_calls: number;
  /** The calls that are missing from `cost`. */
  unpriced_calls: number;
  /** The part of `tokens` that agent programs read from a cache. */
  cache_reads?: number;
}

export const NOTHING_SPENT: Readonly<Spent> = {
  tokens: 0,
  cost: 0,
  seconds: 0,
  hops: 0,
  calls: 0,
  estimated_token_calls: 0,
  estimated_cost_calls: 0,
  unpriced_calls: 0,
};
const FIGURES = Object.keys(NOTHING_SPENT) as Exclude<keyof Spent, 'cache_reads'>[];

export function addSpent(total: Spent, amount: Spent, sign: 1 | -1 = 1): Spent {
  for (const figure of FIGURES) total[figure] += sign * amount[figure];
  if (amount.cache_reads) total.cache_reads = (total.cache_reads ?? 0) + sign * amount.cache_reads;
  return total;
}

export function totalSpent(amounts: Iterable<Spent>): Spent {
  const total = { ...NOTHING_SPENT };
  for (const amount of amounts) addSpent(total, amount);
  return total;
}

export type ModelCall = NewRecord<'model_call'>;

/** An agent program reads its whole conversation again at each turn, for little money, so no cap on tokens counts that. */
const cacheReadsOf = (call: ModelCall): number => (call.agent && call.cached_input) || 0;

export const cappedTokensOf = (call: ModelCall): number => call.input + call.output - cacheReadsOf(call);

/** What counts against a cap. */
export function capped(spent: Spent, measure: Measure): number {
  return spent[measure] - (measure === 'tokens' ? (spent.cache_reads ?? 0) : 0);
}

export function addCall(spent: Spent, call: ModelCall): void {
  if (!call.is_correction) spent.calls++;
  if (cacheReadsOf(call)) spent.cache_reads = (spent.cache_reads ?? 0) + cacheReadsOf(call);
  spent.tokens += call.input + call.output;
  spent.cost += call.cost ?? 0;
  if (call.is_estimate) spent.estimated_token_calls++;
  if (call.cost === undefined) spent.unpriced_calls++;
  // Earlier releases marked only the tokens.
  else if (call.is_cost_estimate ?? call.is_estimate) spent.estimated_cost_calls++;
}

/** A subagent checks these before each model call, so work that needs no model goes on when they are used up. */
export const PER_CALL: readonly Measure[] = ['tokens', 'cost'];
/** The supervisor checks these. */
export const PER_HOP: readonly Measure[] = ['seconds', 'hops'];

/** Says which cap is used up, if one is. */
export function overBudget(
  owner: 'subtask' | 'project',
  budget: Budget,
  spent: Spent,
  measures: readonly Measure[] = MEASURES,
): string | undefined {
  const measure = measures.find((one) => capped(spent, one) >= (budget[one] ?? Number.POSITIVE_INFINITY));
  if (!measure) return undefined;
  const cap = describeAmount(measure, budget[measure] ?? 0);
  return owner === 'project'
    ? t`The project's budget of ${cap} is used up.`
    : t`The subtask's budget of ${cap} is used up.`;
}

export interface Balance {
  budget: Budget;
  spent: Spent;
}

/** The least that is left of each measure that has a cap. */
export function budgetLeft(balances: Balance[]): Budget {
  const left: Budget = {};
  for (const { budget, spent } of balances) {
    for (const measure of MEASURES) {
      const cap = budget[measure];
      if (cap !== undefined) left[measure] = Math.min(left[measure] ?? cap, Math.max(0, cap - capped(spent, measure)));
    }
  }
  return left;
}

export function describeAmount(measure: Measure, amount: number): string {
  if (measure === 'cost') return dollars(amount);
  const count = Math.round(amount).toLocaleString('en-US');
  return { tokens: `${count} tokens`, seconds: t`${count} seconds`, hops: t`${count} hops` }[measure];
}

const MULTIPLES: Record<Measure, Record<string, number>> = {
  tokens: { '': 1, k: 1e3, m: 1e6 },
  cost: { '': 1 },
  seconds: { '': 1, s: 1, m: 60, h: 3600 },
  hops: { '': 1 },
};

/** `2M`, which is tokens, or any of `tokens=2M,cost=5,time=30m,hops=300`. */
export function parseBudget(text: string): Budget {
  const budget: Budget = {};
  const spelt = text.toLowerCase().replace(/(cost\s*[=:]\s*)?\$/g, 'cost=');
  for (const part of spelt.split(/,(?=\s*[a-z])/)) {
    const [, name = 'tokens', digits, unit = ''] =
      /^\s*(?:(\w+)\s*[=:]\s*)?(\d[\d_]*(?:,\d{3})*(?:\.\d*)?)([a-z]?)\s*$/.exec(part) ?? [];
    const measure = MEASURES.find((known) => known === (name === 'time' ? 'seconds' : name));
    const amount = measure && Number(digits?.replace(/[_,]/g, '')) * (MULTIPLES[measure][unit] ?? Number.NaN);
    if (!measure || !amount || (measure === 'tokens' && amount < 1)) {
      throw new InputError(
        t`--budget: cannot read "${part}". Give tokens, as in 2M, or tokens=2M,cost=5,time=30m,hops=300.`,
      );
    }
    budget[measure] = amount;
  }
  return budget;
}
