import * as z from 'zod';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import { fold } from '../system/text.js';
import { flag, mapOf, text, textList, wordOf } from './spellings.js';

export type FieldValue = string | number | boolean;

export const FIELD_TYPES = ['string', 'enum', 'integer', 'boolean', 'number'] as const;
const YES = ['true', 'yes', 'y', '1', 'on', 'ok', '是', '好', '对', '嗯', '可以', '确认', '没问题'];
const NO = ['false', 'no', 'n', '0', 'off', '否', '不', '不要', '不行', '不用', '算了'];

const writtenField = mapOf(
  {
    name: text.pipe(z.string().trim().min(1)),
    type: wordOf(FIELD_TYPES, { int: 'integer', bool: 'boolean' }).default('string'),
    required: flag.default(false),
    default: z.union([z.string(), z.number(), z.boolean()]).optional(),
    options: textList.default([]),
    min: z.number().optional(),
    max: z.number().optional(),
    min_length: z.int().min(0).optional(),
    max_length: z.int().min(1).optional(),
    prompt: text.optional(),
    prompt_zh: text.optional(),
    prompt_en: text.optional(),
  },
  { choices: 'options', max_chars: 'max_length' },
);

export type Field = z.infer<typeof writtenField>;

const fieldSchema = writtenField.transform((field, context): Field => {
  const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
  if (field.type === 'enum' && field.options.length === 0) refuse('options', t`an enum needs a list of options`);
  if ((field.min ?? -Infinity) > (field.max ?? Infinity)) refuse('min', t`is above max`);
  if ((field.min_length ?? 0) > (field.max_length ?? Infinity)) refuse('min_length', t`is above max_length`);
  if (field.default === undefined) return field;
  const fallback = readField(field, field.default);
  if ('problem' in fallback && field.default === '') return { ...field, default: undefined };
  if ('problem' in fallback) refuse('default', fallback.problem);
  return 'value' in fallback ? { ...field, default: fallback.value } : field;
});

/** What a `user_input` step asks. */
export interface Clarify {
  mode: 'form' | 'chat';
  intro: { any?: string; zh?: string; en?: string };
  fields: Field[];
  nlExtract: boolean;
  /** Each cancels when it is the whole reply. */
  cancelWords: string[];
  /** Each cancels from anywhere in a reply in free text. */
  cancelKeywords: string[];
  timeoutSeconds?: number;
  skipIf?: string;
  /** How the answers become the step's output: a JSON object, `- name: value` lines, or the one answer alone. */
  output: 'json' | 'list' | 'text';
}

export const clarifySchema = mapOf(
  {
    mode: wordOf(['form', 'chat']).default('form'),
    intro: text.optional(),
    intro_zh: text.optional(),
    intro_en: text.optional(),
    fields: z
      .array(fieldSchema)
      .refine((fields) => new Set(fields.map(({ name }) => name.toLowerCase())).size === fields.length, {
        error: () => t`two fields have the same name`,
      })
      .default([]),
    nl_extract: flag.default(false),
    cancel_words: textList.default([]),
    cancel_keywords: textList.optional(),
    timeout_seconds: z.number().positive().max(1e9).optional(),
    timeout_hours: z.number().positive().max(1e5).optional(),
    skip_if: text.optional(),
  },
  { extract_natural_language: 'nl_extract', prompt: 'intro' },
).transform((written): Clarify => {
  const isOpenSquilla = written.cancel_keywords !== undefined || written.timeout_hours !== undefined;
  const isOneAnswer = written.fields.length <= (written.mode === 'chat' && !isOpenSquilla ? 1 : 0);
  return {
    mode: written.mode,
    intro: { any: written.intro, zh: written.intro_zh, en: written.intro_en },
    fields: written.fields,
    nlExtract: written.nl_extract,
    cancelWords: written.cancel_words,
    cancelKeywords: written.cancel_keywords ?? [],
    timeoutSeconds: written.timeout_seconds ?? (isOpenSquilla ? (written.timeout_hours ?? 24) * 3600 : undefined),
    skipIf: written.skip_if,
    output: isOneAnswer ? 'text' : isOpenSquilla ? 'list' : 'json',
  };
});

export const answerNeeded = () => t`an answer is needed`;

export function isBlank(given: unknown): boolean {
  return given === undefined || given === null || (typeof given === 'string' && !given.trim());
}

const LEFT_TO_US =
  /^(you (decide|choose|pick)|(it['’]?s )?up to you|your (call|choice)|no preferences?|whatever|anything|any|[你您](来)?(决定|定|选)吧?|帮我(决定|选)|[你您]?看着办吧?|都可以|都行|随便|随意|无所谓|不限|任意)[.!。]?$/;

/** Whether the answer to a required field is "you decide" or the like, and not one of its options. */
export function isLeftOpen(field: Field, given: unknown): boolean {
  if (!field.required || typeof given !== 'string' || !LEFT_TO_US.test(fold(given).trim())) return false;
  return !field.options.some((option) => fold(option) === fold(given).trim());
}

/** A typed or JSON answer as the field's type, or what is wrong with it. */
export function readField(field: Field, given: unknown): { value: FieldValue } | { problem: string } {
  if (typeof given === 'object') return { problem: t`expected ${expectationOf(field)}` };
  const value = convert(field, String(given).trim());
  return value === undefined ? { problem: t`expected ${expectationOf(field)}` } : { value };
}

function convert(field: Field, answer: string): FieldValue | undefined {
  const plain = fold(answer);
  switch (field.type) {
    case 'string':
      return isWithin([...answer].length, field.min_length, field.max_length) ? answer : undefined;
    case 'enum':
      return field.options.includes(answer) ? answer : field.options.find((option) => fold(option) === plain);
    case 'boolean':
      return YES.includes(plain) || (NO.includes(plain) ? false : undefined);
    default: {
      const shape = field.type === 'integer' ? /^[+-]?\d{1,15}$/ : /^[+-]?(\d{1,15}(\.\d*)?|\.\d+)$/;
      return shape.test(plain) && isWithin(Number(plain), field.min, field.max) ? Number(plain) : undefined;
    }
  }
}

function isWithin(value: number, min = -Infinity, max = Infinity): boolean {
  return value >= min && value <= max;
}

/** Such as "a whole number, 1 to 60". */
export function expectationOf(field: Field): string {
  const range = (min?: number, max?: number, unit = ''): string => {
    if (min === undefined) return max === undefined ? '' : t`, at most ${max}${unit}`;
    return max === undefined ? t`, at least ${min}${unit}` : t`, ${min} to ${max}${unit}`;
  };
  return {
    string: t`text${range(field.min_length, field.max_length, t` characters`)}`,
    enum: t`one of ${joinNames(field.options)}`,
    integer: t`a whole number${range(field.min, field.max)}`,
    number: t`a number${range(field.min, field.max)}`,
    boolean: t`yes or no`,
  }[field.type];
}
