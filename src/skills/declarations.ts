import * as z from 'zod';
import { isRecord } from '../system/documents.js';
import { flag, text, withAliases } from './spellings.js';

// What an OpenSquilla skill says about itself. Earlier releases ignored these keys, so no fault in them is an error.

/** What a person is shown before the skill may start. */
export interface Confirmation {
  outcome: Wordings<string | undefined>;
  assumptions: Wordings<string[]>;
}
type Wordings<Value> = Record<'en' | 'zh', Value>;

const NAMESPACES = ['opensquilla', 'openclaw', 'clawdbot'];
const CONFIRMING_MODES = ['confirm', 'confirmation', 'required'];

const mapIn = (value: unknown): Record<string, unknown> => (isRecord(value) ? withAliases(value, {}) : {});
const entry = z.preprocess((value) => (isRecord(value) ? (value.name ?? value.title) : value), text);
const listIn = (value: unknown): string[] => [value].flat().flatMap((item) => entry.safeParse(item).data?.trim() || []);

/** The environment variables that its script asks for. Of several runtimes' lists, the first that is there counts. */
export function variablesIn(metadata: unknown): string[] {
  const own = mapIn(metadata);
  const requires = mapIn([...NAMESPACES.map((name) => mapIn(own[name])), own].find((one) => one.requires)?.requires);
  const names = [requires.env, requires.envany, requires.env_any].flatMap(listIn);
  return [...new Set(names.filter((name) => /^[A-Za-z_]\w*$/.test(name)))];
}

export function confirmationIn(requestTemplate: unknown): Confirmation | undefined {
  const written = mapIn(requestTemplate);
  const isAsked =
    flag.safeParse(written.requires_confirmation ?? written.preflight_required).data ??
    CONFIRMING_MODES.includes(String(written.mode).toLowerCase());
  if (!isAsked) return undefined;
  const worded = (key: string, language: string): string[] => listIn(written[`${key}_${language}`] ?? written[key]);
  return {
    outcome: { en: worded('outcome', 'en')[0], zh: worded('outcome', 'zh')[0] },
    assumptions: { en: worded('assumptions', 'en'), zh: worded('assumptions', 'zh') },
  };
}

/** The sections that the final text is checked for. None if the author wants nothing added to that text. */
export function sectionsIn(outputContract: unknown): string[] {
  const written = mapIn(outputContract);
  return flag.safeParse(written.append_to_final_text).data === false ? [] : listIn(written.required_sections);
}
