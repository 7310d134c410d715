import { attribute, childOf, childrenOf, type Element, textOf } from '../archive/xml.js';
import { struck } from '../markup.js';

// Equations as one line of text, such as `x=(-b±√(b^{2}-4ac))/(2a)`.

const grouped = (text: string): string => (/^(?:[\d.]+|\p{L})$/u.test(text) ? text : `(${text})`);
const fraction = (above: string, below: string): string => `${grouped(above)}/${grouped(below)}`;
const scripts = (below: string, above: string): string => (below && `_{${below}}`) + (above && `^{${above}}`);
const root = (inner: string, degree: string): string => (degree ? `root(${degree}, ${inner})` : `√(${inner})`);
const FRACTIONS = new Set(['f', 'mfrac']);

/** A fraction gets brackets where it touches a term, or 1 and ½ would read as 11/2. */
function sequence(elements: Element[], read: (element: Element) => string): string {
  const terms = elements.map((element) => ({ text: read(element), name: element.name })).filter(({ text }) => text);
  return terms
    .map(({ text, name }, index) => {
      const touches = (terms[index - 1]?.text.at(-1) ?? '') + (terms[index + 1]?.text[0] ?? '');
      return FRACTIONS.has(name) && /[^\s=+−<>≤≥≈±,.-]/.test(touches) ? `(${text})` : text;
    })
    .join('');
}

/** Of Word and PowerPoint. */
export function officeMath(element: Element | undefined): string {
  if (!element || element.name.endsWith('Pr')) return '';
  const part = (name: string): string => officeMath(childOf(element, name));
  const all = (name: string): string[] => childrenOf(element, name).map(officeMath);
  const setting = (name: string): string | undefined => attribute(childOf(element, `${element.name}Pr`, name), 'val');
  const base = (): string => {
    const isCompound = childOf(element, 'e', 'f') !== undefined || /[+−=-]/.test(textOf(childOf(element, 'e', 'r')));
    return isCompound ? `(${part('e')})` : part('e');
  };
  switch (element.name) {
    case 't':
    case 'delText':
      return textOf(element);
    case 'del':
      return struck(sequence(childrenOf(element), officeMath));
    case 'oMathPara':
      return all('oMath').join('; ');
    case 'f':
      return setting('type') === 'noBar' ? `${part('num')} atop ${part('den')}` : fraction(part('num'), part('den'));
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return base() + scripts(part('sub'), part('sup'));
    case 'sPre':
      return scripts(part('sub'), part('sup')) + base();
    case 'rad':
      return root(part('e'), part('deg'));
    case 'nary':
      return `${setting('chr') ?? '∫'}${scripts(part('sub'), part('sup'))} ${part('e')}`;
    case 'd':
      return (setting('begChr') ?? '(') + all('e').join(setting('sepChr') ?? '|') + (setting('endChr') ?? ')');
    case 'func':
      return `${part('fName')}${childOf(element, 'e', 'd') ? part('e') : `(${part('e')})`}`;
    case 'limLow':
      return part('e') + scripts(part('lim'), '');
    case 'limUpp':
      return part('e') + scripts('', part('lim'));
    case 'acc':
      return grouped(part('e')) + (setting('chr') ?? '\u0302');
    case 'bar':
      return `${setting('pos') === 'top' ? 'overline' : 'underline'}(${part('e')})`;
    case 'm':
      return `[${all('mr').join('; ')}]`;
    case 'mr':
      return all('e').join(', ');
    case 'eqArr':
      return all('e').join('; ');
    default:
      return sequence(childrenOf(element), officeMath);
  }
}

/** Of OpenDocument. */
export function mathMl(element: Element): string {
  const children = childrenOf(element);
  if (element.name.startsWith('annotation') || element.name === 'mphantom') return '';
  if (children.length === 0) return textOf(element).trim();
  const joins = { mtable: '; ', mtr: ', ' };
  if (element.name === 'mtable' || element.name === 'mtr') return children.map(mathMl).join(joins[element.name]);
  if (element.name === 'msqrt') return root(sequence(children, mathMl), '');
  if (element.name === 'mfenced')
    return `${attribute(element, 'open') ?? '('}${children.map(mathMl).join(', ')}${attribute(element, 'close') ?? ')'}`;
  if (!/^m(?:frac|root|sub|sup|subsup|under|over|underover)$/.test(element.name)) return sequence(children, mathMl);
  const [first = '', second = '', third = ''] = children.map(mathMl);
  if (element.name === 'mfrac') return fraction(first, second);
  if (element.name === 'mroot') return root(first, second);
  const base = /^[^([{].*[+−=/-]/s.test(first) ? `(${first})` : first;
  return base + (/^m(?:sup|over)$/.test(element.name) ? scripts('', second) : scripts(second, third));
}
