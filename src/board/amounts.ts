import type { Language } from '../system/text.js';
import type { Spent } from './budget.js';

// How tokens and money are written, everywhere. The web page uses this too, so it imports no code.

const en = {
  calls: (count: number) => `${count} model call${count === 1 ? '' : 's'}`,
  estimate: (amount: string) => `${amount} (estimate)`,
  cached: (count: string, isEstimate: boolean) => ` (${isEstimate ? 'estimate; ' : ''}${count} from a cache)`,
  unknown: 'price unknown',
  unpriced: (count: number) => `${count} call${count === 1 ? '' : 's'} of unknown price`,
  comma: ', ',
  units: ['s', 'min', 'h'],
};

const zh: typeof en = {
  calls: (count) => `${count} 次模型调用`,
  estimate: (amount) => `${amount}（估算）`,
  cached: (count, isEstimate) => `（${isEstimate ? '估算；' : ''}其中 ${count} 来自缓存）`,
  unknown: '价格未知',
  unpriced: (count) => `${count} 次价格未知的调用`,
  comma: '，',
  units: ['秒', '分钟', '小时'],
};

const WORDS: Record<Language, typeof en> = { en, zh };

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return '<$0.0001';
  return `$${amount.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: amount < 1 ? 4 : 2 })}`;
}

export type Cost = Pick<Spent, 'cost' | 'calls' | 'estimated_cost_calls' | 'unpriced_calls'>;

/** A cost with all that is unsure about it. Empty if nothing was charged. */
export function describeCost(spent: Cost, language: Language = 'en'): string {
  const words = WORDS[language];
  if (spent.calls > 0 && spent.unpriced_calls === spent.calls) return words.unknown;
  const amount = spent.cost > 0 ? dollars(spent.cost) : '';
  const known = amount && spent.estimated_cost_calls > 0 ? words.estimate(amount.replace(/^\$/, '~$')) : amount;
  return [known, spent.unpriced_calls > 0 && words.unpriced(spent.unpriced_calls)].filter(Boolean).join(' + ');
}

/** The number of tokens, after a `~` if a server left some of them for us to count. */
export function tokenCount(spent: Pick<Spent, 'tokens' | 'estimated_token_calls'>, notation?: 'compact'): string {
  const isEstimate = spent.estimated_token_calls > 0;
  const count = notation ? compact(spent.tokens) : Math.round(spent.tokens).toLocaleString('en-US');
  // A column has no room for both the mark and a decimal.
  return isEstimate ? `~${count.replace(/^(\d{3})\.\d/, '$1')}` : count;
}

let compactFormat: Intl.NumberFormat | undefined;

/** The format is made on first use, because making it is slow. */
export function compact(count: number): string {
  compactFormat ??= new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
  return compactFormat.format(count);
}

export function describeDuration(seconds: number, language: Language): string {
  const [second, minute, hour] = WORDS[language].units;
  if (seconds < 100) return `${Math.max(1, Math.round(seconds))} ${second}`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} ${minute}` : `${Number((seconds / 3600).toFixed(1))} ${hour}`;
}

/** Empty when no model was called. */
export function describeSpent(spent: Spent, language: Language = 'en'): string {
  if (spent.calls === 0) return '';
  const words = WORDS[language];
  const tokens = `${tokenCount(spent)} tokens`;
  const isEstimate = spent.estimated_token_calls > 0;
  const cached = spent.cache_reads && words.cached(spent.cache_reads.toLocaleString('en-US'), isEstimate);
  const marked = cached ? tokens + cached : isEstimate ? words.estimate(tokens) : tokens;
  return [words.calls(spent.calls), marked, describeCost(spent, language)].filter(Boolean).join(words.comma);
}
