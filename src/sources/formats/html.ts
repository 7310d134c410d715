import TurndownService from 'turndown';
import type { Document } from '../document.js';
import type { ReadContext } from '../reader.js';
import { decodeText } from './text.js';

export function htmlDocument(bytes: Uint8Array, context: ReadContext): Document {
  const head = Buffer.from(bytes.subarray(0, 4096)).toString('latin1');
  const charset = context.charset ?? /<meta\s[^>]*?charset\s*=\s*["']?([\w:.-]+)/i.exec(head)?.[1];
  const text = htmlText(decodeText(bytes, { ...context, charset }), context.baseUrl);
  if (text.trim() === '') throw new Error('has no text. It may need a browser to show any.');
  return { text, places: [] };
}

/** A page as Markdown, without what a reader would not see. Links are made absolute from `baseUrl`. */
export function htmlText(html: string, baseUrl?: string): string {
  const converter = new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // The text is read and searched, never rendered, so `a_b` must stay `a_b`.
  converter.escape = (text) => text;
  converter.remove((node) => UNSEEN.has(node.nodeName.toLowerCase()));
  converter.addRule('title', { filter: 'title', replacement: (title) => `\n\n${title}\n\n` });
  converter.addRule('image', { filter: 'img', replacement: (_, image) => image.getAttribute('alt') ?? '' });
  converter.addRule('link', {
    filter: 'a',
    replacement(label, link) {
      const href = link.getAttribute('href') ?? '';
      if (!label.trim() || /^\s*(#|javascript:|data:|$)/i.test(href)) return label;
      return `[${label.trim()}](${URL.canParse(href, baseUrl) ? new URL(href, baseUrl) : href})`;
    },
  });
  converter.addRule('row', {
    filter: 'tr',
    replacement: (_, row) => `\n| ${Array.from(row.children, (cell) => cells.get(cell) ?? '').join(' | ')} |\n`,
  });
  // An empty cell reaches no rule, and must still hold its column.
  const cells = new Map<unknown, string>();
  converter.addRule('cell', {
    filter: ['td', 'th'],
    replacement(content, cell) {
      cells.set(cell, content.trim());
      return '';
    },
  });
  try {
    return converter.turndown(html).replace(/\n\s*\n/g, '\n\n');
  } catch (error) {
    throw error instanceof RangeError ? new Error('nests its HTML too deeply to be read. Save it as text.') : error;
  }
}

const UNSEEN = new Set(['script', 'style', 'noscript', 'template', 'svg', 'iframe']);
