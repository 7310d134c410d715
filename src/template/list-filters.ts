import { t } from '../system/language.js';
import { refuse, reserveItems, spend } from './limits.js';
import { ARITHMETIC, order } from './operators.js';
import { TESTS } from './predicates.js';
import { toText } from './printing.js';
import { firstCodePoints, joinTexts, split } from './strings.js';
import {
  asInteger,
  asKey,
  asString,
  type Builtin,
  callBuiltin,
  isNumber,
  isTrue,
  itemsOf,
  lookUp,
  orElse,
  pairsOf,
  takes,
  Undefined,
  type Value,
} from './values.js';

/** Where Jinja gives a generator these give a list, which can also be printed, measured and fanned out. */
export const LIST_FILTERS: Record<string, Builtin> = {
  list: takes([], itemsOf),
  items: takes([], (value) => (value instanceof Undefined ? [] : pairsOf(value))),
  first: takes([], (value) => itemAt(value, 0, t`the first item of an empty list`)),
  last: takes([], (value) => itemAt(value, -1, t`the last item of an empty list`)),
  join: takes(['d', 'attribute'], (value, separator = '', path = null) =>
    joinTexts(itemsOf(value), (item) => toText(pluck(item, path)), toText(separator)),
  ),
  reverse: takes([], (value) =>
    typeof value === 'string' ? itemsOf(value).reverse().join('') : itemsOf(value).reverse(),
  ),
  sort: takes(['reverse', 'case_sensitive', 'attribute'], (value, reverse = false, exact = false, paths = null) => {
    const keys = typeof paths === 'string' ? split(paths, ',', -1) : [paths];
    return sorted(itemsOf(value), (item) => keys.map((path) => sortKey(item, path, exact)), reverse);
  }),
  dictsort: takes(['case_sensitive', 'by', 'reverse'], (value, exact = false, by = 'key', reverse = false) => {
    if (by !== 'key' && by !== 'value') refuse(t`by must be 'key' or 'value'`);
    return sorted(pairsOf(value), (pair) => sortKey(pair, by === 'key' ? 0 : 1, exact), reverse);
  }),
  unique: takes(['case_sensitive', 'attribute'], (value, exact = false, path = null) => {
    const seen = new Set<Value>();
    return itemsOf(value).filter((item) => {
      const key = asKey(sortKey(item, path, exact));
      return !seen.has(key) && seen.add(key);
    });
  }),
  min: extreme(-1),
  max: extreme(1),
  sum: takes(['attribute', 'start'], (value, path = null, start = 0) =>
    itemsOf(value).reduce((total, item) => ARITHMETIC['+'](total, pluck(item, path)), start),
  ),
  batch: takes(['linecount', 'fill_with'], (value, count, filler = null) => {
    const [items, size] = [itemsOf(value), asInteger(count)];
    if (size < 1) refuse(t`the size must be at least 1`);
    const rows = Array.from({ length: Math.ceil(items.length / size) }, (_, row) =>
      items.slice(row * size, (row + 1) * size),
    );
    const last = rows.at(-1);
    if (last && filler !== null) {
      reserveItems(size);
      while (last.length < size) last.push(filler);
    }
    return rows;
  }),
  select: selecting({ keeps: true, byAttribute: false }),
  reject: selecting({ keeps: false, byAttribute: false }),
  selectattr: selecting({ keeps: true, byAttribute: true }),
  rejectattr: selecting({ keeps: false, byAttribute: true }),
};

/** Follows an `attribute` argument, such as `'author.name'` or `0`. */
export function pluck(item: Value, path: Value): Value {
  if (path === null) return item;
  const keys = isNumber(path)
    ? [path]
    : split(asString(path), '.', -1).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return keys.reduce<Value>(
    (target, key) => orElse(lookUp(target, key), new Undefined(t`an item's ${toText(path)}`)),
    item,
  );
}

function itemAt(value: Value, index: number, label: string): Value {
  if (typeof value === 'string' && value !== '' && index === 0) return firstCodePoints(value, 1);
  const items = typeof value === 'string' || Array.isArray(value) ? value : itemsOf(value);
  return orElse(lookUp(items, index), new Undefined(label));
}

function sortKey(item: Value, path: Value, caseSensitive: Value): Value {
  const key = pluck(item, path);
  return typeof key === 'string' && !isTrue(caseSensitive) ? asString(key).toLowerCase() : key;
}

function sorted(items: Value[], keyOf: (item: Value) => Value, reverse: Value): Value[] {
  const direction = isTrue(reverse) ? -1 : 1;
  spend(items.length);
  return items
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => direction * order(a.key, b.key))
    .map(({ item }) => item);
}

function extreme(direction: number): Builtin {
  return takes(['case_sensitive', 'attribute'], (value, exact = false, path = null) => {
    const keyed = itemsOf(value).map((item) => ({ item, key: sortKey(item, path, exact) }));
    if (keyed.length === 0) return new Undefined(t`the min or max of an empty list`);
    return keyed.reduce((best, next) => (direction * order(next.key, best.key) > 0 ? next : best)).item;
  });
}

function selecting({ keeps, byAttribute }: { keeps: boolean; byAttribute: boolean }): Builtin {
  return (value, { positional, named }) => {
    const [path = refuse(t`expected the name of an attribute`), test, ...rest] = byAttribute
      ? positional
      : [null, ...positional];
    const args = { positional: rest, named };
    const passes = (subject: Value): boolean =>
      isTrue(test === undefined ? subject : callBuiltin('test', TESTS, { name: asString(test), subject, args }));
    return isTrue(value) ? itemsOf(value).filter((item) => passes(pluck(item, path)) === keeps) : [];
  };
}
