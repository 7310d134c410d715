import * as z from 'zod';
import { ANSWERS } from '../board/project.js';
import { FIELD_TYPES, type Fields } from '../results/fields.js';
import { keyFor } from '../results/records.js';
import { checkShape } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { fold, type Language } from '../system/text.js';
import type { Plan, PlanSubtask } from './plan-file.js';
import { nameOfSource } from './rule-split.js';
import { holdsTables, type Survey } from './survey.js';

// A reading is the plan for a question about sources: what to take from each, and what to make of it at the end.

const MAX_FIELDS = 30;
const WORDS = {
  en: { row: 'rows', source: 'documents', other: 'other', task: 'Fill in the fields from this text.' },
  zh: { row: '表格', source: '文档', other: '其他', task: '根据这段文本填写各字段。' },
};
/** The reader of one source cannot do this. */
const ACROSS_SOURCES = /^\s*(compare|rank)\b|^\s*(比较|对比)/i;

/** The keys are in the order in which each decision helps with the next. */
const readingSchema = z.object({
  answer: z.enum([...ANSWERS, 'other']),
  task: z.string(),
  records: z.enum(['one', 'many']),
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
  if (z.object({ answer: z.literal('other') }).safeParse(reply).success) return undefined;
  const { answer, records, task, ...written } = checkShape(replySchema, reply, 'The plan');
  const words = WORDS[setting.language];
  const columns = Object.fromEntries(survey.columns.map((column) => [column, true]));
  const fields: Fields = {};
  const renamed = new Map<string, string>();
  for (const { name: given, type = 'string', description, choices: listed = [] } of written.fields) {
    const wanted = given.replace(/^[\s_]+/, '').trim();
    const choices = [...new Set(listed.map((choice) => choice.trim()).filter(Boolean))];
    if (!wanted || renamed.has(fold(wanted)) || namesTheSource(wanted, choices, survey)) continue;
    // The input's own column must come out unchanged.
    const name = keyFor(columns, wanted) === undefined ? wanted : `${wanted}_found`;
    // Choices that were made up from a sample would force a wrong value on all that the sample does not show.
    const isOfGoal =
      2 * choices.filter((choice) => spaced(setting.text).includes(spaced(choice))).length > choices.length;
    const isLabel = survey.hasTables && records === 'one';
    const kept = isOfGoal
      ? choices
      : isLabel
        ? [...choices.filter((one) => fold(one) !== words.other), words.other]
        : [];
    const kind =
      choices.length > 1 && kept.length > 1 && type !== 'boolean'
        ? { type: 'string' as const, choices: kept }
        : { type };
    fields[name] = { ...kind, ...(description?.trim() && { description: description.trim() }) };
    renamed.set(fold(wanted), name);
  }
  const names = Object.keys(fields);
  const named = written.count_by.flatMap((name) => renamed.get(fold(name)) ?? keyFor(columns, name) ?? []);
  const countable = names.find((name) => fields[name]?.choices) ?? names[0];
  const counted = answer !== 'counts' ? [] : named.length > 0 ? [...new Set(named)] : countable ? [countable] : [];
  if (names.length + counted.length === 0) throw new InputError('The plan needs at least one field.');
  const goal = !task.trim() || ACROSS_SOURCES.test(task) ? words.task : task.trim();
  const common = { goal, fields, ...(counted.length > 0 && { count_by: counted }) };
  const [tables, texts] = byKind(setting);
  const nameOf = (own: string[], each: 'row' | 'source'): string =>
    own.length === 1 && tables.length * texts.length === 0 ? nameOfSource(own[0] ?? '') : words[each];
  const subtaskOf = (own: string[], each: 'row' | 'source'): PlanSubtask[] =>
    own.length === 0
      ? []
      : [
          {
            name: nameOf(own, each),
            ...common,
            ...(each === 'row' && { each }),
            ...(records === 'many' && { records }),
            sources: own.map((source) => ({ source })),
            resources: [],
          },
        ];
  return {
    answer: answer as Plan['answer'],
    ...(answer === 'text' && { synthesis: true }),
    subtasks: [...subtaskOf(tables, 'row'), ...subtaskOf(texts, 'source')],
  };
}

/** An earlier reading, for other sources. Undefined if the plan is no reading, or has no subtask for some of them. */
export function withOtherSources(plan: Plan, setting: Setting): Plan | undefined {
  if (!plan.subtasks.every(({ fields }) => fields)) return undefined;
  const [tables, texts] = byKind(setting);
  const subtasks = plan.subtasks
    .map((one) => ({ ...one, sources: (one.each === 'row' ? tables : texts).map((source) => ({ source })) }))
    .filter(({ sources }) => sources.length > 0);
  const count = subtasks.reduce((sum, { sources }) => sum + sources.length, 0);
  return count === setting.sources.length ? { ...plan, subtasks } : undefined;
}

function byKind({ sources, folder }: Setting): [tables: string[], texts: string[]] {
  const tables = sources.filter((source) => holdsTables(source, folder));
  return [tables, sources.filter((source) => !tables.includes(source))];
}

/** Code adds each record's source. */
function namesTheSource(field: string, choices: string[], { shown, hasTables }: Survey): boolean {
  const isSource = (choice: string): boolean => shown.some(({ name }) => name === choice);
  return (!hasTables && /^(source|file)[ _]?name$/i.test(field)) || (choices.length > 0 && choices.every(isSource));
}

const spaced = (text: string): string => fold(text).replace(/[\s_-]+/g, ' ');
