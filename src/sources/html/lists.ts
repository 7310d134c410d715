import { columnLetters, numeral } from '../office/numerals.js';
import type { Style } from './styles.js';
import { attribute, childrenOf, type Element } from './tree.js';

const TYPES = new Map(Object.entries({ a: 'lower-alpha', A: 'upper-alpha', i: 'lower-roman', I: 'upper-roman' }));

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
  if (type.includes('roman')) return numeral(number, 'lowerRoman');
  return (/alpha|latin/.test(type) && columnLetters(number)) || String(number);
}
