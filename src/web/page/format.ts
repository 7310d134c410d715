import { describeCost, describeDuration, tokenCount } from '../../board/amounts.js';
import type { Spent } from '../../board/budget.js';

export const whole = (count: number): string => count.toLocaleString('en-US');

export const counted = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;

export const moment = (time: number | string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const clock = (time: number): string => new Date(time).toLocaleTimeString('en-GB');

export const projectTitle = (name: string | null): string => name || 'Written by hand';

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 100) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

export function timeLeft({ seconds, isLeast }: { seconds: number; isLeast?: boolean }): string {
  return `about ${describeDuration(seconds, 'en')}${isLeast ? ' or more' : ''} left`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Only what has been spent at all. */
export function spending(spent: Spent): string[] {
  return [
    spent.calls ? counted(spent.calls, 'call') : '',
    spent.tokens ? `${tokenCount(spent, 'compact')} tokens` : '',
    describeCost(spent),
    spent.seconds ? `${duration(spent.seconds)} of work` : '',
  ].filter(Boolean);
}
