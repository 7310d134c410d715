import type { Answers } from '../journal/run-records.js';
import { isInstalledMeta } from '../skills/catalog.js';
import type { Field } from '../skills/clarify.js';
import type { Step } from '../skills/step.js';
import { currentLanguage } from '../system/language.js';
import { type Language, languageOf } from '../system/text.js';
import type { StepCall, TemplateScope } from './run.js';

/** `same` is any other language. */
type UserLanguage = Language | 'same';

const HAN = /\p{Script=Han}/u;
const OPENING = 2000;
const ADDRESS = /[\w.:~-]*[/\\][!-~]*|[\w-]+(\.\w+)+/g;
const LANGUAGE_FIELD = /^((output|reply|user)_)?lang(uage)?$/i;
const NAMES = { zh: /^(zh\b|cn$|mandarin)|chinese|中文|汉语|简体/i, en: /^en\b|english|英[文语]/i };
const WRITE_IN = { zh: 'Chinese', en: 'English', same: 'the language of their request' };

export function userLanguageOf(text: string): UserLanguage {
  const opening = text.slice(0, OPENING);
  if (languageOf(opening) === 'zh' && !/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(opening)) return 'zh';
  return /[^\P{L}A-Za-z]/u.test(opening) ? 'same' : 'en';
}

export function languageInputs(language: UserLanguage): Record<string, string> {
  const instruction = `Write for the user in ${WRITE_IN[language]}, unless they or the task ask for another language.`;
  return { user_language: language, language_instruction: `${instruction} Keep fixed labels and keys as they are.` };
}

/** The language that a form's answers name, or Chinese if they are written in it. "Kyoto" does not make a user English. */
export function languageOfAnswers(answers: Answers, fields: Field[]): Language | undefined {
  const named = String(Object.entries(answers).find(([name]) => LANGUAGE_FIELD.test(name))?.[1] ?? '');
  const chosen = (['zh', 'en'] as const).find((language) => NAMES[language].test(named.replace('_', '-')));
  const isAuthors = (name: string, value: unknown): boolean =>
    fields.some((field) => field.name === name && (field.type !== 'string' || field.default === value));
  const typed = Object.entries(answers).flatMap(([name, value]) => (isAuthors(name, value) ? [] : value));
  return chosen ?? (userLanguageOf(typed.join(' ')) === 'zh' ? 'zh' : undefined);
}

/** The language of our own sentences in a run. */
export function wordingOf({ inputs }: TemplateScope): Language {
  return inputs.user_language === 'zh' ? 'zh' : currentLanguage();
}

/**
 * The line for a system prompt that says which language to write in, or ''. A model follows the language of its
 * prompt, so the line is added only where the author wrote in another language than the user.
 */
export function languageLine(step: Step, { run, scope: { inputs } }: StepCall, instructions = ''): string {
  if (!isInstalledMeta(run.options.skill) || step.choices.length > 0) return '';
  const written = JSON.stringify(Object.values(step.with)) + instructions;
  if (written.includes('language_instruction')) return '';
  const prose = written.replace(/\{\{.*?\}\}|\{%.*?%\}|\\n/g, ' ');
  const hasWords = /\p{L}/u.test(run.options.input.slice(0, OPENING).replace(ADDRESS, ''));
  const isOther =
    inputs.user_language === 'zh'
      ? /[A-Za-z]/.test(prose) && languageOf(prose) !== 'zh'
      : HAN.test(prose) && (hasWords || run.hasChosenLanguage);
  return isOther ? String(inputs.language_instruction) : '';
}

/** The half of `城市 / City` that is not Chinese. Any other text is kept. */
export function withoutChineseHalf(text: string): string {
  const parts = text.includes('\n') ? [] : text.split(/\s+[/／]\s+/);
  const others = parts.filter((part) => !HAN.test(part));
  return others.length < parts.length && others.some((part) => /[a-z]{2}/.test(part)) ? others.join(' / ') : text;
}
