import { extname } from 'node:path';
import { fenceAfter } from '../system/markdown.js';

const DOCUMENT_LABELS = ['markdown', 'md', 'mdx', 'text', 'txt', 'plaintext'];

/**
 * A document without the code fence that a model put round the whole of it. The fence stays if `source`, which the reply
 * was made from, starts with a like one, or if it is labelled as code of another type than `file`.
 */
export function unwrapped(reply: string, source: string, file = ''): string {
  const fence = fenceOf(reply);
  if (!fence || fenceOf(source)?.label === fence.label) return reply;
  // Not parsed as Markdown, where the document's own first code block would end the outer fence.
  const lines = reply.trim().split('\n').slice(1);
  if (fenceAfter(lines.pop() ?? '', fence.marker)) return reply;
  const isDocument = fence.label
    ? ['markdown', extname(file).slice(1)].includes(fence.label)
    : source.trim() !== '' && (!lines.some(isFence) || source.split('\n').some(isFence));
  const leavesCodeOpen = lines.reduce<string | undefined>((open, line) => fenceAfter(line, open), undefined);
  return isDocument && !leavesCodeOpen ? lines.join('\n') : reply;
}

function fenceOf(text: string): { marker: string; label: string } | undefined {
  const [line = ''] = text.trimStart().split('\n', 1);
  const marker = fenceAfter(line);
  if (!marker) return undefined;
  const label = line.slice(marker.length).trim().toLowerCase();
  return { marker, label: DOCUMENT_LABELS.includes(label) ? 'markdown' : label };
}

const isFence = (line: string): boolean => fenceAfter(line) !== undefined;
