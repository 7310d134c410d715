import * as z from 'zod';
import { tidyKeys } from '../system/documents.js';
import { t } from '../system/language.js';

const fields = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidyKeys, z.strictObject(shape));
const word = z.union([z.string(), z.number()]).transform(String);
const words = z.array(word).default([]);

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}

/**
 * A dotted path into the program's JSON, where `*` is each entry of a list. `when` picks the documents to look in.
 * `like` keeps only the values that it matches, and of those its first group.
 */
const selectorSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { path: value } : value),
  z.strictObject({
    path: z.string(),
    when: z.record(z.string(), z.unknown()).default({}),
    like: z
      .string()
      .refine(isPattern, { error: () => t`is not a regular expression` })
      .optional(),
  }),
);
export type Selector = z.infer<typeof selectorSchema>;

const selectors = z
  .preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(selectorSchema))
  .default([]);

const FIGURES = {
  input_tokens: selectors,
  /** Parts of the input. */
  cached_input_tokens: selectors,
  cache_write_tokens: selectors,
  output_tokens: selectors,
  /** A part of the output. */
  thinking_tokens: selectors,
  cost: selectors,
};
export type Figures = Record<keyof typeof FIGURES, Selector[]>;

/** What is acted on while the program runs. */
const EVENTS = {
  /** Model calls, each counted once, in whichever document with its `id` has an `end`. */
  calls: fields({ id: selectors, end: selectors, model: selectors, ...FIGURES }).optional(),
  activity: selectors,
  denied: selectors,
  denied_write: selectors,
  /** The program itself waits out a rate limit, until it does something else. */
  waiting: selectors,
  /** When a usage limit ends, in seconds since 1970. */
  resets_at: selectors,
};
export type Events = z.infer<z.ZodObject<typeof EVENTS>>;

/** How to run another agent program as a subagent, and how to read what it prints. */
export const agentPresetSchema = fields({
  command: z.array(word).min(1),
  env: z.record(z.string(), word).default({}),
  model_args: words,
  cost_args: words,
  token_args: words,
  resume_args: words,
  /** All are added only with the grant `edit`. `urls` is for a subtask that has a URL among its sources. */
  grant_args: fields({ edit: words, commands: words, web: words, urls: words }).prefault({}),
  /** Where the program keeps its own files, the variable that moves them, and the names of those that are the user's. */
  state: fields({ variable: z.string(), folder: z.string(), settings: words, login: words }).optional(),
  /** What it needs in our sandbox. `args` switch off its own, and `variables` hold its keys or its model's address. */
  sandbox: fields({ args: words, hosts: words, variables: words }).prefault({}),
  output: fields({
    format: z.enum(['text', 'json', 'json_lines', 'acp']).default('text'),
    answer: selectors,
    error: selectors,
    session: selectors,
    /** Whether the figures are for one run, and are added up, or for the whole session so far. */
    totals: z.enum(['run', 'session']).default('run'),
    ...FIGURES,
    ...EVENTS,
  })
    .refine(({ format, answer }) => format === 'text' || format === 'acp' || answer.length > 0, {
      error: () => t`needs the path of its answer. Add \`answer\`.`,
    })
    .prefault({}),
  /** The program's own record of a session: files of JSON lines in its state folder. */
  log: fields({ files: words, ...EVENTS }).optional(),
});
export type AgentPreset = z.infer<typeof agentPresetSchema>;
