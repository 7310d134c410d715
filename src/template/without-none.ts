import { hasMarker, isFence, withoutMarker } from '../system/markdown.js';

const ALONE = /^(?:(?:the )?(?:answer|result|items|output)(?: is)?[*:\s]+)?none(?: found)?$/i;
const LEADING = /^(NONE|None)[*_`"']*\s*([.。,，;(（:：–—]|-\s)(.+)/;
/** A negation, or a remark on what the source is about. */
const REASON = /\b(?:no|not|none|nothing|(?:text|source|document|passage) (?:is|only))\b|n['’]t\b|没有|[未无不]/i;
/** Everything after this label is explanation, even a list. */
const REASON_LABEL = /(?<=\n)[#*_( ]*(?:explanation|reason(?:ing)?|原因|理由|说明)[*_]*[:：]/i;
const SENTENCE = /[.。!)）]$|(?:\S+\s+){4}\S|\p{sc=Han}{8}/u;
/** A longer reply is taken as an answer. */
const LONGEST_EXPLANATION = 2000;

/** A reply's findings. A small model may also put NONE in its list, which is a finding only if the source has the word. */
export function withoutNone(reply: string, source: string): string {
  if (saysNone(reply)) return '';
  if (!reply.includes('NONE') || source.includes('NONE')) return reply;
  const isStray = (line: string): boolean => /^\S/.test(line) && hasMarker(line) && bare(line) === 'NONE';
  return reply
    .split('\n')
    .filter((line) => !isStray(line))
    .join('\n');
}

/**
 * Whether a model that was told to write NONE if it finds nothing has done so, with or without its reason.
 * A doubtful reply counts as a finding, because a stray line shows in the report and a dropped finding does not.
 */
function saysNone(reply: string): boolean {
  if (reply.length > LONGEST_EXPLANATION) return false;
  const [answer = ''] = reply.split(REASON_LABEL, 1);
  const [first = '', ...rest] = answer.split('\n').filter((line) => bare(line) && !isFence(line));
  if (rest.some((line) => !isNone(line) && !isExplanation(line))) return false;
  if (isNone(first)) return true;
  const [, word, separator, reason = ''] = LEADING.exec(bare(first)) ?? [];
  if (!separator) {
    const explains = isExplanation(first) && [first, ...rest].some((line) => !isNone(line) && REASON.test(line));
    return explains && isNone(rest.at(-1) ?? '');
  }
  // `- None: the null value` is an item, and so is `- None: does not compress`.
  if (hasMarker(first) || /[:：]/.test(separator)) return word === 'NONE' && REASON.test(reason);
  // `None, however, nest here.` is a finding.
  return word === 'NONE' || separator !== ',' || REASON.test(reason);
}

const isNone = (line: string): boolean => ALONE.test(bare(line));

function isExplanation(line: string): boolean {
  if (hasMarker(line) || line.startsWith('|')) return false;
  return SENTENCE.test(line.replace(/[*_\s]+$/, '')) || /^(?:no|not|nothing) /i.test(bare(line));
}

function bare(line: string): string {
  return withoutMarker(line).replace(/^[-#*_`"'[(\s]+|[-*_`"'\]).。!\s]+$/g, '');
}
