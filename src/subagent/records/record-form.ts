import { jsonIn } from '../../models/reply-json.js';
import { describeMisfit, type Field, type Fields, fitValue } from '../../results/fields.js';
import { keyFor, type StoredRecord } from '../../results/records.js';
import { isRecord, parseJson } from '../../system/documents.js';
import { joinClauses } from '../../system/joining.js';
import { t } from '../../system/language.js';
import { isFence, withoutMarker } from '../../system/markdown.js';
import { fillTemplate } from '../../workspace/templates.js';

type Schema = Record<string, unknown>;
export type Filled = Pick<StoredRecord, 'values' | 'quotes'>;
/** The records of one row or one text, or why the reply has none that can be used. */
export type Answer = Filled[] | string;

interface Shape {
  fields: Fields;
  isMany: boolean;
  /** Each value comes with words from the text. */
  isQuoted: boolean;
  /** Set if rows are asked about. */
  columns?: string[];
}

const notJson = () => t`the reply is not JSON of the form that was asked for`;
const leftOut = () => t`the reply leaves a row out`;

/** What a model is asked to fill in: as a schema, as words, and how its reply is read. */
export class RecordForm {
  readonly schema: Schema;
  readonly format: string;
  /** The key that numbers a row, in the request and in the reply. */
  readonly rowKey: string;
  private readonly rowsKey: string;
  private readonly recordsKey: string;

  constructor(readonly shape: Shape) {
    const { fields, isMany, columns } = shape;
    this.rowKey = this.freeKey('row');
    this.rowsKey = this.freeKey('rows');
    this.recordsKey = this.freeKey('records');
    // A quotation goes before its value, so that the model writes the value with those words in view.
    // In a list it goes last: a small model that starts each entry with one copies the text line by line.
    const quote = (name: string) => (shape.isQuoted ? [[this.quoteKey(name), { type: ['string', 'null'] }]] : []);
    const values = Object.entries(fields).map(([name, field]) => [name, schemaOf(field)] as const);
    const record = Object.fromEntries(
      isMany ? [...values, ...quote('')] : values.flatMap((value) => [...quote(value[0]), value]),
    );
    const answer = isMany ? { [this.recordsKey]: listOf(record) } : record;
    this.schema = objectOf(
      columns ? { [this.rowsKey]: listOf({ [this.rowKey]: { type: 'integer' }, ...answer }) } : answer,
    );
    this.format = fillTemplate('prompts/record-format.md', {
      ...shape,
      fields: Object.entries(fields).map(([name, field]) => ({ name, quote: this.quoteKey(name), ...field })),
      outline: outlineOf(this.schema),
      recordsKey: this.recordsKey,
    });
  }

  /** The form, for a skill that fills it with no model. */
  get keys(): { fields: Record<string, string>; many: boolean } {
    const names = Object.keys(this.shape.fields);
    return { fields: Object.fromEntries(names.map((name) => [name, this.quoteKey(name)])), many: this.shape.isMany };
  }

  readText(reply: string): Answer {
    if (this.shape.isMany && !reply.trim()) return [];
    const entries = this.entriesIn(reply);
    return entries ? this.answerOf(entries) : notJson();
  }

  /** One answer for each of `count` rows, which were numbered from 1. */
  readRows(reply: string, count: number): Answer[] {
    const entries = this.entriesIn(reply);
    const all = (answer: string): Answer[] => Array.from({ length: count }, () => answer);
    if (!entries) return all(notJson());
    if (entries.length === 0 && !(this.shape.isMany && count === 1)) return all(leftOut());
    const isNumbered = entries.some((entry) => keyFor(entry, this.rowKey) !== undefined);
    const isInOrder = !isNumbered && entries.length === count;
    const numbers = entries.map((entry, index) => (isInOrder ? index + 1 : Number(valueAt(entry, this.rowKey))));
    // A lone row's entries may have any numbers. If it is to have one record, those beside its own were made up.
    if (count === 1 && (this.shape.isMany || !numbers.includes(1))) return [this.answerOf(entries)];
    // Counting from 0 would give every row its neighbour's values.
    if (numbers.includes(0) || !(isNumbered || isInOrder)) return all(t`the reply does not number its rows as given`);
    const byRow: Record<string, unknown>[][] = Array.from({ length: count }, () => []);
    for (const [index, entry] of entries.entries()) byRow[(numbers[index] ?? 0) - 1]?.push(entry);
    return byRow.map((own) => (own.length === 0 ? leftOut() : this.answerOf(own)));
  }

