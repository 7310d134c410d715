import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { budgetSchema } from '../board/budget.js';
import { ANSWERS } from '../board/project.js';
import { criterionSchema, type Planned } from '../board/subtask.js';
import { SUBTASK_GRANTS } from '../journal/grants.js';
import { VERIFY_GOAL } from '../results/claims.js';
import { FIELD_TYPES } from '../results/fields.js';
import { isEncoding, unknownEncoding } from '../system/decode.js';
import { describeIssue, FOR_DESCRIBING, isRecord, tidyKeys } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { currentLanguage, setLanguage, t } from '../system/language.js';
import { readText } from '../system/read.js';
import { LANGUAGES, type Language } from '../system/text.js';
import { parseYamlOfWords } from '../system/yaml.js';
import { MAX_PARALLEL } from '../workspace/model-settings.js';
import { needsMending } from './needs-mending.js';
import { languageOfPlan } from './plan-language.js';

export const MAX_PLAN_BYTES: number = 32 * 1024 * 1024;
export const MAX_SUBTASKS = 50_000;
const MAX_CHOICES = 1000;
const MAX_ROUNDS = 1000;
const MAX_BATCH = 1000;
const BAD_PARALLEL = { error: () => t`expected true, or a whole number from 1 to ${MAX_PARALLEL}` };
/** Node's timers overflow at about 25 days. */
const MAX_TIMEOUT_SECONDS = 14 * 24 * 3600;

const fields = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidyKeys, z.strictObject(shape));
/** YAML reads a bare `{{ lang }}` as a map whose one key is another map. */
const unquotedTemplate = ({ input }: { input?: unknown }): string | undefined =>
  typeof input === 'object' && Object.keys(input ?? {})[0]?.startsWith('{')
    ? t`starts with {{, so put it in quotes.`
    : undefined;
/** YAML reads `name: 2024` as a number. */
const scalar = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string({ error: unquotedTemplate }).meta({ orElse: { type: 'number' } }),
);
const text = scalar.pipe(
  z
    .string()
    .trim()
    .min(1, { error: () => t`is empty. Fill it in.` })
    .meta({ orElse: { type: 'number' } }),
);
/** One entry may stand without its brackets. */
const listOf = <T>(entry: z.ZodType<T>) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(entry).meta({ orElse: 'one' }));
const choice = <const T extends readonly string[]>(values: T) =>
  z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(values));
/** YAML 1.2 reads `no` as a word, and it must not become an instruction to a model. */
const yesOrNo = z.union([z.boolean(), z.stringbool()]);
const wordOrScalar = z
  .preprocess((word) => (typeof word === 'boolean' ? String(word) : word), scalar)
  .meta({ orElse: { anyOf: [{ type: 'number' }, { type: 'boolean' }] } });
const words = z.array(wordOrScalar, {
  error: () => t`expected a list of words, such as [node, post.js], because no shell reads it`,
});
const argv = words.min(1, { error: () => t`names no program. Write it as [node, post.js].` });

const criterion = z.preprocess(
  tidyKeys,
  z.union([text, z.strictObject({ contains: text }), z.strictObject({ command: argv }), criterionSchema], {
    error: () =>
      t`expected a sentence, \`min_items: N\`, \`contains: TEXT\` or \`command: [program, …]\`. Quote a sentence that holds ": ", but not N.`,
  }),
);

const source = z
  .preprocess(
    (value) => (typeof value === 'object' ? value : { source: value }),
    fields({
      source: text.describe('A file, folder, glob or URL.'),
      mark: text.optional().describe('Text that it must hold.'),
      raw: z.boolean().optional().describe('Keeps its markup.'),
      encoding: text.refine(isEncoding, { error: unknownEncoding }).optional().describe('Such as `gbk`.'),
      sheet: wordOrScalar.optional().describe('One sheet of a workbook.'),
    }),
  )
  .meta({ orElse: { type: 'string' } });

const field = z
  .preprocess(
    (value) =>
      Array.isArray(value) ? { choices: value } : typeof value === 'string' ? { type: value } : (value ?? {}),
    fields({
      type: choice(FIELD_TYPES).default('string'),
      choices: z
        .array(wordOrScalar, { error: () => t`expected a list, as in [bug, billing]` })
        .min(1, { error: () => t`is empty. List the choices, or remove it.` })
        .max(MAX_CHOICES)
        .optional(),
      description: text.optional(),
    }),
  )
  .meta({ orElse: { anyOf: [{ enum: [...FIELD_TYPES] }, { type: 'array' }, { type: 'null' }] } });

