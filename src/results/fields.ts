import * as z from 'zod';
import { t } from '../system/language.js';
import { clip, fold } from '../system/text.js';

/** The bundled skill that fills a subtask's fields. */
export const FILL_SKILL = 'fill-fields';
export const FIELD_TYPES = ['string', 'number', 'integer', 'boolean', 'date'] as const;

const fieldSchema = z.object({
  type: z.enum(FIELD_TYPES),
  choices: z.array(z.string()).optional(),
  description: z.string().optional(),
});
export type Field = z.infer<typeof fieldSchema>;

/** What a subtask's records hold, by name, in the order of its table's columns. */
export const fieldsSchema = z.record(z.string(), fieldSchema);
export type Fields = z.infer<typeof fieldsSchema>;

/** Null is "not stated". A date is `YYYY-MM-DD`. */
export type Value = string | number | boolean | null;

const NOT_STATED = /^(?:|null|n\/a|not (?:stated|specified|mentioned|provided|given)|未(?:提及|说明|注明))$/;
const BOOLEANS = new Map([
  ...['true', 'yes', '是'].map((word) => [word, true] as const),
  ...['false', 'no', '否'].map((word) => [word, false] as const),
]);
/** `1,234` and `1.234,5` are left out, because they mean different numbers in different places. */
const NUMBER = /^[-+]?(?:\d+|\d{1,3}(?:,\d{3}){2,}|\d{1,3},\d{3}(?=\.))(?:\.\d+)?(?:e[-+]?\d+)?$/;
const YEAR_FIRST = /^(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})日?(?:t[\d:.]+(?:z|[-+][\d:]+)?)?$/;
const EXPECTED = {
  string: () => t`text`,
  number: () => t`a number, such as 1234.5`,
  integer: () => t`a whole number`,
  boolean: () => t`true or false`,
  date: () => t`a date as YYYY-MM-DD`,
};

/** A value as a model, a program or a person wrote it, in its field's type. Undefined if it does not fit. */
export function fitValue(field: Field, given: unknown): Value | undefined {
  if (given === null) return null;
  if (field.type === 'string' && !field.choices && isListOfWords(given)) return given.join('; ') || null;
  if (!['string', 'number', 'boolean'].includes(typeof given)) return undefined;
  const written = String(given).trim();
  const plain = fold(written);
  const choice = field.choices?.find((one) => one === written) ?? field.choices?.find((one) => fold(one) === plain);
  if (choice === undefined && NOT_STATED.test(plain)) return null;
  const value = inType(field.type, choice ?? written);
  return !field.choices || field.choices.some((one) => inType(field.type, one) === value) ? value : undefined;
}

/** Why `fitValue` refused a value, for whoever is to correct it. */
export function describeMisfit(name: string, field: Field, given: unknown, nothing = t`null`): string {
  if (given === undefined) return t`${name} is missing`;
  const expected = field.choices ? t`one of ${clip(field.choices.join(', '), 300)}` : EXPECTED[field.type]();
  return t`${name} is ${clip(JSON.stringify(given), 80)}, and must be ${expected}, or ${nothing}`;
}

/** The fields whose values are counted: those that the plan names, else those with choices and the booleans. */
export function countedFields({ fields = {}, count_by }: { fields?: Fields; count_by?: string[] }): string[] {
  return count_by ?? Object.keys(fields).filter((name) => fields[name]?.choices || fields[name]?.type === 'boolean');
}

/** What keeps a table with these columns from being read for a subtask. Each goes on from the table's name. */
export function columnProblems(task: { fields?: Fields; count_by?: string[] }, columns: string[]): string[] {
  const names = Object.keys(task.fields ?? {});
  const unknown =
    task.count_by?.filter((name) => !names.includes(name) && !columns.some((column) => fold(column) === fold(name))) ??
    [];
  return [
    ...names
      .filter((name) => columns.some((column) => fold(column).trim() === fold(name)))
      .map((name) => t`has a column "${name}", which the field of that name would replace. Rename the field.`),
    ...unknown.map((name) => t`has no column "${name}" for count_by. Use one of ${[...names, ...columns].join(', ')}.`),
  ];
}

function inType(type: Field['type'], written: string): Value | undefined {
  const plain = fold(written);
  if (type === 'string') return written;
  if (type === 'boolean') return BOOLEANS.get(plain);
  if (type === 'date') return dateOf(plain);
  const number = NUMBER.test(plain) ? Number(plain.replaceAll(',', '')) : Number.NaN;
  return (type === 'integer' ? Number.isSafeInteger(number) : Number.isFinite(number)) ? number : undefined;
}

function dateOf(text: string): string | undefined {
  const [, year, month = '', day = ''] = YEAR_FIRST.exec(text) ?? [];
  return z.iso.date().safeParse(`${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`).data;
}

function isListOfWords(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((entry) => typeof entry === 'string');
}
