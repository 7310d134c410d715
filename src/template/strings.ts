// Python's strings: counted in code points, with Python's idea of a space and of a line.

import { t } from '../system/language.js';
import { enforce, refuse, reserveItems, reserveText, spend, spendOnText } from './limits.js';

const SPACES = '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000';
const LINE_ENDS = '\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029';
const SPACE = new RegExp(`[${SPACES}]`);
const WORD = new RegExp(`[^${SPACES}]+`, 'g');
const LINE = new RegExp(`(?!$)([^${LINE_ENDS}]*)(?:\r\n|[${LINE_ENDS}]|$)`, 'g');
const SURROGATE = /[\ud800-\udfff]/;

/** The text in a form that can be indexed by code point: itself, unless it has surrogate pairs. */
export function codePoints(text: string): string | string[] {
  spendOnText(text.length);
  if (!SURROGATE.test(text)) return text;
  spendOnText(text.length * 16);
  return Array.from(text);
}

export function firstCodePoints(text: string, count: number): string {
  let end = 0;
  for (let taken = 0; taken < count && end < text.length; taken++) end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
  spendOnText(end * 2);
  return text.slice(0, end);
}

export function strip(text: string, side: 'start' | 'end' | 'both' = 'both', characters: string | null = null): string {
  const points = characters === null ? text : codePoints(text);
  const set = characters === null ? null : new Set(characters);
  const goes = (point = ''): boolean => (set ? set.has(point) : SPACE.test(point));
  let [start, end] = [0, points.length];
  while (side !== 'end' && start < end && goes(points[start])) start++;
  while (side !== 'start' && end > start && goes(points[end - 1])) end--;
  spendOnText(16 * (points.length - (end - start) + (characters?.length ?? 0)));
  const kept = points.slice(start, end);
  return typeof kept === 'string' ? kept : kept.join('');
}

export function splitLines(text: string, keepEnds = false): string[] {
  return collect(text, LINE, (match) => match[keepEnds ? 0 : 1] ?? '');
}

/** A negative `most` splits everywhere, and no separator means runs of spaces. */
export function split(text: string, separator: string | null, most: number): string[] {
  if (separator === '') refuse(t`the separator is empty`);
  const parts: string[] = [];
  if (separator === null) {
    for (const word of text.matchAll(WORD)) {
      if (parts.length === most) return [...parts, text.slice(word.index)];
      add(parts, word[0]);
    }
    return parts;
  }
  let start = 0;
  for (let at = text.indexOf(separator); at >= 0 && parts.length !== most; at = text.indexOf(separator, start)) {
    add(parts, text.slice(start, at));
    start = at + separator.length;
  }
  return [...parts, text.slice(start)];
}

export function replace(text: string, old: string, replacement: string, most: number): string {
  if (old !== '') return joinTexts(split(text, old, most), (part) => part, replacement);
  reserveItems(text.length);
  const parts = ['', ...text, ''];
  const cut = most < 0 ? parts.length : most + 1;
  return joinTexts(parts.slice(0, cut), (part) => part, replacement) + parts.slice(cut).join('');
}

export function capitalize(text: string): string {
  const first = firstCodePoints(text, 1);
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

/** Stops at the first item that takes the text past the limit. */
export function joinTexts<T>(items: readonly T[], textOf: (item: T) => string, separator: string): string {
  let length = -separator.length;
  const parts = items.map((item) => {
    const part = textOf(item);
    length += separator.length + part.length;
    enforce('text', length);
    return part;
  });
  reserveText(Math.max(length, 0));
  return parts.join(separator);
}

/** `String.replace`, within the limits. */
export function rewrite(text: string, pattern: RegExp, replacementOf: (match: RegExpExecArray) => string): string {
  let result = '';
  let start = 0;
  for (const match of text.matchAll(pattern)) {
    spend(1);
    result += text.slice(start, match.index) + replacementOf(match);
    start = match.index + match[0].length;
    enforce('text', result.length);
  }
  reserveText(result.length + text.length - start);
  return result + text.slice(start);
}

export function collect(text: string, pattern: RegExp, pick = (match: RegExpExecArray): string => match[0]): string[] {
  const found: string[] = [];
  for (const match of text.matchAll(pattern)) add(found, pick(match));
  return found;
}

function add(parts: string[], part: string): void {
  spend(1);
  enforce('items', parts.push(part));
}
