import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import { columnLetters, numeral } from '../office/numerals.js';
import { bounded, isTrue } from '../office/package.js';
import { bulletOf } from '../office/symbols.js';

export const LEVELS = 10;
const MAX_START = 1_000_000_000;
const LONGEST_PATTERN = 200;
const FORMATS = new Map(
  Object.entries({ a: 'lowerLetter', A: 'upperLetter', i: 'lowerRoman', I: 'upperRoman', '': 'none' }),
);
const LEVELS_OF_STYLE = new WeakMap<Element, Map<number, Element>>();

/** The numbers that a list has reached, by depth. */
export class Counter {
  private readonly counts: (number | undefined)[] = [];

  /** The next item's label. `start` is a number that the item asks for. */
  next(style: Element | undefined, depth: number, start?: string): string {
    const { counts } = this;
    const levels = levelsOf(style);
    const startOf = (at: number): number => bounded(attribute(levels.get(at), 'start-value') ?? '1', 0, MAX_START);
    for (let at = 0; at < depth; at++) counts[at] ??= startOf(at);
    counts[depth] = start === undefined ? (counts[depth] ?? startOf(depth) - 1) + 1 : bounded(start, 0, MAX_START);
    counts.length = depth + 1;
    const level = levels.get(depth);
    if (!level) return style?.name === 'outline-style' ? '' : '-';
    if (/-(?:bullet|image)$/.test(level.name))
      return bulletOf(attribute(level, 'bullet-char') ?? '', attribute(childOf(level, 'text-properties'), 'font-name'));
    const isLegal = isTrue(attribute(level, 'is-legal'));
    const numberAt = (at: number): string => numberOf(counts[at] ?? startOf(at), levels.get(at), isLegal);
    const setting = (name: string): string => attribute(level, name)?.slice(0, LONGEST_PATTERN) ?? '';
    const pattern = setting('num-list-format');
    if (pattern) return pattern.replace(/%(\d\d?)%/g, (_, at) => numberAt(at - 1)).trim();
    const shown = numberAt(depth) ? bounded(setting('display-levels'), 1, depth + 1) : 0;
    const numbers = Array.from({ length: shown }, (_, index) => numberAt(depth - shown + 1 + index));
    return (setting('num-prefix') + numbers.filter(Boolean).join('.') + setting('num-suffix')).trim();
  }
}

function levelsOf(style: Element | undefined): Map<number, Element> {
  if (!style) return new Map();
  const levels =
    LEVELS_OF_STYLE.get(style) ?? new Map(childrenOf(style).map((one) => [Number(attribute(one, 'level')) - 1, one]));
  LEVELS_OF_STYLE.set(style, levels);
  return levels;
}

function numberOf(count: number, level: Element | undefined, isLegal: boolean): string {
  const written = attribute(level, 'num-format') ?? '';
  const format = FORMATS.get(written) ?? (written.startsWith('01') ? 'decimalZero' : 'decimal');
  if (isLegal && format !== 'none') return String(count);
  if (!format.endsWith('Letter') || isTrue(attribute(level, 'num-letter-sync'))) return numeral(count, format);
  return written === 'A' ? columnLetters(count).toUpperCase() : columnLetters(count);
}
