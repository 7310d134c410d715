import { isRecord, parseJson } from '../system/documents.js';
import { t } from '../system/language.js';
import { isFence, LINE_END, withoutMarker } from '../system/markdown.js';
import { fold } from '../system/text.js';
import { describeMisfit, type Fields, fitValue, type Value } from './fields.js';

/** A record as a data file holds it: one list line with one JSON object. */
export interface StoredRecord {
  /** Its row in the source, as a spreadsheet numbers it. */
  row?: number;
  /** The row's own columns, as they were read. */
  input: Record<string, unknown>;
  values: Record<string, Value>;
  /** By field, the words of the source that its value rests on. */
  quotes: Record<string, string>;
}

/** A line that is not a record of these fields, and why. */
export interface BadLine {
  line: string;
  row?: number;
  problem: string;
}

/** Objects read from outside may have keys such as `constructor`, or lack them. */
export function own<T>(object: Record<string, T> | undefined, key: string): T | undefined {
  return object && Object.hasOwn(object, key) ? object[key] : undefined;
}

export function recordLine({ row, input, values, quotes }: StoredRecord): string {
  const [first, ...others] = Object.values(quotes);
  const isShared = others.length > 0 && others.every((quote) => quote === first);
  const covers = Object.keys(values).every((name) => values[name] === null || own(quotes, name) !== undefined);
  const evidence = first === undefined ? {} : isShared && covers ? { _quote: first } : { _quotes: quotes };
  return `- ${JSON.stringify({ _row: row, ...input, ...values, ...evidence })}`;
}

/** The records of a unit, which a person may have corrected. Headings, fences and comments are passed over. */
export function* recordsIn(text: string, fields: Fields): Generator<StoredRecord | BadLine> {
  for (const written of text.split(LINE_END)) {
    const line = withoutMarker(written.trim()).trim();
    if (!line || isFence(line) || /^(#|<!--)/.test(line)) continue;
    const object = objectIn(line);
    const row = Number(/^\{\s*"_row":\s*(\d+)/.exec(line)?.[1]) || undefined;
    const record = object ? recordOf(object, fields) : t`it is not a JSON object`;
    yield typeof record === 'string' ? { line, row, problem: record } : record;
  }
}

/** A record from an object with the fields as keys, or what is wrong with it. A field that is left out is not stated. */
export function recordOf(object: Record<string, unknown>, fields: Fields): StoredRecord | string {
  const { _row, _quote, _quotes, ...input } = object;
  const record: StoredRecord = { input, values: {}, quotes: {} };
  if (Number.isSafeInteger(_row)) record.row = _row as number;
  const problems: string[] = [];
  let named = 0;
  for (const [name, field] of Object.entries(fields)) {
    const key = keyFor(input, name);
    const given = key === undefined ? null : input[key];
    const value = fitValue(field, given);
    if (key !== undefined && delete input[key]) named++;
    if (value === undefined) problems.push(describeMisfit(name, field, given));
    record.values[name] = value ?? null;
    const quote = (isRecord(_quotes) ? own(_quotes, name) : undefined) ?? _quote;
    if (value !== null && typeof quote === 'string') record.quotes[name] = quote;
  }
  if (named === 0 && Object.keys(fields).length > 0)
    return t`it has none of the fields ${Object.keys(fields).join(', ')}`;
  return problems.length > 0 ? problems.join('; ') : record;
}

/** The key that stands for a field, in any letter case. */
export function keyFor(object: Record<string, unknown>, name: string): string | undefined {
  if (Object.hasOwn(object, name)) return name;
  return Object.keys(object).find((key) => fold(key).trim() === fold(name));
}

/** An editor may have turned a quotation mark, a colon or a comma of the JSON itself into another form of it. */
function objectIn(line: string): Record<string, unknown> | undefined {
  const plain = (): string =>
    line
      .replace(/([{,，:：]\s*)[“”＂]|[“”＂](?=\s*[},，:：])/g, '$1"')
      .replace(/(?<=")\s*：|，(?=\s*")/g, (mark) => mark.normalize('NFKC'))
      .replace(/,\s*$/, '');
  const value = parseJson(line) ?? parseJson(plain());
  return isRecord(value) ? value : undefined;
}
