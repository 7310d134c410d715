import { t } from '../system/language.js';
import { descend, refuse, reserveItems, reserveText, spend, spendOnText } from './limits.js';
import { formatPercent, toText } from './printing.js';
import { codePoints } from './strings.js';
import {
  asInteger,
  asKey,
  asNumber,
  asString,
  defined,
  entriesOf,
  exactInteger,
  expected,
  Float,
  isDict,
  isNumber,
  itemsOf,
  lookUp,
  tuple,
  typeOf,
  type Value,
} from './values.js';

type Binary<Result> = (left: Value, right: Value) => Result;

export const COMPARISONS = {
  '==': equal,
  '!=': (a, b) => !equal(a, b),
  '<': (a, b) => order(a, b) < 0,
  '<=': (a, b) => order(a, b) <= 0,
  '>': (a, b) => order(a, b) > 0,
  '>=': (a, b) => order(a, b) >= 0,
  in: (a, b) => contains(b, a),
  'not in': (a, b) => !contains(b, a),
} satisfies Record<string, Binary<boolean>>;

export const ARITHMETIC = {
  '~': (a, b) => concatenate(toText(a), toText(b)),
  '+': add,
  '-': (a, b) => calculate('-', a, b, (x, y) => x - y),
  '*': multiply,
  '/': (a, b) => calculate('/', a, b, (x, y) => x / divisor(y), true),
  '//': (a, b) => calculate('//', a, b, (x, y) => Math.round((x - modulo(x, y)) / y)),
  '%': (a, b) => (typeof a === 'string' ? formatPercent(a, b) : calculate('%', a, b, modulo)),
  '**': (a, b) => calculate('**', a, b, power, isNumber(b) && asNumber(b) < 0),
} satisfies Record<string, Binary<Value>>;

/** Applies `change` to a number, which stays an integer or a float. */
export function mapNumber(value: Value, change: (number: number) => number): Value {
  const result = change(asNumber(value));
  return typeOf(value) === 'float' ? new Float(result) : exactInteger(result);
}

export function equal(a: Value, b: Value): boolean {
  spend(1);
  if (isNumber(a) && isNumber(b)) return asNumber(a) === asNumber(b);
  if (typeOf(defined(a)) !== typeOf(defined(b))) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && descend(() => a.every((item, index) => equal(item ?? null, b[index] ?? null)));
  }
  if (isDict(a) && isDict(b)) {
    const entries = entriesOf(a);
    const isInBoth = ([key, item]: [Value, Value]): boolean => {
      const other = lookUp(b, key);
      return other !== undefined && equal(item, other);
    };
    return entries.length === entriesOf(b).length && descend(() => entries.every(isInBoth));
  }
  if (typeof a === 'string' && typeof b === 'string' && a.length === b.length) spendOnText(a.length);
  return a === b;
}

/** Negative, zero or positive. */
export function order(a: Value, b: Value): number {
  if (isNumber(a) && isNumber(b)) return asNumber(a) === asNumber(b) ? 0 : asNumber(a) - asNumber(b);
  if (typeof a === 'string' && typeof b === 'string') {
    let at = 0;
    while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
    spendOnText(16 + at * 4);
    return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
  }
  if (!Array.isArray(a) || !Array.isArray(b) || typeOf(a) !== typeOf(b)) return mismatch(a, b);
  const at = a.findIndex((item, index) => index < b.length && !equal(item ?? null, b[index] ?? null));
  return at < 0 ? a.length - b.length : descend(() => order(a[at] ?? null, b[at] ?? null));
}

function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') return asString(container).includes(asString(item));
  if (isDict(container)) return lookUp(container, asKey(item)) !== undefined;
  return (Array.isArray(container) ? container : itemsOf(container)).some((other) => equal(other ?? null, item));
}

export function slice(target: Value, [from, to, by]: (number | null)[]): Value {
  if (typeof target !== 'string' && !Array.isArray(target)) expected(t`a list or a string`, target);
  const step = by ?? 1;
  if (step === 0) refuse(t`the step of a slice cannot be zero`);
  const items = typeof target === 'string' ? codePoints(target) : target;
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (index: number): number =>
    Math.max(lowest, Math.min(highest, index < 0 ? index + items.length : index));
  const start = clamp(from ?? (step > 0 ? -Infinity : Infinity));
  const end = clamp(to ?? (step > 0 ? Infinity : -Infinity));
  if (typeof items === 'string' && step === 1) return items.slice(start, end);

  const length = Math.max(0, Math.ceil((end - start) / step));
  spend(length);
  const picked = Array.from({ length }, (_, index) => items[start + index * step] ?? null);
  return typeof target === 'string' ? picked.join('') : sameKind(target, picked);
}

function add(a: Value, b: Value): Value {
  if (typeof a === 'string' && typeof b === 'string') return concatenate(a, b);
  if (!Array.isArray(a) || !Array.isArray(b) || typeOf(a) !== typeOf(b)) return calculate('+', a, b, (x, y) => x + y);
  reserveItems(a.length + b.length);
  return sameKind(a, a.concat(b));
}

function concatenate(a: string, b: string): string {
  reserveText(a.length + b.length);
  return a + b;
}

function multiply(a: Value, b: Value): Value {
  const [repeated, count] = isNumber(a) ? [b, a] : [a, b];
  if (typeof repeated !== 'string' && !Array.isArray(repeated)) return calculate('*', a, b, (x, y) => x * y);
  const times = Math.max(0, asInteger(count));
  const length = repeated.length * times;
  if (typeof repeated === 'string') {
    reserveText(length);
    return repeated.repeat(times);
  }
  reserveItems(length);
  const items = Array.from({ length }, (_, index) => repeated[index % repeated.length] ?? null);
  return sameKind(repeated, items);
}

function sameKind(model: Value[], items: Value[]): Value[] {
  return typeOf(model) === 'tuple' ? tuple(items) : items;
}

function calculate(sign: string, a: Value, b: Value, run: (x: number, y: number) => number, asFloat = false): Value {
  if (!isNumber(a) || !isNumber(b)) return mismatch(a, b, sign);
  const result = run(asNumber(a), asNumber(b));
  return asFloat || typeOf(a) === 'float' || typeOf(b) === 'float' ? new Float(result) : exactInteger(result);
}

function divisor(number: number): number {
  return number === 0 ? refuse(t`division by zero`) : number;
}

/** The result has the divisor's sign. */
function modulo(x: number, y: number): number {
  const rest = x % divisor(y);
  if (rest === 0) return 0 * Math.sign(y);
  return rest < 0 === y < 0 ? rest : rest + y;
}

function power(x: number, y: number): number {
  return Number.isFinite(x ** y) ? x ** y : refuse(t`${x} ** ${y} has no finite value`);
}

/** Without a `sign`, they were compared. */
function mismatch(a: Value, b: Value, sign?: string): never {
  const types = [typeOf(defined(a)), typeOf(defined(b))];
  const hint = types.includes('string') && [a, b].some(isNumber) ? t`: convert with | int, or join text with ~` : '';
  const [left = '', right = ''] = types;
  return refuse(
    sign ? t`cannot apply ${sign} to ${left} and ${right}${hint}` : t`cannot compare ${left} and ${right}${hint}`,
  );
}
