import { LIST_MARKER } from '../system/markdown.js';
import { languageOf } from '../system/text.js';
import type { Flaw } from './exact-checks.js';
import { proseOf } from './literals.js';
import { findPlaceholders } from './placeholders.js';
import { findQuestions } from './questions.js';

/** A clause that only leads up to a question, and goes with it. */
const LEAD_IN =
  /^[^\p{L}]*(?:为了|如果|若|如需|如有|要想?|想要?|不过|但是|另外|抱歉|好的|当然|[你您]好|(?:to|in order|if|for|before|so|however|also|sorry|sure|first)\b)/iu;
const LIST_AFTER = new RegExp(String.raw`^(?:\s*\n[ \t]*${LIST_MARKER}.*)+`, 'u');

interface Cleaned {
  /** Empty if the answer was nothing but questions. */
  text: string;
  removed: Flaw[];
}

/** The last resort after rewrites fail: drops the answer's questions, and marks its placeholders as missing. */
export function cleanUp(answer: string, request: string): Cleaned {
  const removed: Flaw[] = [];
  let text = answer;
  // Taking text out can change what counts as quoted, so this goes on until a pass finds nothing.
  for (let before = -1; before < removed.length; ) {
    before = removed.length;
    text = markBlanks(dropQuestions(text, request, removed), request, removed);
  }
  if (removed.length === 0) return { text, removed };
  return { text: /[\p{L}\p{N}]/u.test(text) ? text.replace(/^\n+/, '').trimEnd() : '', removed };
}

function dropQuestions(text: string, request: string, removed: Flaw[]): string {
  let kept = '';
  let position = 0;
  for (const { start, end, from } of findQuestions(proseOf(text), request)) {
    if (start < position) continue;
    const sentence = text.slice(start, end);
    removed.push({ kind: 'question', text: sentence });
    kept += text.slice(position, start) + statementIn(text.slice(start, from + 1));
    const introducesList = /[:：]|以下|下列|\bfollowing\b/.test(sentence);
    position = end + ((introducesList && LIST_AFTER.exec(text.slice(end))?.[0].length) || 0);
  }
  return kept + text.slice(position);
}

/** "Sales fell by a tenth, but p" holds a statement that is worth keeping. */
function statementIn(opening: string): string {
  const comma = Math.max(...['，', ', ', '；', '; '].map((mark) => opening.lastIndexOf(mark)));
  if (comma < 0 || LEAD_IN.test(opening)) return '';
  return opening.slice(0, comma) + (languageOf(opening) === 'zh' ? '。' : '.');
}

function markBlanks(text: string, request: string, removed: Flaw[]): string {
  const label = languageOf(request) === 'zh' ? '缺失：' : 'missing: ';
  let kept = '';
  let position = 0;
  for (const { start, end } of findPlaceholders(proseOf(text), request)) {
    const blank = text.slice(start, end);
    removed.push({ kind: 'placeholder', text: blank });
    kept += `${text.slice(position, start)}[${label}${blank.replace(/[{}｛｝[\]]/g, '').trim()}]`;
    position = end;
  }
  return kept + text.slice(position);
}
