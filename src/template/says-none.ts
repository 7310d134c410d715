import { hasMarker, isFence, withoutMarker } from '../system/markdown.js';

const ALONE = /^(?:(?:answer|result|items|output)[*:\s]+)?none$/i;
const LEADING = /^(?:NONE|None)[*_`"']*\s*([.。,，;(（:：–—]|-\s)(.+)/;
const NEGATION = /\b(?:no|not|none|nothing)\b|n['’]t\b|没有|[未无不]/i;
const SENTENCE = /[.。!)）]$|(?:\S+\s+){4}\S|\p{sc=Han}{8}/u;
/** More is an answer of its own, and not a reason for having none. */
const LONGEST_EXPLANATION = 2000;

/**
 * Whether a model that was told to write NONE if it finds nothing has done so, with or without its reason.
 * In doubt it has not: a stray line shows in the report, and a dropped finding does not.
 */
export function saysNone(reply: string): boolean {
  if (reply.length > LONGEST_EXPLANATION) return false;
  const [first = '', ...rest] = reply.split('\n').filter((line) => line.trim() && !isFence(line));
  if (rest.some((line) => !ALONE.test(bare(line)) && !isExplanation(line))) return false;
  if (ALONE.test(bare(first))) return true;
  const [, separator, reason = ''] = LEADING.exec(bare(first)) ?? [];
  // `- None: the null value` is an item, and so is `- None: does not compress`.
  if (separator && (hasMarker(first) || /[:：]/.test(separator)))
    return first.includes('NONE') && NEGATION.test(reason);
  if (separator) return true;
  return rest.length === 1 && ALONE.test(bare(rest[0] ?? '')) && isExplanation(first) && NEGATION.test(first);
}

function isExplanation(line: string): boolean {
  return !hasMarker(line) && !line.startsWith('|') && SENTENCE.test(line.replace(/[*_\s]+$/, ''));
}

function bare(line: string): string {
  return withoutMarker(line).replace(/^[-#*_`"'[(\s]+|[-*_`"'\]).。\s]+$/g, '');
}
