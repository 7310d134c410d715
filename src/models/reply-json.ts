import { parseJson } from '../system/documents.js';
import { FENCE, isFence, withoutFence } from '../system/markdown.js';
import { withoutThinking } from './thinking.js';

/** Where an object or a list seems to begin, as opposed to a bracket in a sentence. */
const OPENING = /\{\s*(?:["'}]|\w+\s*:)|\[\s*(?:["{[\]]|(?:-?[\d.]+|true|false|null)\s*[,\]])/g;

const FENCE_BEFORE = new RegExp(String.raw`${FENCE}(json)?\s*$`, 'i');

const MOST_CANDIDATES = 20;

/**
 * The JSON in a reply: bare, fenced or amid prose. Of several, a fenced one wins, and then the longest.
 * A document that is broken or cut off gives undefined, never one of its inner parts.
 */
export function jsonIn(reply: string): unknown {
  const text = withoutThinking(reply).trim();
  const whole = parseJson(withoutFence(text));
  if (whole !== undefined) return whole;
  for (const { json, isFenced, isClosed } of candidatesIn(text).slice(0, MOST_CANDIDATES)) {
    const value = parseJson(json);
    // Invalid JSON in prose is skipped. A fenced or cut-off document ends the search, so no example replaces it.
    if (value !== undefined || isFenced || !isClosed) return value;
  }
  return undefined;
}

/** The outermost bracketed parts of a text, best first. */
function candidatesIn(text: string): { json: string; isFenced: boolean; isClosed: boolean }[] {
  const candidates = [];
  const openings = new RegExp(OPENING);
  for (let match = openings.exec(text); match; match = openings.exec(text)) {
    const { end, isClosed } = endOfValue(text, match.index);
    const isFenced = FENCE_BEFORE.test(text.slice(Math.max(0, match.index - 24), match.index));
    candidates.push({ json: text.slice(match.index, end), isFenced, isClosed });
    openings.lastIndex = end;
  }
  return candidates.sort((a, b) => Number(b.isFenced) - Number(a.isFenced) || b.json.length - a.json.length);
}

/** The offset after the bracket that closes the one at `start`, or else that of the next fence or the text's end. */
function endOfValue(text: string, start: number): { end: number; isClosed: boolean } {
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '\n' && isFence(text.slice(index + 1, index + 4))) return { end: index, isClosed: false };
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return { end: index + 1, isClosed: true };
  }
  return { end: text.length, isClosed: false };
}
