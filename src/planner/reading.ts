import * as z from 'zod';
import { ANSWERS } from '../board/project.js';
import { FIELD_TYPES } from '../results/fields.js';
import { checkShape } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Language } from '../system/text.js';
import { chosenFields } from './chosen-fields.js';
import type { Plan, PlanSubtask } from './plan-file.js';
import { nameOfSource } from './rule-split.js';
import { byKind, type Survey } from './survey.js';

// A reading is the plan for a question about sources: what to take from each, and what to make of it at the end.

const MAX_FIELDS = 30;
const WORDS = {
  en: { row: 'rows', source: 'documents', task: 'Fill in the fields from this text.' },
  zh: { row: '表格', source: '文档', task: '根据这段文本填写各字段。' },
};
/** The reader of one source cannot do this. */
const ACROSS_SOURCES = /^\s*(compare|rank)\b|^\s*(比较|对比)/i;

/** The keys are in the order in which each decision helps with the next. */
const readingSchema = z.object({
  answer: z.enum([...ANSWERS, 'other']),
  records: z.enum(['one', 'many']),
  task: z.string(),
  fields: z.array(
    z.object({ name: z.string(), description: z.string(), type: z.enum(FIELD_TYPES), choices: z.array(z.string()) }),
  ),
  count_by: z.array(z.string()),
});

const { $schema: _, ...jsonSchema } = z.toJSONSchema(readingSchema);
export const READING_SCHEMA: Record<string, unknown> = jsonSchema;

/** Without structured output, a model leaves out what is empty. */
const replySchema = readingSchema.extend({
  records: readingSchema.shape.records.default('one'),
  fields: z
    .array(readingSchema.shape.fields.element.partial().required({ name: true }))
    .max(MAX_FIELDS)
    .default([]),
  count_by: z.array(z.string()).default([]),
});

export type Reading = Pick<Plan, 'answer' | 'synthesis' | 'subtasks'>;

interface Setting {
  sources: string[];
  folder: string;
  language: Language;
}

/** Undefined if the goal is no question about its sources. An `InputError` says what the model has to mend. */
export function readingOf(reply: unknown, survey: Survey, setting: Setting & { text: string }): Reading | undefined {
  const isOther = z.object({ answer: z.literal('other') }).safeParse(reply).success;
  // A small model takes "label each row" for a change to the table.
  if (isOther && !(survey.hasTables && hasLabels(reply))) return undefined;
  const { task, ...chosen } = checkShape(replySchema, reply, t`The plan`);
  const { records } = chosen;
  const answer = chosen.answer === 'other' ? 'table' : chosen.answer;
  const { fields, counted } = chosenFields(chosen, survey, setting);
  if (Object.keys(fields).length + counted.length === 0) throw new InputError(t`The plan needs at least one field.`);
  const words = WORDS[setting.language];
  const goal = !task.trim() || ACROSS_SOURCES.test(task) ? words.task : task.trim();
  const kinds = byKind(setting.sources, setting.folder);
  const [only, ...others] = [...kinds.row, ...kinds.source];
  const subtaskOf = (each: 'row' | 'source'): PlanSubtask => {
    const countable = counted.filter((name) => each === 'row' || Object.hasOwn(fields, name));
    return {
      name: only && others.length === 0 ? nameOfSource(only) : words[each],
      goal,
      sources: kinds[each].map((source) => ({ source })),
      ...(each === 'row' && { each }),
      ...(records === 'many' && { records }),
      fields,
      ...(countable.length > 0 && { count_by: countable }),
      resources: [],
    };
  };
  return {
    answer,
    ...(answer === 'text' && { synthesis: true }),
    subtasks: (['row', 'source'] as const).filter((each) => kinds[each].length > 0).map(subtaskOf),
  };
}

function hasLabels(reply: unknown): boolean {
  const fields = replySchema.safeParse(reply).data?.fields ?? [];
  return fields.some(({ type, choices = [] }) => type === 'boolean' || choices.length > 1);
}

/** An earlier reading, for today's sources. Undefined if it has no subtask for some of them. */
export function withSources(plan: Plan, sources: string[], folder: string): Plan | undefined {
  const kinds = byKind(sources, folder);
  const subtasks = plan.subtasks
    .filter(({ verify }) => !verify)
    .map((one) => ({ ...one, sources: kinds[one.each ?? 'source'].map((source) => ({ source })) }))
    .filter((one) => one.sources.length > 0);
  const verify = subtasks.map(({ name }) => name);
  const verifiers = plan.subtasks.filter((one) => one.verify).map((one) => ({ ...one, verify }));
  return subtasks.length === Object.values(kinds).filter((own) => own.length > 0).length
    ? { ...plan, subtasks: [...subtasks, ...verifiers] }
    : undefined;
}
