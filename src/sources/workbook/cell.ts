import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import { childOf, type Element, textOf } from '../archive/xml.js';
import { damaged } from '../archive/zip.js';
import { NOT_READ } from '../markup.js';
import { isTrue } from '../office/package.js';
import { general } from './number-format.js';
import { markedText, richTextOf, unescaped } from './rich-text.js';
import type { Workbook } from './workbook.js';

/**
 * `typed` is a number, a date or the like. `uncomputed` is a formula with no value, and `zero` one with the value that
 * some programs give every formula. `object` is a picture or linked data.
 */
export type Kind = 'text' | 'typed' | 'uncomputed' | 'zero' | 'object';

export interface Value {
  text: string;
  kind: Kind;
  /** Empty in a cell that shares another's. */
  formula?: string;
}

export function uncomputed(formula = ''): string {
  return formula ? `[formula with no value: =${clip(formula, 200)}]` : '[formula with no value]';
}

export function cellValue(cell: Element, { strings, styles }: Workbook): Value {
  const { t: type = 'n', s: index = '0', vm: metadata } = cell.attributes;
  const [f, v, inline] = [childOf(cell, 'f'), childOf(cell, 'v'), childOf(cell, 'is')];
  const [formula, stored] = [f && textOf(f), textOf(v)];
  const { font, format = general } = styles[Number(index)] ?? {};
  const as = (kind: Kind, text: string): Value => ({ text: markedText(text, font), kind, formula });
  if (inline) return { text: markedText(richTextOf(inline), font), kind: 'text', formula };
  if (v && (type === 'str' || type === 'inlineStr')) return as('text', unescaped(stored));
  if (stored.trim() === '') return f ? { text: uncomputed(formula), kind: 'uncomputed', formula } : as('text', '');
  if (type === 's') {
    const rich = strings[Number(stored)];
    if (rich === undefined) throw damaged(t`it lacks the text of cell ${clip(cell.attributes.r ?? '', 10)}`.trim());
    return { text: markedText(rich, font), kind: 'text', formula };
  }
  if (type === 'b') return as('typed', isTrue(stored.trim()) ? 'TRUE' : 'FALSE');
  if (type === 'e' && metadata && stored === '#VALUE!') return { text: NOT_READ, kind: 'object' };
  if (type === 'd')
    return as(
      'typed',
      stored
        .replace(/(?:T00:00:00(?:\.0+)?)?Z?$/, '')
        .replace('T', ' ')
        .trim(),
    );
  const number = Number(stored);
  if (type === 'e' || !Number.isFinite(number)) return as('typed', stored);
  return as(f && number === 0 ? 'zero' : 'typed', format(number, stored.trim()));
}
