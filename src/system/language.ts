import { AsyncLocalStorage } from 'node:async_hooks';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from './package-root.js';
import type { Language } from './text.js';

interface Scope {
  language: Language;
  /** The reader has chosen it, so no project changes it. */
  isChosen?: boolean;
}

const ofProcess: Scope = { language: 'en' };
const scopes = new AsyncLocalStorage<Scope>();
let chinese: Map<string, string> | undefined;

/**
 * A message for a person, in the current language. The English is the key of its Chinese in `templates/zh/messages`,
 * with `{0}`, `{1}`… for the values.
 */
export function t(parts: TemplateStringsArray, ...values: (string | number | undefined)[]): string {
  const translation = currentLanguage() === 'zh' && chineseMessages().get(keyOf(parts));
  if (translation) return translation.replace(/\{(\d+)\}/g, (_, index) => String(values[Number(index)]));
  return parts.reduce((text, part, index) => `${text}${values[index - 1]}${part}`);
}

export function currentLanguage(): Language {
  return (scopes.getStore() ?? ofProcess).language;
}

/** Holds until the enclosing `inLanguage` ends or, outside one, for the whole process. */
export function setLanguage(language: Language): void {
  const scope = scopes.getStore() ?? ofProcess;
  if (!scope.isChosen) scope.language = language;
}

/** For work on a whole board. If its projects differ in language, nothing changes. */
export function setSharedLanguage(all: { language: Language }[]): void {
  const [first] = all;
  if (first && all.every(({ language }) => language === first.language)) setLanguage(first.language);
}

/**
 * For a process that serves several projects or people at once. On Node 20 its first use slows every later promise,
 * so a process with one project uses `setLanguage`.
 */
export function inLanguage<T>(language: Language, work: () => T): T {
  return scopes.run({ language }, work);
}

/** For one project's part of a listing, and for what is stored. It costs nothing if that is the language already. */
export function withLanguage<T>(language: Language, work: () => T): T {
  return language === currentLanguage() ? work() : inLanguage(language, work);
}

/** For a browser's request, which is answered in the browser's language whatever the project's. */
export function forReader<T>(language: Language, work: () => T): T {
  return scopes.run({ language, isChosen: true }, work);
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
