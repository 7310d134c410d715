import type { Task } from '../../board/subtask.js';
import { headWithin } from '../../models/tokens.js';
import { blocksOf } from '../../results/blocks.js';

/** Where a part may end, best first. A cut inside a line could split a fact between two parts. */
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];

/** The next part of a text, from `from`: as much as fits, ending at the best break in its second half. */
export function nextPart(text: string, from: number, tokens: number): string {
  if (tokens === Number.POSITIVE_INFINITY) return text.slice(from);
  const head = headWithin(text.slice(from), tokens);
  if (from + head.length === text.length) return head;
  const half = Math.floor(head.length / 2);
  const block = lastBlockStart(head);
  if (block > half) return head.slice(0, block);
  for (const pattern of BREAKS) {
    const last = [...head.slice(half).matchAll(pattern)].at(-1);
    if (last) return head.slice(0, half + last.index + last[0].length);
  }
  return head;
}

/** A blank line inside code or a list item is a poor place to cut: neither half would read as what it is. */
function lastBlockStart(text: string): number {
  const lines = text.split('\n');
  const block = blocksOf(text).findLast(({ from }) => lines[from - 1]?.trim() === '' && /^\S/.test(lines[from] ?? ''));
  return block ? lines.slice(0, block.from).join('\n').length + 1 : 0;
}

/** Where each part of a text ends. */
export function partEnds(text: string, tokens: number): number[] {
  const ends: number[] = [];
  for (let at = 0; at < text.length; ends.push(at)) at += nextPart(text, at, tokens).length;
  return ends;
}

/** What a reply takes for one field of one row. */
export const TOKENS_PER_VALUE = 20;
/** docs/scores.md has the measurements that it was chosen by. */
const ROWS_TO_A_CALL = 10;

/** The most rows to a call. Without fields, a reply does not say which rows it covers, so each goes alone. */
export function batchOf({ batch, fields }: Pick<Task, 'batch' | 'fields'>): number {
  return batch ?? (fields ? ROWS_TO_A_CALL : 1);
}

/** A source's share of the window. The rest is for the instructions, the tools and a reply as long as the part. */
export function partTokens(contextTokens: number): number {
  return Math.min(Math.floor(contextTokens * 0.35), 24_000);
}
