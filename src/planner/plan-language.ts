import { isRecord, tidyKeys } from '../system/documents.js';
import { readText } from '../system/read.js';
import { LANGUAGES, type Language, languageOf } from '../system/text.js';

/** A larger plan is not read twice. Its language is known once it is parsed. */
const MAX_GLANCED_BYTES = 1024 * 1024;

/** That of a plan that has not been checked: its `language`, or else its goal's. */
export function languageOfPlan(written: unknown): Language | undefined {
  const plan = tidyKeys(written);
  if (!isRecord(plan)) return undefined;
  const named = LANGUAGES.find((language) => language === String(plan.language).toLowerCase());
  return named ?? (typeof plan.goal === 'string' ? languageOf(plan.goal) : undefined);
}

/** For the errors that come before a plan is parsed: those of the settings, and of its own YAML. */
export function likelyLanguage(request: { goal?: string; plan?: unknown; file?: string }): Language | undefined {
  const { goal, plan, file } = request;
  return languageOfPlan(file === undefined ? (plan ?? { goal }) : glanceAt(file));
}

function glanceAt(file: string): unknown {
  try {
    const text = readText(file, MAX_GLANCED_BYTES);
    return {
      language: /^language[:：]\s*["']?(\w+)/im.exec(text)?.[1],
      goal: /^goal[:：][\s|>+-]*(.+)/im.exec(text)?.[1],
    };
  } catch {
    // The real read reports it.
    return undefined;
  }
}
