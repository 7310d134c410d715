import { t } from '../system/language.js';

/** Of a source's text, and of what is held on the way to it. */
export const MAX_CHARACTERS = 128_000_000;

export function tooMany(limit: number, things: string, advice = t`Split it.`): Error {
  return new Error(t`has more than ${limit.toLocaleString('en')} ${things}, which is the limit. ${advice}`);
}
