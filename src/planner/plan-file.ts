import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { budgetSchema } from '../board/budget.js';
import { ANSWERS } from '../board/project.js';
import { criterionSchema, type Planned } from '../board/subtask.js';
import { SUBTASK_GRANTS } from '../journal/grants.js';
import { VERIFY_GOAL } from '../results/claims.js';
import { FIELD_TYPES } from '../results/fields.js';
import { isEncoding, UNKNOWN_ENCODING } from '../system/decode.js';
import { describeIssue, isRecord, tidyKeys } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { readText } from '../system/read.js';
import { LANGUAGES } from '../system/text.js';
import { parseYamlOfWords } from '../system/yaml.js';
import { MAX_PARALLEL } from '../workspace/model-settings.js';

export const MAX_PLAN_BYTES: number = 32 * 1024 * 1024;
export const MAX_SUBTASKS = 50_000;
const MAX_CHOICES = 1000;
const MAX_ROUNDS = 1000;
const MAX_BATCH = 1000;
const BAD_PARALLEL = `expected true, or a whole number from 1 to ${MAX_PARALLEL}`;
/** Node's timers overflow at about 25 days. */
const MAX_TIMEOUT_SECONDS = 14 * 24 * 3600;

const fields = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(tidyKeys, z.strictObject(shape));
/** YAML reads a bare `{{ lang }}` as a map whose one key is another map. */
const unquotedTemplate = ({ input }: { input?: unknown }): string | undefined =>
  typeof input === 'object' && Object.keys(input ?? {})[0]?.startsWith('{')
    ? 'starts with {{, so put it in quotes.'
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
    .min(1, 'is empty. Fill it in.')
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
  error: 'expected a list of words, such as [node, post.js], because no shell reads it',
});
const argv = words.min(1, 'names no program. Write it as [node, post.js].');

const criterion = z.preprocess(
  tidyKeys,
  z.union([text, z.strictObject({ contains: text }), z.strictObject({ command: argv }), criterionSchema], {
    error:
      'expected a sentence, `min_items: N`, `contains: TEXT` or `command: [program, …]`. Quote a sentence that holds ": ", but not N.',
  }),
);

const source = z
  .preprocess(
    (value) => (typeof value === 'object' ? value : { source: value }),
    fields({
      source: text,
      mark: text.optional(),
      raw: z.boolean().optional(),
      encoding: text.refine(isEncoding, UNKNOWN_ENCODING).optional(),
      sheet: wordOrScalar.optional(),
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
        .array(wordOrScalar, 'expected a list, as in [bug, billing]')
        .min(1, 'is empty. List the choices, or remove it.')
        .max(MAX_CHOICES)
        .optional(),
      description: text.optional(),
    }),
  )
  .meta({ orElse: { anyOf: [{ enum: [...FIELD_TYPES] }, { type: 'array' }, { type: 'null' }] } });

const repoFields = { path: text.optional(), base: text.optional(), setup: words.optional(), check: words.optional() };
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
      .regex(
        /^((\*\.(?=.+\.))?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/,
        'expected a host with no scheme or path, such as registry.npmjs.org, "*.github.com" or localhost:8080',
      )
      .refine(
        (name) => !/^(localhost|127\.0\.0\.1|\[::1\])$/.test(name),
        'is this machine. Add its port, as in localhost:8080.',
      ),
  );
const sandbox = either(
  isRecord,
  fields({ hosts: listOf(host).optional(), read: listOf(text).optional(), write: listOf(text).optional() }),
  z.union([z.boolean(), z.stringbool()], 'expected true, false, or what to allow, as in {hosts: [registry.npmjs.org]}'),
);

const count = z.int().min(1).max(MAX_SUBTASKS);
/** What another subtask finds, and the bounds on it. */
const findings = fields({
  from: text,
  max: count.optional(),
  field: text.optional(),
  within: listOf(text).optional(),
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
  until: either((value) => stopOf(value) !== undefined, z.preprocess(stopOf, z.enum(STOPS)), listOf(criterion)),
  max: z.int('expected the most rounds, as in max: 5').min(1).max(MAX_ROUNDS),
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
      const { error } = (isFirst(value) ? first : second).safeParse(value, { reportInput: true });
      for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
    })
    .pipe(z.union([first, second]));
}

const isMapping = (value: unknown): boolean => isRecord(value) && !unquotedTemplate({ input: value });

