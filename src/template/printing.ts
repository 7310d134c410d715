// Values as text, the way Python writes them: str, repr, json.dumps, % and str.format.

import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import { descend, refuse, reserveText, spend, spendOnText } from './limits.js';
import { codePoints, firstCodePoints, joinTexts, rewrite } from './strings.js';
import {
  type Arguments,
  asInteger,
  asNumber,
  defined,
  entriesOf,
  isDict,
  isNumber,
  itemsOf,
  lookUp,
  OMITTED,
  orElse,
  typeOf,
  Undefined,
  type Value,
} from './values.js';

export function toText(value: Value): string {
  if (typeof value !== 'string') return value === OMITTED ? '' : represent(value);
  spendOnText(value.length);
  return value;
}

function represent(value: Value): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (isNumber(value)) return typeOf(value) === 'float' ? floatText(asNumber(value)) : String(value);
  if (isDict(value)) {
    return descend(() => `{${joinTexts(entriesOf(value), (entry) => entry.map(represent).join(': '), ', ')}}`);
  }
  if (!Array.isArray(value)) return defined(value) === null ? 'None' : 'Undefined';
  const items = descend(() => joinTexts(itemsOf(value), represent, ', '));
  return typeOf(value) === 'list' ? `[${items}]` : `(${items}${value.length === 1 ? ',' : ''})`;
}

const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = rewrite(text, /(?! )[\p{C}\p{Z}\\']/gu, ([character]) => {
    if (character === "'") return mark === "'" ? "\\'" : "'";
    const code = character.codePointAt(0) ?? 0;
    if (code > 0xffff) return `\\U${hex(code, 8)}`;
    return SHORT_ESCAPES[character] ?? (code > 0xff ? `\\u${hex(code, 4)}` : `\\x${hex(code, 2)}`);
  });
  return mark + escaped + mark;
}

function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}

function floatText(number: number): string {
  if (!Number.isFinite(number)) return String(number).toLowerCase().replace('infinity', 'inf');
  const size = Math.abs(number);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return number.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(number) ? fixed(number, 1) : String(number);
}

/** `toFixed`, except that an exact half goes to the even digit. */
export function fixed(number: number, digits: number): string {
  if (digits > 50) refuse(t`expected at most 50 decimal places`);
  spend(10);
  if (!Number.isFinite(number)) return floatText(number);
  const size = Math.abs(number);
  const exact = size < 1e21 ? size.toFixed(100) : `${BigInt(size)}.${'0'.repeat(100)}`;
  const cut = exact.length - 100 + digits;
  const kept = exact.slice(0, cut).replace(/\.$/, '');
  const staysDown = size >= 1e21 || (/^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept));
  return (number < 0 || Object.is(number, -0) ? '-' : '') + (staysDown ? kept : size.toFixed(digits));
}

