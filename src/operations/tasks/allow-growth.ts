import type { Progress } from '../../board/progress.js';
import type { SubtaskEvent } from '../../journal/records.js';
import { isGoAhead } from '../../system/consent.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';

export const NO = /^(no?|nope|skip|stop|enough|不|否|不要|不用|不同意|跳过|略过)[.!。]?$/i;
const ROUND = /^round (\d+)$/;

/** What a person's answer decides, when a rule has asked to go beyond its bounds. */
export function decisionsIn(answer: string, { asked, refused }: NonNullable<Progress['growth']>): SubtaskEvent[] {
  const text = answer.normalize('NFKC').trim();
  const decided = (keys: string[], is_allowed: boolean): SubtaskEvent => ({ type: 'growth_decided', keys, is_allowed });
  const count = /^\d{1,4}$/.test(text) ? Number(text) : undefined;
  if (NO.test(text) || count === 0) return [decided([...asked, ...refused], false)];
  if (count === undefined && !isGoAhead(text)) throw new InputError(t`Answer yes, no, or a number.`);
  const round = Number(ROUND.exec(asked[0] ?? '')?.[1]);
  const allowed =
    round && count ? Array.from({ length: count }, (_, more) => `round ${round + more}`) : asked.slice(0, count);
  return [decided(refused, false), decided(allowed, true)];
}