const repoFields = {
  path: text.optional().meta({ description: 'The repository, or a folder in it.', default: '.' }),
  base: text.optional().describe('The commit to start from. Default: the checked-out branch.'),
  setup: words.optional().describe('A command that makes a new worktree usable.'),
  check: words.optional().describe('A command that must pass, but for old failures.'),
};
const orPath = <Fields>(schema: z.ZodType<Fields>) =>
  z
    .preprocess((value) => (typeof value === 'object' ? value : { path: value }), schema)
    .meta({ orElse: { type: 'string' } });
const repo = orPath(fields(repoFields));

const host = text
  .transform((name) => name.toLowerCase())
  .pipe(
    z
      .string()
      .regex(/^((\*\.(?=.+\.))?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/, {
        error: () =>
          t`expected a host with no scheme or path, such as registry.npmjs.org, "*.github.com" or localhost:8080`,
      })
      .refine((name) => !/^(localhost|127\.0\.0\.1|\[::1\])$/.test(name), {
        error: () => t`is this machine. Add its port, as in localhost:8080.`,
      }),
  );
const sandbox = either(
  isRecord,
  fields({ hosts: listOf(host).optional(), read: listOf(text).optional(), write: listOf(text).optional() }),
  z.union([z.boolean(), z.stringbool()], {
    error: () => t`expected true, false, or what to allow, as in {hosts: [registry.npmjs.org]}`,
  }),
);

const count = z.int().min(1).max(MAX_SUBTASKS);
/** What another subtask finds, and the bounds on it. */
const findings = fields({
  from: text.describe('The subtask whose items or records are the findings.'),
  max: count.optional().meta({ description: 'The most that need no further approval.', default: 100 }),
  field: text.optional().describe('The part of a finding to use. Default: its name or first field.'),
  within: listOf(text).optional().describe('The folders and URLs that findings may name.'),
});
export type WrittenFindings = z.infer<typeof findings>;

const STOPS = ['nothing_new', 'nothing_found'] as const;
const stopOf = (value: unknown): string | undefined =>
  STOPS.find(
    (stop) =>
      typeof value === 'string' &&
      stop ===
        value
          .trim()
          .toLowerCase()
          .replace(/[\s-]+/g, '_'),
  );
const repeat = fields({
  until: either(
    (value) => stopOf(value) !== undefined,
    z.preprocess(stopOf, z.enum(STOPS)),
    listOf(criterion),
  ).describe('`nothing_new`, `nothing_found`, or criteria as in `acceptance`.'),
  max: z
    .int({ error: () => t`expected the most rounds, as in max: 5` })
    .min(1)
    .max(MAX_ROUNDS)
    .describe('The most rounds.'),
});

/** A union would report the faults of both forms, and not of the one that was meant. */
function either<First, Second>(
  isFirst: (value: unknown) => boolean,
  first: z.ZodType<First>,
  second: z.ZodType<Second>,
) {
  return z
    .unknown()
    .superRefine((value, context) => {
      const { error } = (isFirst(value) ? first : second).safeParse(value, FOR_DESCRIBING);
      for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
    })
    .pipe(z.union([first, second]));
}

const isMapping = (value: unknown): boolean => isRecord(value) && !unquotedTemplate({ input: value });

export const subtaskFields = {
  name: text.describe('Required.'),
  goal: text.describe('What it is to do. Required, except with `verify`.'),
  for_each: z
    .record(z.string(), either(isMapping, findings, listOf(text)), {
      error: () => t`expected variables and their values, as in {lang: [ja, de]}`,
    })
    .optional()
    .describe('Variables, each with a list of values or with findings.'),
  skill: text.optional().meta({ description: 'The skill that does it.', default: 'sub-agent' }),
  input: scalar.optional().describe("The skill's input. Default: the goal."),
  command: argv.optional().describe('A program and its arguments, in place of a skill. No shell reads it.'),
  agent: text.optional().describe('An agent program, in place of a skill.'),
  agent_args: words.optional().describe('More arguments for it.'),
  sources: listOf(source).optional().describe('What it reads. Each is a path or URL, or has these keys.'),
  sources_from: listOf(either(isMapping, findings, text))
    .optional()
    .describe('Files that list sources, one a line, or a subtask that finds them.'),
  repeat: repeat.optional().describe('Runs it in rounds.'),
  verify: listOf(text).optional().describe('Subtasks whose items or records it checks against their sources.'),
  /** `false` becomes null: this one does not work on the plan's repository. */
  repo: z
    .preprocess((value) => (value === false ? null : value), repo.nullable())
    .meta({ orElse: { const: false } })
    .optional()
    .describe("Overrides the plan's, key by key. `false` works outside it."),
  changes: choice(['required', 'optional'])
    .optional()
    .describe('`required` or `optional`: whether an empty diff fails. Default: by the goal.'),
  tests: choice(['may_change']).optional().describe('`may_change` lets it change tests without asking you.'),
  format: text.optional().describe('How to write the data. Default: `- name: note` lines.'),
  fields: z
    .record(z.string(), field, { error: () => t`expected names and their types, as in {amount: number}` })
    .optional()
    .describe(
      'Makes records. Each name has a `type` (`string`, `number`, `integer`, `boolean` or `date`) or a list of `choices`, and may have a `description`.',
    ),
  each: choice(['source', 'row']).optional().meta({ description: '`row` reads tables row by row.', default: 'source' }),
  batch: z.int().min(1).max(MAX_BATCH).optional().meta({ description: 'The most rows in a call.', default: 10 }),
  records: choice(['one', 'many'])
    .optional()
    .meta({ description: '`many` allows any number for each source or row.', default: 'one' }),
  count_by: listOf(text).optional().describe('The fields or columns to count. Default: choices and booleans.'),
  write_to: text.optional().describe("A template for the path of each unit's file."),
  resources: listOf(text)
    .optional()
    .describe('Names that it must have to itself. `[]` is independent, and absent is serial.'),
  parallel: z
    .union([z.int().min(1, BAD_PARALLEL).max(MAX_PARALLEL, BAD_PARALLEL), yesOrNo], BAD_PARALLEL)
    .optional()
    .describe('Its units at once, or `true`. Default: 1, unless it only reads and has `fields` or `resources: []`.'),
  labels: listOf(text).optional().describe('What a worker needs to be given it.'),
  depends_on: listOf(text).optional().describe('Subtasks that must be done first. It sees their data.'),
  weight: z.number().min(0).optional().meta({ description: "What each mention adds to an item's score.", default: 1 }),
  date: z.iso
    .date({ error: () => t`expected a date such as 2026-04-26` })
    .optional()
    .describe('The date of its sources, for `half_life_days`.'),
  timeout_seconds: z
    .number()
    .positive()
    .max(MAX_TIMEOUT_SECONDS)
    .optional()
    .meta({ description: 'For one hop.', default: 1800 }),
  acceptance: listOf(criterion).optional().describe('Criteria that its `done` must meet.'),
  delivery: z
    .boolean()
    .optional()
    .meta({ description: 'It sends something outside, so `done` needs proof.', default: false }),
  grants: listOf(choice(SUBTASK_GRANTS)).optional().describe('Any of `commands`, `web` and `edit`.'),
  sandbox: sandbox.optional().describe("Overrides the plan's, list by list."),
  model: text.optional().describe('A name under `models`, or another model on the same server.'),
  budget: budgetSchema.optional().describe('Its own caps. Default: 200 hops.'),
};

const planFields = {
  $schema: z.string().optional().describe('The path of plan.schema.json, for an editor.'),
  project: text.optional().describe("Its name. Default: the goal's first words."),
  goal: text.describe('What the job is for. Required.'),
  language: choice(LANGUAGES).optional().describe("`zh` or `en`. Default: the goal's."),
  output: text
    .optional()
    .describe("Its extension chooses the format. Default: the workspace's `outputs/<project>.md`."),
  repo: orPath(
    fields({
      ...repoFields,
      merge: yesOrNo.optional().meta({ description: 'Ends with the branches merged.', default: false }),
    }),
  )
    .optional()
    .describe('A git repository to change: a path, or these keys.'),
  sandbox: sandbox.optional().meta({
    description: 'Confines programs: `true`, or the `hosts` that they may reach and more paths to `read` and `write`.',
    default: false,
  }),
  agent: text.optional().describe('The agent program for subtasks with no skill or command.'),
  agent_args: words.optional().describe('More arguments for it.'),
  aggregate: choice(['rank', 'concat', 'none']).optional().meta({
    description: '`rank` merges items, `concat` gives the data whole, and `none` leaves it out.',
    default: 'rank',
  }),
  answer: choice(ANSWERS).optional().describe('What the output opens with: `table`, `counts` or `text`.'),
  merge_by_meaning: yesOrNo.optional().meta({ description: 'A model finds names that mean the same.', default: false }),
  aliases: z.record(text, listOf(text)).optional().describe('Names, each with the others that it stands for.'),
  half_life_days: z.number().positive().optional().describe("The age at which a mention's score is halved."),
  relevance: z.record(text, z.number().min(0)).optional().describe('Keywords, each with a factor for the score.'),
  acceptance: listOf(criterion)
    .optional()
    .describe('Criteria for the whole: `min_items`, `contains`, a `command`, or a sentence for a model to judge.'),
  synthesis: z
    .union([yesOrNo, text], { error: () => t`expected true, false, or instructions in words` })
    .optional()
    .meta({ description: 'Has a model sum up: `true`, or instructions.', default: false }),
  citations: yesOrNo.optional().describe('Numbers the references. Default: on, with `rank`.'),
  budget: budgetSchema.optional().describe('Caps on `tokens`, `cost`, `seconds` and `hops`.'),
};

const subtaskList = z
  .array(z.unknown())
  .min(1, { error: () => t`is empty. Add a subtask with a name and a goal.` })
  .max(MAX_SUBTASKS, { error: () => t`has more than ${MAX_SUBTASKS} entries. Split the project.` });

/** Only a verifier may leave its goal out. */
function withGoal(written: unknown): unknown {
  const subtask = tidyKeys(written);
  return isRecord(subtask) && 'verify' in subtask ? { ...subtask, goal: subtask.goal ?? VERIFY_GOAL } : subtask;
}

const subtask = z.preprocess(withGoal, z.strictObject(subtaskFields).meta({ unlessVerifier: 'goal' }));

export const planSchema = fields({
  ...planFields,
  subtasks: subtaskList.pipe(z.array(subtask)).describe('The parts of the job. Required.'),
});

/** A file of subtasks that join a project. A whole plan passes too, and the project keeps its own other keys. */
export const additionSchema = fields({
  ...planFields,
  goal: text.optional(),
  subtasks: subtaskList.pipe(z.array(fields(subtaskFields))),
});

/** The same without its unknown keys and its faulty optional ones, so that the rest can still be checked. */
const soundPart = soundFields({
  ...planFields,
  subtasks: subtaskList.pipe(z.array(z.preprocess(withGoal, soundFields(subtaskFields)))),
});

function soundFields(shape: Record<string, z.ZodType>): z.ZodType {
  const lenient = Object.entries(shape).map(([key, field]) => [
    key,
    field instanceof z.ZodOptional ? field.catch(undefined) : field,
  ]);
  return z.preprocess(tidyKeys, z.object(Object.fromEntries(lenient)));
}

/** A plan as a person or a model writes it: its sources not yet expanded, its defaults not yet filled in. */
export type Plan = z.infer<typeof planSchema>;
export type PlanSubtask = Plan['subtasks'][number];

/** A plan, the folder that its relative paths start from, and what to call it in errors. */
export interface LocatedPlan {
  /** For the sources that name none. */
  encoding?: string;
  plan: Plan;
  /** The subtasks of the project that it is to join, which its own may name. */
  existing?: Planned[];
  folder: string;
  label: string;
}

/** What else is wrong with a plan that has faulty keys, to be reported together with them. */
type CheckRest = (rest: LocatedPlan) => string[];

export function readPlanFile(path: string, checkRest: CheckRest, language?: Language): LocatedPlan {
  const file = resolve(path);
  return parsePlan(
    parseYamlOfWords(readText(file, MAX_PLAN_BYTES), file),
    { folder: dirname(file), label: file },
    checkRest,
    language,
  );
}

export function parsePlan(
  written: unknown,
  place: Omit<LocatedPlan, 'plan'>,
  checkRest: CheckRest,
  language?: Language,
): LocatedPlan {
  setLanguage(language ?? languageOfPlan(written) ?? currentLanguage());
  const parsed = planSchema.safeParse(written ?? {}, FOR_DESCRIBING);
  if (parsed.success) return { ...place, plan: parsed.data };
  const rest = soundPart.safeParse(written);
  throw InputError.listing(needsMending(place.label), [
    ...parsed.error.issues.flatMap(describeIssue),
    ...(rest.success ? checkRest({ ...place, plan: rest.data as Plan }) : []),
  ]);
}

/** The plan with `--encoding` on each source that names none of its own. */
export function withEncoding(plan: Plan, encoding: string | undefined): Plan {
  if (encoding === undefined) return plan;
  const subtasks = plan.subtasks.map((subtask) => ({
    ...subtask,
    sources: subtask.sources?.map((source) => ({ encoding, ...source })),
  }));
  return { ...plan, subtasks };
}