/** Jinja's `tojson`: sorted keys, and only ASCII that is safe in HTML. */
export function toJson(value: Value, indent: string | null, margin = '\n'): string {
  if (typeof value === 'string') {
    reserveText(value.length);
    return rewrite(JSON.stringify(value), /[<>&'\x7f-\uffff]/g, ([unit]) => `\\u${hex(unit.charCodeAt(0), 4)}`);
  }
  if (value instanceof Undefined) return refuse(t`${typeOf(defined(value))} has no JSON form`);
  if (value === null || typeof value === 'boolean') return String(value);
  if (isNumber(value)) return Number.isFinite(asNumber(value)) ? represent(value) : String(asNumber(value));

  reserveText(margin.length + (indent?.length ?? 0));
  const inner = margin + (indent ?? '');
  const enclose = <T>(open: string, items: T[], write: (item: T) => string, close: string): string => {
    const body = descend(() => joinTexts(items, write, indent === null ? ', ' : `,${inner}`));
    return indent === null || items.length === 0 ? open + body + close : open + inner + body + margin + close;
  };
  if (Array.isArray(value)) return enclose('[', itemsOf(value), (item) => toJson(item, indent, inner), ']');
  const entries = entriesOf(value).sort(([a], [b]) => ((a ?? '') < (b ?? '') ? -1 : 1));
  return enclose('{', entries, ([key, item]) => `${toJson(String(key), null)}: ${toJson(item, indent, inner)}`, '}');
}

/** `'%s of %02d' % (a, b)` */
export function formatPercent(pattern: string, values: Value): string {
  const queue = typeOf(values) === 'tuple' ? itemsOf(values).reverse() : [values];
  const text = rewrite(pattern, /%(?:\(([^()]*)\))?([-+0]*)(\d*)(?:\.(\d+))?(.?)/gs, (match) => {
    const [whole, key, flags = '', width, precision, type = ''] = match;
    if (whole === '%%') return '%';
    if (!/[srdifx]/.test(type)) refuse(t`${clip(whole, 20)} is not supported: use %s, %r, %d, %f, %x or %%`);
    const value = orElse(
      key === undefined ? queue.pop() : lookUp(values, key),
      new Undefined(t`the value for ${whole}`),
    );
    const isText = type === 's' || type === 'r';
    const zeros = flags.includes('0') && !flags.includes('-') && !isText;
    const layout = { fill: zeros ? '0' : ' ', align: zeros ? '=' : flags.includes('-') ? '<' : '>', width };
    if (isText) return pad(shorten(type === 'r' ? represent(value) : toText(value), precision), layout);
    const number = type === 'd' || type === 'i' ? Math.trunc(asNumber(value)) : value;
    return pad(numberText(number, { type: type.replace('i', 'd'), precision, plus: flags.includes('+') }), layout);
  });
  if (queue.length > 0 && !isDict(values) && typeOf(values) !== 'list') refuse(t`there are more values than % fields`);
  return text;
}

const FIELD_SPEC = /^(?:(.)?([<>^]))?(\+)?(0)?(\d*)(,)?(?:\.(\d+))?([sdfx%])?$/u;

/** `'{} of {total:,}'.format(a, total=b)` */
export function formatBraces(pattern: string, { positional, named }: Arguments): string {
  let next = 0;
  return rewrite(pattern, /\{\{|\}\}|\{([\p{L}\d_]*)(?::([^{}]*))?\}|[{}]/gu, ([whole, name, spec = '']) => {
    if (whole === '{{' || whole === '}}') return whole.charAt(0);
    const parts = name === undefined ? null : FIELD_SPEC.exec(spec);
    if (name === undefined || !parts) return refuse(t`expected fields such as ${'{}, {0}, {name}'} or {:>8.2f}`);
    const found = /^\d*$/.test(name) ? positional[name ? Number(name) : next++] : named.get(name);
    const value = orElse(found, new Undefined(t`the value for ${whole}`));
    const [, fill, align, plus, zero, width, commas, precision, type] = parts;
    if (zero && commas) refuse(t`a field cannot have both leading zeros and commas`);
    const isText = type ? type === 's' : spec === '' || !isNumber(value);
    const text = isText ? shorten(toText(value), precision) : numberText(value, { type, precision, plus, commas });
    return pad(text, { fill: fill ?? zero ?? ' ', align: align ?? (isText ? '<' : zero ? '=' : '>'), width });
  });
}

function shorten(text: string, precision: string | undefined): string {
  return precision === undefined ? text : firstCodePoints(text, Number(precision));
}

function numberText(
  value: Value,
  spec: { type?: string; precision?: string; plus?: unknown; commas?: string },
): string {
  const digits = Number(spec.precision ?? 6);
  let text: string;
  if (spec.type === 'f') text = fixed(asNumber(value), digits);
  else if (spec.type === '%') text = `${fixed(asNumber(value) * 100, digits)}%`;
  else if (spec.precision !== undefined) refuse(t`a precision needs the type f, as in .2f`);
  else if (spec.type) text = asInteger(value).toString(spec.type === 'x' ? 16 : 10);
  else text = represent(typeof value === 'boolean' ? Number(value) : value);
  if (spec.commas) text = text.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en-US'));
  return spec.plus && !text.startsWith('-') ? `+${text}` : text;
}

/** The alignment `=` pads between the sign and the digits. */
export function pad(text: string, layout: { fill: string; align: string; width?: string | number }): string {
  const room = Math.max(0, Number(layout.width ?? 0) - codePoints(text).length);
  reserveText(text.length + room * layout.fill.length);
  const sign = layout.align === '=' && /^[+-]/.test(text) ? text.charAt(0) : '';
  const before = layout.align === '<' ? 0 : layout.align === '^' ? Math.floor(room / 2) : room;
  return sign + layout.fill.repeat(before) + text.slice(sign.length) + layout.fill.repeat(room - before);
}
