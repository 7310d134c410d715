import type { ClosedUnit } from '../../board/data-file.js';
import type { Task } from '../../board/subtask.js';
import { headWithin } from '../../models/tokens.js';
import { blocksOf } from '../../results/blocks.js';
import type { Document, Span } from '../../sources/document.js';
import { clip } from '../../system/text.js';

const LONGEST_HEADER = 4000;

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

/** Where the part that starts at `from` ends. A row stays whole, unless it is longer than a part. */
export function partEnd({ text, places }: Document, from: number, tokens: number): number {
  const end = from + nextPart(text, from, tokens).length;
  const cut = end < text.length ? places.find((span) => span.to > end) : undefined;
  return cut?.row && cut.from > from && cut.from < end ? cut.from : end;
}

/** Where each part of a document ends. */
export function partEnds(document: Document, tokens: number): number[] {
  const ends: number[] = [];
  for (let at = 0; at < document.text.length; ends.push(at)) at = partEnd(document, at, tokens);
  return ends;
}

/** The header of the table that a part starts in, if an earlier part has it. */
export function headerAbove({ text = '', places = [] }: Partial<Document>, from: number): string | undefined {
  const row = places.find((span) => span.to > from);
  const isOwn = (span: Span): boolean =>
    span.to <= from && span.sheet === row?.sheet && span.attachment === row?.attachment;
  const headings = row?.row ? places.filter((span) => span.heading && isOwn(span)) : [];
  if (headings.length > 0)
    return clip(headings.map((span) => text.slice(span.from, span.to).trim()).join('\n'), LONGEST_HEADER);
  if (row?.row || !text.startsWith('\n|', from - 1)) return undefined;
  let top = from;
  while (top > 1) {
    const above = text.lastIndexOf('\n', top - 2) + 1;
    if (text[above] !== '|') break;
    top = above;
  }
  return top < from ? clip(text.slice(top, text.indexOf('\n', top)), LONGEST_HEADER) : undefined;
}

/** The finished parts whose text is still there, in the same order, at their new offsets. */
export function movedParts(parts: ClosedUnit[], before: string, now: string): ClosedUnit[] {
  let [last, next] = [0, 0];
  return parts.flatMap(({ header, text }) => {
    const read = before.slice(header.read_from ?? last, header.read_to);
    last = header.read_to ?? last;
    const from = now.indexOf(read, next);
    if (from === -1) return [];
    next = from + read.length;
    return {
      header: { ...header, key: `${header.part_of}#${next}`, read_from: from || undefined, read_to: next },
      text,
    };
  });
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
