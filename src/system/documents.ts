import type { z } from 'zod';
import chineseLocale from 'zod/v4/locales/zh-CN.js';
import { InputError } from './errors.js';
import { currentLanguage, t } from './language.js';

/** zod's locale leaves some names of types in English, and puts a space before the others. */
const CHINESE_TYPES: Record<string, string> = {
  string: '文本',
  number: '数字',
  int: '整数',
  boolean: '布尔值',
  array: '列表',
  数字: '数字',
  数组: '列表',
  object: '键值映射',
  record: '键值映射',
};
const TYPE_NAME = new RegExp(` (${Object.keys(CHINESE_TYPES).join('|')})(?!\\w)`, 'g');

/** The options of a parse whose issues go to `describeIssue`. The input tells a missing field from a wrong one. */
export const FOR_DESCRIBING: z.core.ParseContext<z.core.$ZodIssue> = {
  reportInput: true,
  error(issue) {
    if (currentLanguage() !== 'zh') return undefined;
    const message = String(chineseLocale().localeError(issue));
    return issue.code === 'invalid_value'
      ? message
      : message.replace(TYPE_NAME, (_, name) => CHINESE_TYPES[name] ?? name);
  },
};

/** The parsed value, or one error that names every field at fault. */
export function checkShape<T>(schema: z.ZodType<T>, value: unknown, label: string): T {
  const result = schema.safeParse(value, FOR_DESCRIBING);
  if (result.success) return result.data;
  throw InputError.listing(t`${label} needs mending`, result.error.issues.flatMap(describeIssue));
}

export function describeIssue(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map(
      (key) => t`${fieldName([...issue.path, key])}: unknown key. Check its spelling, or remove it.`,
    );
  }
  const isMissing = issue.code === 'invalid_type' && issue.input === undefined;
  const isQuoted = issue.code === 'invalid_type' && issue.expected === 'number' && /^[\d.]+$/.test(String(issue.input));
  const cure = isQuoted ? t`. Remove its quotes.` : '';
  return [
    t`${fieldName(issue.path)}: ${isMissing ? t`is missing. Add it.` : issue.message.replace(/Invalid input: |无效输入：/, '')}${cure}`,
  ];
}

function fieldName(path: PropertyKey[]): string {
  const parts = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`));
  return parts.join('').replace(/^\./, '') || t`the top level`;
}

/** For `z.preprocess`: turns `Depends-On` into `depends_on`, and drops keys whose value is null. */
export function tidyKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([key, field]) => [plainKey(key), field]));
}

export const plainKey = (key: unknown): string => String(key).trim().toLowerCase().replace(/[- ]/g, '_');

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
