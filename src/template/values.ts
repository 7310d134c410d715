// Python's values over plain JavaScript data. Only own keys are ever read, and nothing in the data is ever called.

import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import { descend, enforce, refuse, reserveItems, spend, spendOnText, TemplateError } from './limits.js';
import { codePoints } from './strings.js';

export type Value = Key | Float | Undefined | Value[] | Dict;
type Key = string | number | boolean | null;
/** The context's objects are read in place. A literal is a Map, which keeps its keys' types and order. */
export type Dict = Map<Key, Value> | { readonly [key: string]: Value };

/** A number known to be a float, so that `4 / 2` prints as `2.0`. */
export class Float {
  constructor(readonly value: number) {}
}

/** An undefined value. It throws only when it is used. */
export class Undefined {
  constructor(readonly label: string) {}
}

/** What `a if b` gives when b is false. Unlike any other undefined value, it may be used as an empty one. */
export const OMITTED: Undefined = new Undefined('an `if` without `else`');

const tuples = new WeakSet<Value[]>();

export function tuple(items: Value[]): Value[] {
  tuples.add(items);
  return items;
}

export function typeOf(value: Value): string {
  if (value === null) return 'none';
  if (value instanceof Undefined) return 'undefined';
  if (Array.isArray(value)) return tuples.has(value) ? 'tuple' : 'list';
  if (value instanceof Float) return 'float';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'float';
  return typeof value === 'object' ? 'dict' : typeof value;
}

export function isDict(value: Value): value is Dict {
  return typeOf(value) === 'dict';
}

export function isNumber(value: Value): value is number | boolean | Float {
  return typeof value === 'number' || typeof value === 'boolean' || value instanceof Float;
}

export function defined(value: Value): Value {
  if (!(value instanceof Undefined) || value === OMITTED) return value;
  throw new TemplateError('undefined', t`${clip(value.label, 120)} is undefined`);
}

export function expected(what: string, value: Value): never {
  return refuse(t`expected ${what}, got ${typeOf(defined(value))}`);
}

export function asNumber(value: Value): number {
  if (!isNumber(value)) expected(t`a number`, value);
  return value instanceof Float ? value.value : Number(value);
}

export function asInteger(value: Value): number {
  return isNumber(value) && typeOf(value) !== 'float' ? Number(value) : expected(t`an integer`, value);
}

export function asString(value: Value): string {
  if (typeof value !== 'string') expected(t`a string`, value);
  spendOnText(value.length);
  return value;
}

export function asKey(value: Value): Key {
  if (value instanceof Float) return value.value;
  return value === null || typeof value !== 'object' ? value : expected(t`a string or a number as the key`, value);
}

/** Python's integers have no bound. Ours do, and past it an error is better than wrong digits. */
export function exactInteger(value: number): number {
  if (Number.isSafeInteger(value)) return value + 0;
  throw new TemplateError('limit', t`an integer would be beyond ±${Number.MAX_SAFE_INTEGER}`);
}

export function isTrue(value: Value): boolean {
  if (typeof value === 'string' || Array.isArray(value)) return value.length > 0;
  if (isNumber(value)) return asNumber(value) !== 0;
  return value !== null && lengthOf(value) > 0;
}

export function lengthOf(value: Value): number {
  if (typeof value === 'string') return codePoints(value).length;
  return Array.isArray(value) ? value.length : itemsOf(value).length;
}

/** What a `for` goes through. */
export function itemsOf(value: Value): Value[] {
  if (value === OMITTED) return [];
  if (isDict(value)) return entriesOf(value).map(([key]) => key);
  if (typeof value !== 'string' && !Array.isArray(value)) expected(t`a list, a dict or a string`, value);
  reserveItems(value.length);
  return Array.from<Value, Value>(value, (item) => admit(item) ?? null);
}

export function entriesOf(dict: Dict): [Key, Value][] {
  const entries = dict instanceof Map ? [...dict] : Object.entries(dict);
  spend(entries.length);
  return entries.filter(([, value]) => admit(value) !== undefined);
}

