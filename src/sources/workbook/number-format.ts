import { format, getFormatInfo, type Token, tokenize } from 'numfmt';
import { decimalOf } from '../rows/numbers.js';
import { dateFormat } from './date-format.js';

/** Writes a cell's number. `stored` is its digits in the file. */
export type NumberFormat = (value: number, stored: string) => string;

/** Excel's own limit. */
const LONGEST_CODE = 255;
const DIGITS = ['ZERO', 'HASH', 'QMARK', 'GENERAL'];
const WORDS = ['STRING', 'ESCAPED', 'CHAR', 'CURRENCY', 'SPACE', 'PERCENT'];

export const general: NumberFormat = (value, stored) => (isLongInteger(stored) ? stored : withoutNoise(value));

/** Keeps what a format means, such as a percentage, a currency or a code's zeros, and drops how it rounds and groups. */
export function numberFormat(code: string, is1904: boolean): NumberFormat {
  if (code.length > LONGEST_CODE) return general;
  try {
    const tokens = tokenize(code);
    if (getFormatInfo(code).isDate) return dateFormat(tokens, is1904, general);
    const sections: Token[][] = [[]];
    for (const token of tokens) token.type === 'BREAK' ? sections.push([]) : sections.at(-1)?.push(token);
    const [first = [], second = []] = sections;
    if (isCodePattern(first))
      return (value, stored) =>
        Number.isSafeInteger(value) && value >= 0
          ? format(code, value, { throws: false }).trim()
          : general(value, stored);
    if (sections.length > 1 && !tokens.some(isDigit)) return labelled(code);
    const ofPositive = quantity(first);
    // A negative number may have words of its own, as in `0 "Cr";0 "Dr"`.
    const ofNegative =
      second.some((token) => /\p{L}/u.test(wordOf(token))) && !tokens.some(({ type }) => type === 'CONDITION')
        ? quantity(second)
        : ofPositive;
    return (value, stored) => (value < 0 ? ofNegative : ofPositive)(value, stored);
  } catch {
    // The number is right without a format that cannot be read.
    return general;
  }
}

/** Such as `000-0000` or `(###) ###-####`. */
function isCodePattern(tokens: Token[]): boolean {
  const inner = tokens.slice(tokens.findIndex(isDigit), tokens.findLastIndex(isDigit));
  if (inner.some(({ type }) => ['POINT', 'GROUP', 'SLASH', 'EXP'].includes(type))) return false;
  // `# ##0` only groups thousands.
  if (/^[#\\ ]+$/.test(inner.map(({ raw }) => raw).join(''))) return false;
  return inner.some((token) => !isDigit(token));
}

/** A format such as `"Yes";;"No"` shows a word in place of the number. */
function labelled(code: string): NumberFormat {
  return (value, stored) => {
    const label = format(code, value, { throws: false, invalid: '' }).trim();
    return general(value, stored) + (/\p{L}/u.test(label) ? ` (${label})` : '');
  };
}

function quantity(tokens: Token[]): NumberFormat {
  const has = (wanted: string): boolean => tokens.some(({ type }) => type === wanted);
  if (!tokens.some(isDigit) || has('EXP')) return general;
  const zerosIn = (some: Token[]): number => (has('SLASH') ? 0 : some.filter(({ type }) => type === 'ZERO').length);
  const point = has('POINT') ? tokens.findIndex(({ type }) => type === 'POINT') : tokens.length;
  // Thousands that are shown as `12.3 K` are written in full, so the letter must go. So must one that a condition picks.
  const isScaled = has('SCALE') || has('CONDITION');
  const [width, decimals] = [
    has('GROUP') ? 0 : zerosIn(tokens.slice(0, point)),
    isScaled ? 0 : zerosIn(tokens.slice(point)),
  ];
  const wordsOf = (some: Token[]): string => {
    // Brackets alone only mark a negative number.
    const words = some.map(wordOf).join('').replace(/[()]/g, '').replace(/\s+/g, ' ');
    return isScaled ? (/\p{Sc}|%/u.exec(words)?.[0] ?? '') : words;
  };
  const before = wordsOf(tokens.slice(0, tokens.findIndex(isDigit)))
    .trimStart()
    .replace(/^[-+]/, '');
  const after = wordsOf(tokens.slice(tokens.findLastIndex(isDigit) + 1)).trimEnd();
  const scale = has('PERCENT') ? 100 : 1;
  return (value, stored) => {
    const size = Math.abs(value * scale);
    // What is left of a sum that should be zero.
    const isNoise = decimals > 0 && size < 1e-9 && stored.length > 18;
    const digits = isNoise ? '0' : scale === 1 ? general(size, stored.replace('-', '')) : withoutNoise(size);
    const [whole = '', fraction = ''] = digits.split('.');
    const padded = whole.padStart(width, '0') + (fraction || decimals ? `.${fraction.padEnd(decimals, '0')}` : '');
    return (value < 0 && !isNoise ? '-' : '') + before + (digits.includes('e') ? digits : padded) + after;
  };
}

function wordOf({ type, value, raw }: Token): string {
  // As in `[$€-407]`.
  if (type === 'LOCALE') return value.replace(/-.*/, '');
  return WORDS.includes(type) ? (type === 'SPACE' || type === 'PERCENT' ? raw : value) : '';
}

function isDigit({ type }: Token): boolean {
  return DIGITS.includes(type);
}

/** An id that a program wrote with more digits than a double holds. */
function isLongInteger(stored: string): boolean {
  return stored.length > 15 && /^-?[1-9]\d*$/.test(stored);
}

/** Subtraction leaves noise within the 15 digits too: 1234.56 − 1234.5 is 0.0599999999999454. */
function withoutNoise(value: number): string {
  const text = decimalOf(value);
  if (text.length < 16) return text;
  const near = Number(value.toFixed(4));
  return Math.abs(value - near) < Math.min(1e-9, Math.abs(value) * 1e-8) ? decimalOf(near) : text;
}
