import { childOf, childrenOf, type Element, textOf } from '../archive/xml.js';
import { struck, subscript, superscript } from '../markup.js';
import { isTrue } from '../office/package.js';

export interface Font {
  isStruck: boolean;
  /** `superscript` or `subscript`. */
  position?: string;
}

/** A run with no font has that of its cell. */
export type RichText = string | { text: string; font?: Font }[];

export function fontOf(properties: Element): Font {
  const strike = childOf(properties, 'strike');
  const position = childOf(properties, 'vertAlign')?.attributes.val;
  return { isStruck: strike !== undefined && isTrue(strike.attributes.val ?? '1'), position };
}

/** Phonetic runs are left out, since they only say how the text is spoken. */
export function richTextOf(holder: Element | undefined): RichText {
  const runs = childrenOf(holder).flatMap((child) => {
    if (child.name === 't') return { text: unescaped(textOf(child)) };
    const properties = childOf(child, 'rPr');
    return child.name === 'r'
      ? { text: unescaped(textOf(childOf(child, 't'))), font: properties && fontOf(properties) }
      : [];
  });
  return runs.some((run) => 'font' in run && run.font) ? runs : runs.map(({ text }) => text).join('');
}

/** Neighbouring runs share their marks. */
export function markedText(rich: RichText, ofCell?: Font): string {
  if (typeof rich === 'string') return marked(rich, ofCell);
  let [done, pending, last] = ['', '', ofCell];
  for (const { text, font = ofCell } of rich) {
    if (Boolean(font?.isStruck) !== Boolean(last?.isStruck) || font?.position !== last?.position)
      [done, pending] = [done + marked(pending, last), ''];
    [pending, last] = [pending + text, font];
  }
  return done + marked(pending, last);
}

function marked(text: string, font?: Font): string {
  const placed =
    font?.position === 'superscript' ? superscript(text) : font?.position === 'subscript' ? subscript(text) : text;
  return font?.isStruck ? struck(placed) : placed;
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
export function unescaped(text: string): string {
  return text
    .replace(/_x([\da-fA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, '\n')
    .replaceAll('\0', '');
}
