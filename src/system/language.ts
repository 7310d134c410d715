import { AsyncLocalStorage } from 'node:async_hooks';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from './package-root.js';
import type { Language } from './text.js';

interface Scope {
  language: Language;
}

const ofProcess: Scope = { language: 'en' };
const scopes = new AsyncLocalStorage<Scope>();
let chinese: Map<string, string> | undefined;

/**
 * A message for a person, in the current language. The English is the key of its Chinese in `templates/zh/messages`,
 * with `{0}`, `{1}`… for the values.
 */
export function t(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  const translation = currentLanguage() === 'zh' && chineseMessages().get(keyOf(parts));
  if (translation) return translation.replace(/\{(\d+)\}/g, (_, index) => String(values[Number(index)]));
  return parts.reduce((text, part, index) => `${text}${values[index - 1]}${part}`);
}

export function currentLanguage(): Language {
  return (scopes.getStore() ?? ofProcess).language;
}

/** Holds until the enclosing `inLanguage` ends or, outside one, for the whole process. */
export function setLanguage(language: Language): void {
  (scopes.getStore() ?? ofProcess).language = language;
}

/**
 * For a process that serves several projects or people at once. On Node 20 its first use slows every later promise,
 * so a process with one project uses `setLanguage`.
 */
export function inLanguage<T>(language: Language, work: () => T): T {
  return scopes.run({ language }, work);
}

export function keyOf(parts: readonly string[]): string {
  return parts.reduce((key, part, index) => `${key}{${index - 1}}${part}`);
}

function chineseMessages(): Map<string, string> {
  const folder = join(PACKAGE_ROOT, 'templates/zh/messages');
  chinese ??= new Map(
    readdirSync(folder).flatMap((name) => Object.entries<string>(JSON.parse(readFileSync(join(folder, name), 'utf8')))),
  );
  return chinese;
}
