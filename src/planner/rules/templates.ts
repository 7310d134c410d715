import type { Criterion } from '../../board/subtask.js';
import { t } from '../../system/language.js';
import { renderTemplate, TemplateError } from '../../template/template.js';

// The texts of a rule's template, into which a finding goes as a value. It is never read as a template itself.

export const TEXT_KEYS = ['name', 'goal', 'input', 'format', 'command', 'resources', 'acceptance', 'write_to'] as const;

export interface Texts {
  name?: string;
  goal?: string;
  input?: string;
  format?: string;
  command?: string[];
  resources?: string[];
  acceptance?: Criterion[];
  write_to?: string;
}

const TAG = /\{\{.*?\}\}|\{%.*?%\}/gs;

export const hasTags = (text: string): boolean => /\{[{%]/.test(text);

/** Variables are flat text, so the field `version` of `package` is the variable `package__version`. */
export function variableFor(variable: string, field: string): string {
  const spelt = field.toLowerCase().replace(/[^a-z\d_]/gu, (mark) => `_${mark.codePointAt(0)?.toString(16)}_`);
  return `${variable}__${spelt}`;
}

/** Rewrites `package.version` and `package['version']` in every template, but no method such as `package.upper()`. */
export function withFlatFields<Value>(value: Value, variable: string): Value {
  const field = new RegExp(
    String.raw`(?<![\w.'"])${variable.replace(/\W/g, '')}(?:\.([\p{L}_][\p{L}\p{N}_]*)(?![\p{L}\p{N}_(])|\[\s*(['"])(.*?)\2\s*\])`,
    'gu',
  );
  return mapTexts(value, (text) =>
    text.replace(TAG, (tag) =>
      tag.replace(field, (_all, plain, _quote, quoted) => variableFor(variable, plain ?? quoted)),
    ),
  );
}

/** The variables for the fields that these templates use. */
export function variablesOf(templates: unknown, variable: string): string[] {
  const tags = JSON.stringify(templates).match(TAG)?.join(' ') ?? '';
  return [...new Set(tags.match(new RegExp(String.raw`\b${variable.replace(/\W/g, '')}__\w+`, 'g')))];
}

/** `write_to` stays a template, which is rendered for each source. */
export function fillTexts(texts: Texts, variables: Record<string, string>, report: (problem: string) => void): Texts {
  const entries = TEXT_KEYS.filter((key) => texts[key] !== undefined).map((key) => [
    key,
    mapTexts(texts[key], (text) => {
      try {
        return key !== 'write_to' && hasTags(text) ? renderTemplate(text, variables) : text;
      } catch (error) {
        if (!(error instanceof TemplateError)) throw error;
        report(
          t`${key}: ${error.message}. Its variables are ${Object.keys(variables).join(', ').replaceAll('__', '.')}.`,
        );
        return text;
      }
    }),
  ]);
  return Object.fromEntries(entries);
}

function mapTexts<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((entry) => mapTexts(entry, change)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapTexts(inner, change)])) as Value;
}
