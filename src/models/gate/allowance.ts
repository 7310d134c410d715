import * as z from 'zod';
import type { Settings } from '../../workspace/settings.js';
import { msUntilDate } from '../waits.js';

// The limits that we are told of, by the settings or by a server's headers. Pure: times are given, in milliseconds.

const MINUTE_MS = 60_000;
/** A reset that is further off is that of a longer period, which refills meanwhile. */
const LONGEST_RESET_MS = MINUTE_MS;
/** After a reset one call goes, and the others wait this long for the headers of its answer. */
const SCOUT_MS = 1000;
/** Calls do not arrive quite as evenly as they leave. */
const MARGIN = 1.01;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: 60 * MINUTE_MS };

const MEASURES = ['requests', 'tokens'] as const;
type Measure = (typeof MEASURES)[number];
export type Amounts = Record<Measure, number>;
export type Stated = Pick<Settings['model'], 'requests_per_minute' | 'tokens_per_minute'>;

const accountSchema = z.object({
  sent: z.number(),
  /** When the stated rate has caught up with what was sent. */
  evenAt: z.number(),
  /** By the headers of the answer to the call at which `sent` was `asOf`. */
  told: z.object({ asOf: z.number(), left: z.number(), resetAt: z.number() }).optional(),
});
export const allowanceSchema = z.object({ requests: accountSchema, tokens: accountSchema });
export type Allowance = z.infer<typeof allowanceSchema>;

export const newAllowance = (): Allowance => ({ requests: { sent: 0, evenAt: 0 }, tokens: { sent: 0, evenAt: 0 } });

export function isLimited(allowance: Allowance, stated: Stated): boolean {
  return MEASURES.some((measure) => allowance[measure].told || stated[`${measure}_per_minute`]);
}

/** The earliest time for a call of this size. */
export function allowedAt(allowance: Allowance, call: Amounts): number {
  const times = MEASURES.map((measure) => {
    const { evenAt, told } = allowance[measure];
    return Math.max(evenAt, told && isShort(allowance[measure], call[measure]) ? told.resetAt : 0);
  });
  return Math.max(...times);
}

function isShort({ sent, told }: Allowance[Measure], amount: number): boolean {
  return told !== undefined && sent - told.asOf + amount > told.left;
}

/** Gives the totals so far, which the call's headers are read against. */
export function spend(allowance: Allowance, call: Amounts, stated: Stated, now: number): Amounts {
  for (const measure of MEASURES) {
    const account = allowance[measure];
    if (account.told && isShort(account, call[measure])) account.told.resetAt = now + SCOUT_MS;
    account.sent += call[measure];
    account.evenAt = Math.max(account.evenAt, now) + msFor(call[measure], stated[`${measure}_per_minute`]);
  }
  return { requests: allowance.requests.sent, tokens: allowance.tokens.sent };
}

/** For a call that used `more` tokens than were expected, or fewer. */
export function correctTokens({ tokens }: Allowance, more: number, stated: Stated): void {
  tokens.evenAt += msFor(more, stated.tokens_per_minute);
}

function msFor(amount: number, perMinute = Infinity): number {
  return (MARGIN * amount * MINUTE_MS) / perMinute;
}

export type Told = Partial<Record<Measure, { left: number; resetMs: number }>>;

/** OpenAI's headers, which most servers copy, Anthropic's, and the plain ones of gateways. Undefined if there are none. */
export function toldIn(headers: Pick<Headers, 'get'>): Told | undefined {
  const entries = MEASURES.flatMap((measure) => {
    const names = (part: string): string[] => [
      `x-ratelimit-${part}-${measure}`,
      `anthropic-ratelimit-${measure}-${part}`,
      ...(measure === 'requests' ? [`x-ratelimit-${part}`, `ratelimit-${part}`] : []),
    ];
    const header = (part: string): string => names(part).reduce((found, name) => found || headers.get(name) || '', '');
    const [left, resetMs] = [Number.parseFloat(header('remaining')), msUntil(header('reset'), headers)];
    return left >= 0 && resetMs >= 0 ? [[measure, { left, resetMs: Math.min(resetMs, LONGEST_RESET_MS) }]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** From `1m2.5s`, a number of seconds, a Unix time in seconds or milliseconds, or a date. */
function msUntil(reset: string, headers: Pick<Headers, 'get'>): number {
  if (/^([\d.]+(ms|[hms]))+$/.test(reset))
    return [...reset.matchAll(/([\d.]+)(ms|[hms])/g)].reduce(
      (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
      0,
    );
  const number = Number(reset || 'none');
  if (number < 1e9) return number * 1000;
  const time = Number.isNaN(number) ? Date.parse(reset) : number < 1e12 ? number * 1000 : number;
  return Math.max(0, msUntilDate(time, headers));
}

export function noteTold(allowance: Allowance, told: Told, totals: Amounts, now: number): void {
  for (const measure of MEASURES) {
    const [account, news, asOf] = [allowance[measure], told[measure], totals[measure]];
    if (asOf < (account.told?.asOf ?? 0)) continue;
    if (news) account.told = { asOf, left: news.left, resetAt: now + news.resetMs };
    // Some servers send these headers only with a refusal.
    else if (account.told && asOf - account.told.asOf > account.told.left) account.told = undefined;
  }
}
