import { piecesOf, Quotable } from './quotable.js';
import { UNSPACED, wordsOf } from './quotations.js';

/** A text in pieces. Every second one, from the second on, is marked. */
export type Marked = string[];

export interface Stretch {
  from: number;
  to: number;
}

const LINES = /[^\n]*\n|[^\n]+/g;
const CHUNKS = new RegExp(`[${UNSPACED}]|[^\\s${UNSPACED}]+`, 'gu');
/** What may stand between a quotation's first word and its last, besides itself: omissions, links and markup. */
const SLACK = 5000;

/** Where a text holds a quotation, compared as when it was checked. Its ends are those of whole words. */
export function stretchOf(text: string, quotation: string): Stretch | undefined {
  const lines = [...text.matchAll(LINES)];
  const byLine = new Quotable(lines.map(([line]) => line));
  const at = byLine.find(quotation);
  const line = at === undefined ? undefined : lines[byLine.sectionAt(at)];
  if (!line) return undefined;
  const near = text.slice(line.index, line.index + line[0].length + 2 * quotation.length + SLACK);
  const chunks = [...near.matchAll(CHUNKS)].filter(([chunk]) => !wordsOf(chunk).next().done);
  const byChunk = new Quotable(chunks.map(([chunk]) => chunk));
  const start = byChunk.find(quotation);
  if (start === undefined) return { from: line.index, to: line.index + line[0].trimEnd().length };
  let end = start;
  for (const { text: piece, letters } of piecesOf(quotation)) end = (byChunk.find(piece, end) ?? end) + letters.length;
  const [first, last] = [start, end - 1].map((one) => chunks[Math.min(byChunk.sectionAt(one), chunks.length - 1)]);
  return first && last && { from: line.index + first.index, to: line.index + last.index + last[0].length };
}

/** The stretch with up to `around` characters on each side. With none, the text's start. */
export function excerptOf(text: string, stretch: Stretch | undefined, around: number): Marked {
  const { from = 0, to = 0 } = stretch ?? {};
  const [start, end] = [Math.max(0, from - around), to + around * (stretch ? 1 : 2)];
  const before =
    start > 0 ? `…${text.slice(start, from).replace(/^\S{0,30}\s|^[\udc00-\udfff]/, '')}` : text.slice(0, from);
  const after =
    end < text.length ? `${text.slice(to, end).replace(/\s\S{0,30}$|[\ud800-\udbff]$/, '')}…` : text.slice(to);
  return stretch ? [before, text.slice(from, to), after] : [after];
}
