import { t } from '../system/language.js';
import { refuse } from './limits.js';
import { equal } from './operators.js';
import { isLower, isUpper } from './predicates.js';
import { formatBraces, pad } from './printing.js';
import { capitalize, codePoints, joinTexts, replace, rewrite, split, splitLines, strip } from './strings.js';
import {
  type Arguments,
  asInteger,
  asKey,
  asString,
  type Builtin,
  callBuiltin,
  type Dict,
  defined,
  entriesOf,
  isDict,
  isTrue,
  itemsOf,
  lengthOf,
  lookUp,
  orElse,
  pairsOf,
  table,
  takes,
  tuple,
  typeOf,
  type Value,
} from './values.js';

/** The only calls that a template can make. None changes its subject. */
export function callMethod(name: string, subject: Value, args: Arguments): Value {
  if (typeof subject === 'string') {
    return callBuiltin('string method', STRING_METHODS, { name, subject: asString(subject), args });
  }
  if (Array.isArray(subject)) return callBuiltin('list method', LIST_METHODS, { name, subject, args });
  if (isDict(subject)) return callBuiltin('dict method', DICT_METHODS, { name, subject, args });
  return refuse(t`${typeOf(defined(subject))} has no method "${name}"`);
}

export function isMethod(name: string): boolean {
  return [STRING_METHODS, LIST_METHODS, DICT_METHODS].some((methods) => methods.has(name));
}

const DICT_METHODS = table<Builtin<Dict>>({
  get: takes(['key', 'default'], (dict, key, fallback = null) => orElse(lookUp(dict, asKey(key)), fallback)),
  keys: takes([], itemsOf),
  values: takes([], (dict) => entriesOf(dict).map(([, value]) => value)),
  items: takes([], pairsOf),
});

const LIST_METHODS = table<Builtin<Value[]>>({
  count: takes(['value'], (list, value) => list.filter((item) => equal(item ?? null, value)).length),
  index: takes(['value'], (list, value) => present(list.findIndex((item) => equal(item ?? null, value)))),
});

const STRING_METHODS = table<Builtin<string>>({
  lower: takes([], (text) => text.toLowerCase()),
  upper: takes([], (text) => text.toUpperCase()),
  capitalize: takes([], capitalize),
  title: takes([], (text) => rewrite(text, /\p{Cased}+/gu, ([word]) => capitalize(word))),
  strip: takes(['chars'], (text, chars = null) => strip(text, 'both', stringOrNone(chars))),
  lstrip: takes(['chars'], (text, chars = null) => strip(text, 'start', stringOrNone(chars))),
  rstrip: takes(['chars'], (text, chars = null) => strip(text, 'end', stringOrNone(chars))),
  removeprefix: takes(['prefix'], (text, prefix) =>
    text.startsWith(asString(prefix)) ? text.slice(asString(prefix).length) : text,
  ),
  removesuffix: takes(['suffix'], (text, suffix) =>
    text.endsWith(asString(suffix)) ? text.slice(0, text.length - asString(suffix).length) : text,
  ),
  replace: takes(['old', 'new', 'count'], (text, old, by, count = -1) =>
    replace(text, asString(old), asString(by), asInteger(count)),
  ),
  zfill: takes(['width'], (text, width) => pad(text, { fill: '0', align: '=', width: asInteger(width) })),
  format: formatBraces,
  join: takes(['iterable'], (text, items) => joinTexts(itemsOf(items), asString, text)),

  split: takes(['sep', 'maxsplit'], (text, by = null, most = -1) => split(text, stringOrNone(by), asInteger(most))),
  rsplit: takes(['sep', 'maxsplit'], (text, by = null, most = -1) =>
    split(backwards(text), by === null ? null : backwards(asString(by)), asInteger(most))
      .map(backwards)
      .reverse(),
  ),
  splitlines: takes(['keepends'], (text, keepEnds = false) => splitLines(text, isTrue(keepEnds))),
  partition: takes(['sep'], (text, by) => {
    const [before = '', after] = split(text, asString(by), 1);
    return tuple([before, after === undefined ? '' : by, after ?? '']);
  }),

  startswith: takes(['prefix'], (text, prefix) => alternatives(prefix).some((start) => text.startsWith(start))),
  endswith: takes(['suffix'], (text, suffix) => alternatives(suffix).some((end) => text.endsWith(end))),
  find: takes(['sub'], (text, part) => position(text, text.indexOf(asString(part)))),
  rfind: takes(['sub'], (text, part) => position(text, text.lastIndexOf(asString(part)))),
  index: takes(['sub'], (text, part) => present(position(text, text.indexOf(asString(part))))),
  count: takes(['sub'], (text, part) =>
    part === '' ? lengthOf(text) + 1 : split(text, asString(part), -1).length - 1,
  ),
  isdigit: takes([], (text) => text !== '' && !/\P{Nd}/u.test(text)),
  isalpha: takes([], (text) => text !== '' && !/\P{L}/u.test(text)),
  isalnum: takes([], (text) => text !== '' && !/[^\p{L}\p{N}]/u.test(text)),
  isspace: takes([], (text) => text !== '' && strip(text) === ''),
  islower: takes([], isLower),
  isupper: takes([], isUpper),
});

function stringOrNone(value: Value): string | null {
  return value === null ? null : asString(value);
}

function alternatives(value: Value): string[] {
  return Array.isArray(value) ? itemsOf(value).map(asString) : [asString(value)];
}

function backwards(text: string): string {
  return itemsOf(text).reverse().join('');
}

function position(text: string, index: number): number {
  return index < 0 ? -1 : codePoints(text.slice(0, index)).length;
}

function present(index: number): number {
  return index < 0 ? refuse(t`the value is not there`) : index;
}