export function pairsOf(value: Value): Value[][] {
  return entriesOf(isDict(value) ? value : expected(t`a dict`, value)).map(tuple);
}

/** `target[key]`, or undefined if there is no such item. */
export function lookUp(target: Value, key: Value): Value | undefined {
  if (target === OMITTED) expected(t`a list or a dict`, target);
  defined(target);
  defined(key);
  if (target instanceof Map) return admit(target.get(asKey(key)));
  if (isDict(target)) {
    return typeof key === 'string' && Object.hasOwn(target, key) ? admit(Reflect.get(target, key)) : undefined;
  }
  if (!isNumber(key) || typeOf(key) === 'float') return undefined;
  if (typeof target === 'string') return codePoints(target).at(Number(key));
  return Array.isArray(target) ? admit(target.at(Number(key))) : undefined;
}

/** Like `??`, but keeps null, which is the template's `none`. */
export function orElse(found: Value | undefined, fallback: Value): Value {
  return found === undefined ? fallback : found;
}

/** Treats functions, symbols and the like as missing. */
function admit(value: unknown): Value | undefined {
  return ['string', 'number', 'boolean', 'object'].includes(typeof value) ? (value as Value) : undefined;
}

export function toPlainData(value: Value): unknown {
  if (value instanceof Float) return value.value;
  if (Array.isArray(value)) return descend(() => itemsOf(value).map(toPlainData));
  if (!isDict(value)) return value === OMITTED ? null : defined(value);
  return descend(() => Object.fromEntries(entriesOf(value).map(([key, item]) => [key, toPlainData(item)])));
}

export interface Arguments {
  positional: Value[];
  named: Map<string, Value>;
}

/** A filter, a test or a method. */
export type Builtin<Subject = Value> = (subject: Subject, args: Arguments) => Value;

/** Binds arguments as Python does. Those of `run`'s parameters that have no default are required. */
export function takes<Subject = Value>(
  names: string[],
  run: (subject: Subject, ...args: Value[]) => Value,
): Builtin<Subject> {
  return (subject, { positional, named }) => {
    const misfit = (): never =>
      refuse(names.length ? t`expected the arguments (${names.join(', ')})` : t`expected no arguments`);
    if (positional.length > names.length) misfit();
    const args = [...positional];
    for (const [name, value] of named) {
      if (names.indexOf(name) < positional.length) misfit();
      args[names.indexOf(name)] = value;
    }
    for (let index = 0; index < run.length - 1; index++) if (args[index] === undefined) misfit();
    return run(subject, ...args);
  };
}

/** A Map, so that an inherited name such as `constructor` is in no table. */
export function table<T>(entries: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(Object.entries(entries));
}

const UNKNOWN = {
  filter: (name: string) => t`unknown filter "${name}"`,
  test: (name: string) => t`unknown test "${name}"`,
  'string method': (name: string) => t`unknown string method "${name}"`,
  'list method': (name: string) => t`unknown list method "${name}"`,
  'dict method': (name: string) => t`unknown dict method "${name}"`,
};

export function callBuiltin<Subject>(
  kind: keyof typeof UNKNOWN,
  builtins: ReadonlyMap<string, Builtin<Subject>>,
  call: { name: string; subject: Subject; args: Arguments },
): Value {
  const builtin = builtins.get(call.name) ?? refuse(UNKNOWN[kind](clip(call.name, 60)));
  spend(3);
  try {
    const result = descend(() => builtin(call.subject, call.args));
    // Even a change of case can lengthen a text.
    if (typeof result === 'string' && typeof call.subject === 'string' && result.length > call.subject.length) {
      enforce('text', result.length);
    }
    return result;
  } catch (error) {
    // A Unicode pattern runs out of stack on a single word of millions of letters.
    if (error instanceof RangeError) throw new TemplateError('limit', t`${call.name}: the value is too large`);
    if (error instanceof TemplateError && error.kind === 'value') error.message = t`${call.name}: ${error.message}`;
    throw error;
  }
}
