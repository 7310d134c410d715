import { stripVTControlCharacters } from 'node:util';
import { mayHaveFence, withoutMarker } from '../system/markdown.js';
import { blocksOf } from './blocks.js';
import { nameAndNote } from './names.js';
import { withoutMarkdownFence } from './unwrap.js';

/** One top-level list item of one unit. */
export interface Item {
  name: string;
  note: string;
  /** Its lines as they stand, without the marker. */
  written: string;
  /** Its first line in the unit's `resultText`, counted from 0, and the line after its last. */
  lines: [from: number, to: number];
}

interface ParsedResult {
  items: Item[];
  /** The unit holds something besides its items. */
  hasProse: boolean;
}

/** What `stripVTControlCharacters` misses: colours with colons in them, and window titles. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes.
const OTHER_ESCAPES = /(?:\x1b\[|\x9b)[\d:;]*m|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

export function parseResult(text: string): ParsedResult {
  const plain = resultText(text).replace(/\r\n?/g, '\n');
  const lines = plain.split('\n');
  const items: Item[] = [];
  let itemLines = 0;
  for (const { kind, from, to } of blocksOf(plain)) {
    if (kind !== 'item') continue;
    const first = withoutMarker(lines[from] ?? '');
    // A marker with nothing after it.
    if (!first || first === lines[from]) continue;
    let { name, note } = nameAndNote(first);
    let written = first;
    itemLines++;
    for (const line of lines.slice(from + 1, to).filter(isFilled)) {
      note += `${note ? ' ' : ''}${line.trim()}`;
      written += `\n${line}`;
      itemLines++;
    }
    items.push({ name, note, written, lines: [from, to] });
  }
  return { items, hasProse: lines.filter(isFilled).length > itemLines };
}

/** A unit's text without a terminal's escape sequences, and without a `markdown` fence round the whole of it. */
export function resultText(text: string): string {
  const bare = text.replace(/^\ufeff/, '');
  const hasEscapes = bare.includes('\x1b') || bare.includes('\x9b');
  const plain = hasEscapes ? bare.replace(OTHER_ESCAPES, '').replace(/.+/g, stripVTControlCharacters) : bare;
  return mayHaveFence(plain) ? withoutMarkdownFence(plain) : plain;
}

const isFilled = (line: string): boolean => line.trim() !== '';