  private answerOf(entries: Record<string, unknown>[]): Answer {
    const objects = entries.flatMap((entry) => {
      const inner = valueAt(entry, this.recordsKey);
      return Array.isArray(inner) ? inner : [entry];
    });
    const records: Filled[] = [];
    for (const object of objects) {
      const record = isRecord(object) ? this.recordOf(object) : notJson();
      if (typeof record === 'string') return record;
      records.push(record);
    }
    if (this.shape.isMany) return records.filter(({ values }) => Object.values(values).some((value) => value !== null));
    const different = new Set(records.map(({ values }) => JSON.stringify(values)));
    return different.size === 1
      ? records.slice(0, 1)
      : t`the reply has ${different.size} records where one was asked for`;
  }

  private recordOf(object: Record<string, unknown>): Filled | string {
    const record: Filled = { values: {}, quotes: {} };
    const problems: string[] = [];
    for (const [name, field] of Object.entries(this.shape.fields)) {
      const given = valueAt(object, name);
      const value = fitValue(field, given);
      if (value === undefined) problems.push(describeMisfit(name, field, given));
      record.values[name] = value ?? null;
      const quote = this.shape.isQuoted && valueAt(object, this.quoteKey(name));
      if (value !== null && typeof quote === 'string' && quote.trim()) record.quotes[name] = quote.trim();
    }
    return problems.length > 0 ? joinClauses(problems) : record;
  }

  /** Without structured output, a model also writes a bare list, JSON Lines, or its own name for the list. */
  private entriesIn(reply: string): Record<string, unknown>[] | undefined {
    const lines = reply.split('\n').filter((line) => line.trim() && !isFence(line));
    const perLine = lines.length > 1 ? lines.map((line) => parseJson(withoutMarker(line.trim()))) : [];
    const json = perLine.length > 0 && perLine.every(isRecord) ? perLine : jsonIn(reply);
    const [only, ...others] = isRecord(json) ? Object.entries(json) : [];
    const isWrapper = only && others.length === 0 && !keyFor(this.shape.fields, only[0]);
    const inner = isRecord(json) && (isWrapper ? only[1] : valueAt(json, this.rowsKey));
    const entries: unknown = Array.isArray(inner) ? inner : isRecord(json) ? [json] : json;
    return Array.isArray(entries) && entries.every(isRecord) ? entries : undefined;
  }

  /** One of many records is short, and a single quotation covers it. */
  private quoteKey(field: string): string {
    return this.freeKey(this.shape.isMany ? 'quote' : `${field}_quote`);
  }

  private freeKey(wanted: string): string {
    const isTaken = keyFor(this.shape.fields, wanted) !== undefined || this.shape.columns?.includes(wanted);
    return isTaken ? this.freeKey(`_${wanted}`) : wanted;
  }
}

function valueAt(object: Record<string, unknown>, name: string): unknown {
  const key = keyFor(object, name);
  return key === undefined ? undefined : object[key];
}

// Only the keywords that every server with structured output takes. The reply is checked in any case.

function schemaOf(field: Field): Schema {
  const { type, choices, description } = field;
  return {
    type: [type === 'date' ? 'string' : type, 'null'],
    ...(choices && { enum: [...choices.map((choice) => fitValue(field, choice)), null] }),
    ...(description && { description }),
  };
}

function objectOf(properties: Schema): Schema {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

function listOf(properties: Schema): Schema {
  return { type: 'array', items: objectOf(properties) };
}

/**
 * The form of a reply with no sample values, which a small model would copy. A text is shown in quotation marks:
 * without them, such a model starts no string, and structured output then leaves it only null.
 */
function outlineOf({ items, properties, type }: Schema): string {
  if (items) return `[${outlineOf(items as Schema)},…]`;
  if (type === 'integer') return '1';
  if (!properties) return { string: '"…"', boolean: 'true or false' }[String((type as string[])[0])] ?? 'number';
  const entries = Object.entries(properties).map(([key, inner]) => `${JSON.stringify(key)}:${outlineOf(inner)}`);
  return `{${entries.join(',')}}`;
}
