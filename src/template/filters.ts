import { messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { withoutFence } from '../system/markdown.js';
import { oneLine } from '../system/text.js';
import { refuse, reserveText, spend, spendOnText } from './limits.js';
import { LIST_FILTERS, pluck } from './list-filters.js';
import { ARITHMETIC, mapNumber } from './operators.js';
import { fixed, formatPercent, toJson, toText } from './printing.js';
import { capitalize, collect, firstCodePoints, joinTexts, replace, rewrite, splitLines, strip } from './strings.js';
import {
  type Arguments,
  asInteger,
  asNumber,
  asString,
  type Builtin,
  callBuiltin,
  defined,
  exactInteger,
  Float,
  isDict,
  isNumber,
  isTrue,
  itemsOf,
  lengthOf,
  pairsOf,
  table,
  takes,
  tuple,
  Undefined,
  type Value,
} from './values.js';
import { withoutNone } from './without-none.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

const fallBack = takes(['default_value', 'boolean'], (value, fallback = '', ifFalse = false) =>
  value instanceof Undefined || (isTrue(ifFalse) && !isTrue(value)) ? fallback : value,
);

export const FILTERS: ReadonlyMap<string, Builtin> = table({
  // OpenSquilla's own. Its `truncate` and `int` are not Jinja's.
  xml_escape: escaping({ '"': '&quot;', "'": '&#x27;' }),
  truncate: takes(['length'], (value, length = 1024) => {
    const text = typeof value === 'string' ? value : toText(value);
    return asInteger(length) > 0 ? firstCodePoints(text, asInteger(length)) : text;
  }),
  slugify: takes([], (value) => {
    const dashed = rewrite(toText(value), /[^\w-]+/g, () => '-');
    return strip(dashed, 'both', '-').slice(0, 128).toLowerCase();
  }),
  int: takes(['default'], (value, fallback = 0) => {
    if (isNumber(value)) return exactInteger(Math.trunc(asNumber(value)));
    const digits = /-?\d+/.exec(isTrue(value) ? narrowDigits(toText(value)) : '');
    return digits ? exactInteger(Number(digits[0])) : fallback;
  }),
  contains_cjk: takes([], (value) => /[\u3400-\u9fff\uf900-\ufaff]/.test(toText(value))),
  extract_path: takes(['suffix'], (value, suffix = '') =>
    extractPath(toText(value), isTrue(suffix) ? toText(suffix) : ''),
  ),

  from_json: takes([], fromJson),
  without_none: takes(['source'], (value, source = '') => withoutNone(toText(value), toText(source))),
  tojson: takes(['indent'], (value, indent = null) => toJson(value, indent === null ? null : indentation(indent))),
  default: fallBack,
  d: fallBack,
  length: takes([], lengthOf),
  count: takes([], lengthOf),

  string: takes([], toText),
  safe: takes([], toText),
  escape: escaping({ '"': '&#34;', "'": '&#39;' }),
  e: escaping({ '"': '&#34;', "'": '&#39;' }),
  lower: takes([], (value) => toText(value).toLowerCase()),
  upper: takes([], (value) => toText(value).toUpperCase()),
  capitalize: takes([], (value) => capitalize(toText(value))),
  title: takes([], (value) => rewrite(toText(value), /[^-\s({[<]+/g, ([word]) => capitalize(word))),
  trim: takes(['chars'], (value, chars = null) =>
    strip(toText(value), 'both', chars === null ? null : asString(chars)),
  ),
  replace: takes(['old', 'new', 'count'], (value, old, by, count = null) =>
    replace(toText(value), toText(old), toText(by), asInteger(count ?? -1)),
  ),
  indent: takes(['width', 'first', 'blank'], (value, width = 4, first = false, blank = false) => {
    const margin = indentation(width);
    const indent = ([index, line]: [number, string]): string =>
      (index === 0 ? isTrue(first) : line !== '' || isTrue(blank)) ? margin + line : line;
    return joinTexts([...splitLines(`${asString(value)}\n`).entries()], indent, '\n');
  }),
  wordcount: takes([], (value) => collect(toText(value), /[\p{L}\p{N}_]+/gu).length),
  format: (value, { positional, named }) => formatPercent(toText(value), named.size ? named : tuple([...positional])),
  urlencode: takes([], (value) => {
    if (!isDict(value) && !Array.isArray(value)) return percentEncode(value).replaceAll('%2F', '/');
    const field = (pair: Value): string =>
      lengthOf(pair) === 2 ? itemsOf(pair).map(percentEncode).join('=') : refuse(t`expected a dict or a list of pairs`);
    return joinTexts(isDict(value) ? pairsOf(value) : itemsOf(value), field, '&').replaceAll('%20', '+');
  }),

  float: takes(['default'], (value, fallback = new Float(0)) => {
    if (isNumber(defined(value))) return new Float(asNumber(value));
    const text = typeof value === 'string' ? strip(narrowDigits(value)) : '';
    return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? new Float(Number(text)) : fallback;
  }),
  abs: takes([], (value) => mapNumber(value, Math.abs)),
  round: takes(['precision', 'method'], (value, precision = 0, method = 'common') => {
    const digits = asInteger(precision);
    if (Math.abs(digits) > 50) refuse(t`expected a precision from -50 to 50`);
    if (method === 'ceil' || method === 'floor') {
      return new Float((Math[method](asNumber(value) * 10 ** digits) + 0) / 10 ** digits);
    }
    if (method !== 'common') refuse(t`the method must be 'common', 'ceil' or 'floor'`);
    const unit = 10 ** Math.max(0, -digits);
    return mapNumber(value, (number) => Number(fixed(number / unit, Math.max(0, digits))) * unit);
  }),

  ...LIST_FILTERS,
  map,
});

function map(value: Value, args: Arguments): Value {
  const items = isTrue(value) ? itemsOf(value) : [];
  const [name, ...positional] = args.positional;
  if (name !== undefined) {
    const call = { name: asString(name), args: { positional, named: args.named } };
    return items.map((subject) => callBuiltin('filter', FILTERS, { ...call, subject }));
  }
  return takes(['attribute', 'default'], (_, path, fallback = null) =>
    items.map((item) => pluck(item, path)).map((item) => (item instanceof Undefined ? (fallback ?? item) : item)),
  )(value, args);
}

/** Models often fence their JSON. A value that is not text is taken as parsed already. */
function fromJson(value: Value): Value {
  if (typeof value !== 'string') return defined(value);
  reserveText(value.length);
  spendOnText(value.length * 8);
  const text = value.trim();
  try {
    return JSON.parse(withoutFence(text));
  } catch (error) {
    return refuse(t`the text is not JSON (${oneLine(messageOf(error))})`);
  }
}

function extractPath(text: string, suffix: string): string {
  const ending = strip(strip(suffix).toLowerCase(), 'start', '.');
  for (const [token] of text.matchAll(/[\p{L}\p{N}_./@%+=-]+/gu)) {
    spend(1);
    // A full stop after a path ends the sentence.
    const path = strip(token, 'end', '.');
    const isPath = /^\/.|.\.(md|txt|csv|tsv|json|ya?ml|xlsx)$/i.test(path);
    if (isPath && (!ending || path.toLowerCase().endsWith(`.${ending}`))) return path;
  }
  return '';
}

function escaping(quotes: Record<string, string>): Builtin {
  return takes([], (value) => rewrite(toText(value), /[&<>"']/g, ([mark]) => ENTITIES[mark] ?? quotes[mark] ?? mark));
}

function indentation(width: Value): string {
  return asString(typeof width === 'string' ? width : ARITHMETIC['*'](' ', width));
}

function narrowDigits(text: string): string {
  return rewrite(text, /[０-９]+/g, ([digits]) => digits.normalize('NFKC'));
}

function percentEncode(value: Value): string {
  const bytes = Buffer.from(toText(value)).toString('latin1');
  return rewrite(bytes, /[^\w.~-]/g, ([byte]) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}
