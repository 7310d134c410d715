import type { Language } from '../system/text.js';
import { fencedBlocks, HIDDEN, proseOf } from './literals.js';

/** 2,000 tokens, counted in characters so that the cut is the same for every model. */
export const MAX_ANSWER_CHARACTERS = 4000;
const ROOM_FOR_MARK = 30;
const LONGEST_STEP_BACK = 200;

const MARKS: Record<Language, string> = { zh: '[已截断]', en: '[truncated]' };

/** The start of a text that fits the limit, with the mark that says so. */
export function truncate(text: string, language: Language): string {
  const head = text.slice(0, cutPoint(text)).trimEnd();
  const fence = fencedBlocks(head).at(-1)?.missingFence;
  return `${head}${fence ? `\n${fence}` : ''}\n\n${MARKS[language]}`;
}

/** A cut between graphemes, and not inside a short piece of code or a formula. */
function cutPoint(text: string): number {
  const limit = MAX_ANSWER_CHARACTERS - ROOM_FOR_MARK;
  if (text.length <= limit) return text.length;
  const near = text.slice(0, 2 * limit);
  const boundary = new Intl.Segmenter().segment(near).containing(limit)?.index ?? limit;
  const prose = proseOf(near);
  let start = boundary;
  while (prose[start] === HIDDEN && prose[start - 1] === HIDDEN) start--;
  return boundary - start <= LONGEST_STEP_BACK ? start : boundary;
}
