import type { z } from 'zod';
import { InputError } from './errors.js';

/** The parsed value, or one error that names every field at fault. */
export function checkShape<T>(schema: z.ZodType<T>, value: unknown, label: string): T {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  throw InputError.listing(`${label} needs mending`, result.error.issues.flatMap(describeIssue));
}

/** Needs an issue from a parse with `reportInput`, to tell a missing field from a wrong one. */
export function describeIssue(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map(
      (key) => `${fieldName([...issue.path, key])}: unknown key. Check its spelling, or remove it.`,
    );
  }
  const isMissing = issue.code === 'invalid_type' && issue.input === undefined;
  const isQuoted = issue.code === 'invalid_type' && issue.expected === 'number' && /^[\d.]+$/.test(String(issue.input));
  const cure = isQuoted ? '. Remove its quotes.' : '';
  return [
    `${fieldName(issue.path)}: ${isMissing ? 'is missing. Add it.' : issue.message.replace('Invalid input: ', '')}${cure}`,
  ];
}

function fieldName(path: PropertyKey[]): string {
  const parts = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`));
  return parts.join('').replace(/^\./, '') || 'the top level';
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
