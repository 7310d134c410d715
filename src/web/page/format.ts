import { describeCost, describeDuration, tokenCount } from '../../board/amounts.js';
import type { Spent } from '../../board/budget.js';
import { language, locale, phrases } from './language.js';

const numbers = new Intl.NumberFormat(locale);
const plurals = new Intl.PluralRules('en');

export const whole = (count: number): string => numbers.format(count);

/** For English phrases: "1 file", "2 files". Chinese has no plurals. */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${whole(count)} ${plurals.select(count) === 'one' ? noun : plural}`;

const words = phrases(
  {
    /** Dates keep the browser's own order, as English has several. */
    dates: navigator.language.startsWith('en') ? undefined : locale,
    byHand: 'Written by hand',
    units: { milliseconds: 'ms', seconds: 's', minutes: 'min', hours: 'h' },
    left: (time: string, isLeast?: boolean) => `about ${time}${isLeast ? ' or more' : ''} left`,
    calls: (count: number) => counted(count, 'call'),
    ofWork: (time: string) => `${time} of work`,
    andMore: (name: string, others: number) => `${name} and ${whole(others)} more`,
    comma: ', ',
  },
  {
    dates: locale,
    byHand: '手写任务',
    units: { milliseconds: '毫秒', seconds: '秒', minutes: '分钟', hours: '小时' },
    left: (time, isLeast) => `${isLeast ? '至少还需' : '还需约'} ${time}`,
    calls: (count) => `${whole(count)} 次调用`,
    ofWork: (time) => `用时 ${time}`,
    andMore: (name, others) => `${name} 等 ${whole(others + 1)} 个`,
    comma: '、',
  },
);

export const listed = (items: string[]): string => items.join(words.comma);

/** The title of a group, by its first member. */
export const andMore = (name: string, others: number): string => (others > 0 ? words.andMore(name, others) : name);

export const moment = (time: number | string): string =>
  new Date(time).toLocaleString(words.dates, { dateStyle: 'medium', timeStyle: 'short' });

export const clock = (time: number): string => new Date(time).toLocaleTimeString(locale, { hourCycle: 'h23' });

export const projectTitle = (name: string | null): string => name || words.byHand;

export function duration(seconds: number): string {
  const { units } = words;
  const write = (amount: number, unit: string, digits = 0): string =>
    `${numbers.format(Number(amount.toFixed(digits)))} ${unit}`;
  if (seconds < 1) return write(seconds * 1000, units.milliseconds);
  if (seconds < 100) return write(seconds, units.seconds, seconds < 10 ? 1 : 0);
  return seconds < 6000 ? write(seconds / 60, units.minutes) : write(seconds / 3600, units.hours, 1);
}

export function timeLeft({ seconds, isLeast }: { seconds: number; isLeast?: boolean }): string {
  return words.left(describeDuration(seconds, language), isLeast);
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Only what has been spent at all. */
export function spending(spent: Spent): string[] {
  return [
    spent.calls ? words.calls(spent.calls) : '',
    spent.tokens ? `${tokenCount(spent, 'compact')} tokens` : '',
    describeCost(spent, language),
    spent.seconds ? words.ofWork(duration(spent.seconds)) : '',
  ].filter(Boolean);
}
