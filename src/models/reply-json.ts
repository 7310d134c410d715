import { withoutThinking } from './thinking.js';

/** Where an object or a list seems to begin, as opposed to a bracket in a sentence. */
const OPENING = /\{\s*(?:["'}]|\w+\s*:)|\[\s*(?:["{[\]]|(?:-?[\d.]+|true|false|null)\s*[,\]])/g;

/**
 * The JSON in a reply: bare, fenced or amid prose. Of several, a fenced one wins, and then the longest.
 * A document that is broken or cut off gives undefined, never one of its inner parts.
 */
export function jsonIn(reply: string): unknown {
  const text = withoutThinking(reply).trim();
  const whole = parseJson(/^```\w*\r?\n([\s\S]*)```$/.exec(text)?.[1] ?? text);
  if (whole !== undefined) return whole;
  let best = { rank: 0, json: '' };
  const openings = new RegExp(OPENING);
  for (let match = openings.exec(text); match; match = openings.exec(text)) {
    openings.lastIndex = endOfValue(text, match.index);
    const json = text.slice(match.index, openings.lastIndex);
    const isFenced = /```(json)?\s*$/i.test(text.slice(Math.max(0, match.index - 24), match.index));
    const rank = json.length + (isFenced ? text.length : 0);
    if (rank > best.rank) best = { rank, json };
  }
  return parseJson(best.json);
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** After the bracket that closes the one at `start`. With none, where a fence or the text ends. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (text.startsWith('\n```', index)) return index;
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return index + 1;
  }
  return text.length;
}
