import { stripVTControlCharacters } from 'node:util';
import { estimateTokens, headWithin } from '../models/tokens.js';
import { namesFailure } from './failures.js';

const HEAD_SHARE = 0.1;
const TAIL_SHARE = 0.35;
/** A runner prints a failure's message and place just below its name. */
const LINES_OF_A_FAILURE = 20;
const TOKENS_OF_A_GAP = 16;

/** A command's output in about `tokens`: its start, its end, and the failures between them, with the gaps named. */
export function excerptOf(output: string, tokens: number): string {
  const text = stripVTControlCharacters(output);
  if (estimateTokens(text) <= tokens) return text;
  const lines = text.split('\n');
  const kept = new Map<number, string>();
  let used = 0;
  /** Takes up to `count` lines from `from` on, while all that is kept stays within `share` of the room. */
  const take = (from: number, step: 1 | -1, share: number, count = lines.length): void => {
    for (let index = from, left = count; left > 0 && index in lines; index += step, left--) {
      if (kept.has(index)) continue;
      const line = shortened(lines[index] as string, tokens * HEAD_SHARE);
      const cost = estimateTokens(line) + 1;
      if (used + cost > tokens * share) return;
      used += cost;
      kept.set(index, line);
    }
  };
  take(lines.length - 1, -1, TAIL_SHARE);
  take(0, 1, TAIL_SHARE + HEAD_SHARE);
  for (const [index, line] of lines.entries()) {
    if (used > tokens * 0.9) break;
    if (kept.has(index) || !namesFailure(line)) continue;
    used += TOKENS_OF_A_GAP;
    take(index, 1, 0.95, LINES_OF_A_FAILURE);
  }
  take(0, 1, used / tokens + (0.95 - used / tokens) / 4);
  take(lines.length - 1, -1, 0.95);
  let next = 0;
  return [...kept]
    .sort(([a], [b]) => a - b)
    .flatMap(([index, line]) => {
      const gap = index > next ? [`[… lines ${next + 1}-${index} are left out …]`] : [];
      next = index + 1;
      return [...gap, line];
    })
    .join('\n');
}

function shortened(line: string, tokens: number): string {
  const head = headWithin(line, tokens * 0.6);
  const end = line.slice(-Math.ceil(tokens * 0.2)).replace(/^[\udc00-\udfff]/, '');
  return head.length + end.length + 3 < line.length ? `${head} … ${end}` : line;
}
