import * as z from 'zod';
import { isRecord, plainKey, tidyKeys } from '../system/documents.js';
import { t } from '../system/language.js';

// Schemas for the many ways in which skills spell one key or value.

/** The keys that `mapOf` left out of each map as written. Zod knows only errors, and these are worth a warning. */
const unknownKeys = new WeakMap<object, string[]>();

/** A map with its keys tidied, and each alias under its main name. The main name wins. */
export function withAliases(value: Record<string, unknown>, aliases: Record<string, string>): Record<string, unknown> {
  const tidy = tidyKeys(value) as Record<string, unknown>;
  for (const [alias, name] of Object.entries(aliases)) {
    if (alias in tidy) tidy[name] ??= tidy[alias];
    delete tidy[alias];
  }
  return tidy;
}

/** A nested map whose keys may be spelled in several ways. */
export function mapOf<Shape extends z.ZodRawShape>(shape: Shape, aliases: Record<string, string> = {}) {
  return z.preprocess((value) => {
    if (!isRecord(value)) return value;
    const tidy = withAliases(value, aliases);
    const unknown = Object.keys(tidy).filter((key) => !Object.hasOwn(shape, key));
    if (unknown.length > 0) unknownKeys.set(value, unknown);
    return tidy;
  }, z.object(shape));
}

/** Also `yes` and `off`, which the YAML of other engines reads as booleans. */
export const flag = z.union([z.boolean(), z.stringbool()], { error: () => t`expected true or false` });

/** Text, including what YAML parsed as a number or a boolean. */
export const text = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string(),
);

/** A list, or its one item alone. */
export const textList = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(text));

/** One of some words, in any letter case, or an alias of one. */
export function wordOf<const Words extends readonly [string, ...string[]]>(
  words: Words,
  aliases: Record<string, Words[number]> = {},
) {
  const tidy = (value: unknown): unknown => {
    const word = typeof value === 'string' ? plainKey(value) : undefined;
    return word !== undefined && Object.hasOwn(aliases, word) ? aliases[word] : (word ?? value);
  };
  return z.preprocess(tidy, z.enum(words, { error: () => t`expected one of ${words.join(', ')}` }));
}

/** Timers cannot wait much longer than 24 days. */
export const seconds = z.number().positive().max(2_000_000);

/** The keys of this map that `mapOf` did not know. A second call gives none. */
export function takeUnknownKeys(map: object): string[] {
  const keys = unknownKeys.get(map) ?? [];
  unknownKeys.delete(map);
  return keys;
}
