import { stripVTControlCharacters } from 'node:util';
import { withoutMarker } from '../system/markdown.js';
import { blocksOf } from './blocks.js';
import { nameAndNote } from './names.js';

/** One top-level list item of one unit. */
export interface Item {
  name: string;
  note: string;
  /** Its lines as they stand, without the marker. */
  written: string;
  /** Its first line in the unit, counted from 0, and the line after its last. */
  lines: [from: number, to: number];
}

export interface Result {
  items: Item[];
  /** The unit holds something besides its items. */
  hasProse: boolean;
}

export const LINE_END = /\r\n?|\n/;

export function parseResult(text: string): Result {
  const plain = withoutColour(text).replace(/\r\n?/g, '\n');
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

/** Without the escape sequences of a terminal. Every line stays a line. */
export function withoutColour(text: string): string {
  return text.includes('\x1b') ? text.replace(/.+/g, stripVTControlCharacters) : text;
}

const isFilled = (line: string): boolean => line.trim() !== '';
