import { struck, subscript, superscript } from '../markup.js';
import { collapsed } from './flow.js';
import { attribute, childrenOf, type Element, isElement, nameOf, textOf } from './tree.js';

/** MathML on one line, as in `x^{2}+(a+b)/2`. */
export function mathText(element: Element): string {
  const name = nameOf(element);
  if (['annotation', 'annotation-xml', 'mphantom'].includes(name)) return '';
  if (name === 'mspace') return ' ';
  if (!element.childNodes.some(isElement)) {
    // Invisible operators, such as the one for "times".
    const text = collapsed(textOf(element)).replace(/[\u2061-\u2064]/g, ' ');
    if (name === 'mtext') return text;
    return text.trim() || (name === 'math' ? collapsed(attribute(element, 'alttext') ?? '') : text);
  }
  const children = childrenOf(element);
  const parts = children.map(mathText);
  const [first = '', second = '', third = ''] = parts;
  switch (name) {
    case 'msup':
    case 'mover':
      return base(first) + superscript(second);
    case 'msub':
    case 'munder':
      return base(first) + subscript(second);
    case 'msubsup':
    case 'munderover':
      return base(first) + subscript(second) + superscript(third);
    case 'mmultiscripts': {
      const split = children.findIndex((child) => nameOf(child) === 'mprescripts');
      const [after, before] = split < 0 ? [parts.slice(1), []] : [parts.slice(1, split), parts.slice(split + 1)];
      return scripts(before) + first + scripts(after);
    }
    case 'mfrac':
      if (Number.parseFloat(attribute(element, 'linethickness') ?? '') === 0) return `${first}; ${second}`;
      // The spaces keep 2½ from reading as 21/2.
      return ` ${grouped(first)}/${grouped(second)} `;
    case 'msqrt':
      return `√(${parts.join('').trim()})`;
    case 'mroot':
      return `root(${second}, ${first})`;
    case 'mfenced': {
      const [open = '(', close = ')', between = ','] = ['open', 'close', 'separators'].map((key) =>
        attribute(element, key),
      );
      return collapsed(open + parts.join(between.trim()[0] ?? ' ') + close);
    }
    case 'menclose':
      return /strike/.test(attribute(element, 'notation') ?? '') ? struck(parts.join('')) : parts.join('');
    case 'mtable':
      return `[${parts.join('; ')}]`;
    case 'mtr':
    case 'mlabeledtr':
      return parts.join(', ');
    case 'apply':
      return `${nameOf(children[0] as Element)}(${parts.filter(Boolean).join(', ')})`;
    default:
      return parts.map((part, index) => (isWord(children[index], part) ? ` ${part} ` : part)).join('');
  }
}

const isWord = (element: Element | undefined, text: string): boolean =>
  element !== undefined && nameOf(element) === 'mi' && /^[a-z]{2}/i.test(text);

const scripts = (parts: string[]): string =>
  parts.map((part, index) => (index % 2 ? superscript(part) : subscript(part))).join('');

/** In brackets, unless it is one number or one letter. */
const grouped = (text: string): string => (/^(?:[\d.,]+|.)$/u.test(text.trim()) ? text.trim() : `(${text.trim()})`);

const base = (text: string): string => (/^(?:\p{L}*|\([^()]*\))$/u.test(text) ? text : grouped(text));