export const subtaskFields = {
  name: text,
  goal: text,
  for_each: z
    .record(
      z.string(),
      either(isMapping, findings, listOf(text)),
      'expected variables and their values, as in {lang: [ja, de]}',
    )
    .optional(),
  skill: text.optional(),
  input: scalar.optional(),
  command: argv.optional(),
  agent: text.optional(),
  agent_args: words.optional(),
  sources: listOf(source).optional(),
  sources_from: listOf(either(isMapping, findings, text)).optional(),
  repeat: repeat.optional(),
  verify: listOf(text).optional(),
  /** `false` becomes null: this one does not work on the plan's repository. */
  repo: z
    .preprocess((value) => (value === false ? null : value), repo.nullable())
    .meta({ orElse: { const: false } })
    .optional(),
  changes: choice(['required', 'optional']).optional(),
  tests: choice(['may_change']).optional(),
  format: text.optional(),
  fields: z.record(z.string(), field, 'expected names and their types, as in {amount: number}').optional(),
  each: choice(['source', 'row']).optional(),
  batch: z.int().min(1).max(MAX_BATCH).optional(),
  records: choice(['one', 'many']).optional(),
  count_by: listOf(text).optional(),
  write_to: text.optional(),
  resources: listOf(text).optional(),
  parallel: z.union([z.int().min(1, BAD_PARALLEL).max(MAX_PARALLEL, BAD_PARALLEL), yesOrNo], BAD_PARALLEL).optional(),
  labels: listOf(text).optional(),
  depends_on: listOf(text).optional(),
  weight: z.number().min(0).optional(),
  date: z.iso.date('expected a date such as 2026-04-26').optional(),
  timeout_seconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  acceptance: listOf(criterion).optional(),
  delivery: z.boolean().optional(),
  grants: listOf(choice(SUBTASK_GRANTS)).optional(),
  sandbox: sandbox.optional(),
  model: text.optional(),
  budget: budgetSchema.optional(),
};

const planFields = {
  /** For an editor. */
  $schema: z.string().optional(),
  project: text.optional(),
  goal: text,
  language: choice(LANGUAGES).optional(),
  output: text.optional(),
  repo: orPath(fields({ ...repoFields, merge: yesOrNo.optional() })).optional(),
  sandbox: sandbox.optional(),
  agent: text.optional(),
  agent_args: words.optional(),
  aggregate: choice(['rank', 'concat', 'none']).optional(),
  answer: choice(ANSWERS).optional(),
  merge_by_meaning: yesOrNo.optional(),
  aliases: z.record(text, listOf(text)).optional(),
  half_life_days: z.number().positive().optional(),
  relevance: z.record(text, z.number().min(0)).optional(),
  acceptance: listOf(criterion).optional(),
  synthesis: z.union([yesOrNo, text], 'expected true, false, or instructions in words').optional(),
  citations: yesOrNo.optional(),
  budget: budgetSchema.optional(),
};

const subtaskList = z
  .array(z.unknown())
  .min(1, 'is empty. Add a subtask with a name and a goal.')
  .max(MAX_SUBTASKS, `has more than ${MAX_SUBTASKS} entries. Split the project.`);

/** Only a verifier may leave its goal out. */
function withGoal(written: unknown): unknown {
  const subtask = tidyKeys(written);
  return isRecord(subtask) && 'verify' in subtask ? { ...subtask, goal: subtask.goal ?? VERIFY_GOAL } : subtask;
}

const subtask = z.preprocess(withGoal, z.strictObject(subtaskFields).meta({ unlessVerifier: 'goal' }));

export const planSchema = fields({ ...planFields, subtasks: subtaskList.pipe(z.array(subtask)) });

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

export function readPlanFile(path: string, checkRest: CheckRest): LocatedPlan {
  const file = resolve(path);
  return parsePlan(
    parseYamlOfWords(readText(file, MAX_PLAN_BYTES), file),
    { folder: dirname(file), label: file },
    checkRest,
  );
}

export function parsePlan(written: unknown, place: Omit<LocatedPlan, 'plan'>, checkRest: CheckRest): LocatedPlan {
  const parsed = planSchema.safeParse(written ?? {}, { reportInput: true });
  if (parsed.success) return { ...place, plan: parsed.data };
  const rest = soundPart.safeParse(written);
  throw InputError.listing(`${place.label} needs mending`, [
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
