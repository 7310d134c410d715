import { parseJson } from '../system/documents.js';
import { FENCE, LIST_MARKER } from '../system/markdown.js';

/** Stands in for each hidden character, so that positions in the masked text are positions in the real one. */
export const HIDDEN = '\ue000';

const FENCE_LINE = new RegExp(String.raw`^[ \t>]*${LIST_MARKER}?(${FENCE})(.*)$`, 'gmu');

const INLINE = [
  /``[^\n]{1,1000}?``|`[^`\n]{1,1000}`/,
  /\$\$[^$]{1,4000}\$\$|\\\[[\s\S]{1,2000}?\\\]|\\\(.{1,500}?\\\)/,
  // Pandoc's rule, by which "$5 for {item}, $6 for two" is no formula.
  /\$(?![\s\d])[^$\n]{1,500}(?<!\s)\$(?!\d)/,
  /\bhttps?:\/\/[!-~]+/,
];

/** Models asked for "only the code" often leave the fence out. */
const LINES_OF_CODE = [
  // Nested lists and Chinese paragraphs are indented too.
  new RegExp(String.raw`(?: {4}|\t)(?![ \t]*(?:${LIST_MARKER}|\p{sc=Han})).*`, 'u'),
  /(?:import|export|const|let|var|return|def|function|class|from|echo) .*/,
  /[\w.[\]]+ ?[:+]?= .*/,
  /[\w.!]+\(.*\);?\r?$/,
  /<[A-Za-z].*>\r?$/,
];

const LITERAL = new RegExp(
  [...INLINE.map(({ source }) => source), ...LINES_OF_CODE.map(({ source }) => `^${source}`)].join('|'),
  'gmu',
);

/** The text with its code, formulas and URLs hidden. A JSON document is all code. */
export function proseOf(text: string): string {
  if (typeof parseJson(text) === 'object') return hide(text);
  let prose = '';
  for (const { start, end } of fencedBlocks(text))
    prose += text.slice(prose.length, start) + hide(text.slice(start, end));
  return (prose + text.slice(prose.length)).replace(LITERAL, hide);
}

export function hide(text: string): string {
  return text.replace(/[^\n]/g, HIDDEN);
}

/** `missingFence` is what would close a block that the text leaves open. */
export function fencedBlocks(text: string): { start: number; end: number; missingFence?: string }[] {
  const blocks = [];
  let open: { start: number; fence: string } | undefined;
  for (const { 0: line, 1: fence = '', 2: rest = '', index } of text.matchAll(FENCE_LINE)) {
    if (!open) open = { start: index, fence };
    else if (fence.startsWith(open.fence) && !rest.trim()) {
      blocks.push({ start: open.start, end: index + line.length });
      open = undefined;
    }
  }
  return open ? [...blocks, { start: open.start, end: text.length, missingFence: open.fence }] : blocks;
}
