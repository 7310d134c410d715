import { extname } from 'node:path';
import { fenceAfter, isFence } from '../system/markdown.js';

const MARKDOWN_LABELS = ['markdown', 'md', 'mdx'];
const TEXT_LABELS = [...MARKDOWN_LABELS, 'text', 'txt', 'plaintext'];
const BETWEEN_REMARKS = /^(?:.+[\r\n]+)??((`{3,9}|~{3,9}) ?(?:markdown|mdx?)?\r?\n([\s\S]*)\n\2)(?:\r?\n\s*\S.*)?$/i;

/**
 * A document without the code fence that a model put round the whole of it. The fence stays if `source`, which the reply
 * was made from, starts with a like one, or if it is labelled as code of another type than `file`.
 */
export function unwrapped(reply: string, source: string, file = ''): string {
  const fenced = withoutRemarks(reply, source);
  const fence = openingOf(fenced);
  const lines = fence && linesInside(fenced, fence.marker);
  if (!lines) return reply;
  const kindOf = (label?: string): string | undefined => (label && TEXT_LABELS.includes(label) ? 'text' : label);
  if (kindOf(openingOf(source)?.label) === kindOf(fence.label)) return reply;
  const isDocument = fence.label
    ? [...TEXT_LABELS, extname(file).slice(1)].includes(fence.label)
    : source.trim() !== '' && (!lines.some(isFence) || source.split('\n').some(isFence));
  return isDocument ? lines.join('\n') : reply;
}

/** Removes a fence round the whole text only if it is labelled as Markdown. */
export function withoutMarkdownFence(text: string): string {
  const fence = openingOf(text);
  return (fence && MARKDOWN_LABELS.includes(fence.label) && linesInside(text, fence.marker)?.join('\n')) || text;
}

/** Drops a remark before or after a fenced document, but only if the document starts as its source does. */
function withoutRemarks(reply: string, source: string): string {
  const start = /^(?:---|\+\+\+|#+ )/.exec(source.trimStart())?.[0];
  if (!start || reply.trimStart().startsWith(start)) return reply;
  const [, fenced = reply, , inside] = BETWEEN_REMARKS.exec(reply.trim()) ?? [];
  return inside?.trimStart().startsWith(start) ? fenced : reply;
}

function openingOf(text: string): { marker: string; label: string } | undefined {
  const [line = ''] = text.trimStart().split('\n', 1);
  const marker = fenceAfter(line);
  return marker ? { marker, label: line.slice(marker.length).trim().toLowerCase().replace(/\s.*/, '') } : undefined;
}

/** Not parsed as Markdown, where the document's own first code block would end the outer fence. */
function linesInside(text: string, marker: string): string[] | undefined {
  const lines = text.trim().split('\n').slice(1);
  // A model may forget the closing fence.
  if (!fenceAfter(lines.at(-1) ?? '', marker)) lines.pop();
  else if (lines.some(isFence)) return undefined;
  const leavesCodeOpen = lines.reduce<string | undefined>((open, line) => fenceAfter(line, open), undefined);
  return leavesCodeOpen ? undefined : lines;
}
