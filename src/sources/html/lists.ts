import type { Style } from './styles.js';
import { attribute, childrenOf, type Element } from './tree.js';

const TYPES = new Map(Object.entries({ a: 'lower-alpha', A: 'upper-alpha', i: 'lower-roman', I: 'upper-roman' }));
const NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** Gives each item of a list in turn the marker that a browser shows. */
export function markersOf(list: Element, style: Style): (item: Element) => string {
  // A list with no markers of its own often has its numbers in its text.
  if (list.tagName !== 'ol' || style.listStyle === 'none') return () => '- ';
  const step = attribute(list, 'reversed') === undefined ? 1 : -1;
  let next = integer(list, 'start') ?? (step > 0 ? 1 : childrenOf(list, 'li').length);
  return (item) => {
    const number = integer(item, 'value') ?? next;
    next = number + step;
    const type = style.listStyle ?? TYPES.get(attribute(item, 'type') ?? attribute(list, 'type') ?? '') ?? '';
    const written = spelled(number, type);
    return `${type.includes('upper') ? written.toUpperCase() : written}. `;
  };
}

export function integer(element: Element, name: string): number | undefined {
  const number = Number.parseInt(attribute(element, name) ?? '', 10);
  return Number.isSafeInteger(number) ? number : undefined;
}

function spelled(number: number, type: string): string {
  if (number < 1 || number > 3999 || !/roman|alpha|latin/.test(type)) return String(number);
  let [text, rest] = ['', number];
  if (type.includes('roman'))
    for (const [letters, value] of NUMERALS) for (; rest >= value; rest -= value) text += letters;
  else for (; rest > 0; rest = Math.floor((rest - 1) / 26)) text = String.fromCharCode(97 + ((rest - 1) % 26)) + text;
  return text;
}
