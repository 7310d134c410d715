import { isDeepStrictEqual } from 'node:util';
import { isMap, parseDocument, stringify } from 'yaml';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { readText } from '../system/read.js';
import type { Language } from '../system/text.js';
import { shellWords } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { splitHead } from './hand-front-matter.js';
import { PROJECT_VERSION } from './project.js';
import { asWritten, commandAsWritten, describeRule, type RuleText } from './rule-text.js';
import {
  type Criterion,
  type Planned,
  type PlannedSubtask,
  type Rule,
  splitId,
  type Task,
  taskSchema,
} from './subtask.js';

export const MAX_TASK_BYTES = 64 * 1024 * 1024;
const SOURCES_SHOWN = 20;

/** `position` is the subtask's place in the plan, from 1. */
export function renderTaskFile(subtask: PlannedSubtask, position: number): string {
  const { rule, family } = subtask.plan;
  if (rule) return belowFields(subtask, `${headText(subtask, rule, position)}\n`);
  const task = taskSchema.parse(subtask.plan);
  const body = fillTemplate(`${subtask.language}/task.md`, {
    ...task,
    date: splitId(task.id).date,
    position,
    family,
    sources: task.sources.slice(0, SOURCES_SHOWN),
    moreSources: Math.max(0, task.sources.length - SOURCES_SHOWN),
    dataFile: subtask.files.data,
    criteria: task.acceptance.map((criterion) => describeCriterion(criterion, subtask.language)),
    // Quoted, so that no line of it can pass for a heading of ours.
    format: formatOf(task, subtask.language).replace(/^(?=#)/gm, '> '),
  });
  return belowFields(subtask, `${body}\n`);
}

function headText({ plan, language }: PlannedSubtask, rule: Rule, position: number): string {
  const { command, acceptance } = rule.template;
  const finders = rule.from.map((id) => ({ name: id, repo: plan.repo }));
  return fillTemplate(`${language}/head-task.md`, {
    ...plan,
    ...rule,
    ...ruleText(rule, finders, language),
    date: splitId(plan.id).date,
    position,
    goal: asWritten(plan.goal, rule),
    command: command && commandAsWritten(command, rule),
    criteria: acceptance.map((criterion) => asWritten(describeCriterion(criterion, language), rule)),
  });
}

export function ruleText(
  rule: Rule,
  finders: Pick<Planned, 'name' | 'fields' | 'repo'>[],
  language: Language,
): RuleText {
  const until = typeof rule.repeat?.until === 'object' ? rule.repeat.until : [];
  return describeRule(rule, finders, { language, until: until.map((one) => describeCriterion(one, language)) });
}

/** Without the places that its sources have left, which a subagent might take for theirs. */
function fieldsOf(plan: Task): Task {
  const task = taskSchema.parse(plan);
  return { ...task, sources: task.sources.map(({ planned_as, ...source }) => source) };
}

function belowFields({ project, plan }: PlannedSubtask, body: string): string {
  const task = fieldsOf(plan);
  // JSON is YAML too, and thousands of sources are written much faster that way.
  const sources = task.sources.map((source) => `  - ${JSON.stringify(source)}\n`).join('');
  const head = { version: PROJECT_VERSION, project, ...task, sources: sources ? undefined : [] };
  const fields = stringify(head, { lineWidth: 0 }) + (sources && `sources:\n${sources}`);
  // Its digest must be that of the text as it is read back.
  return Buffer.from(`---\n${fields}---\n${body}`).toString().replace(/\r\n?/g, '\n');
}

/** The text below the front matter, if the file says what was approved. A person's own keys and comments change nothing. */
export function approvedBody(subtask: PlannedSubtask, text: string): string | undefined {
  const isApproved = (whole: string): boolean => digestOf(whole) === subtask.plan.task_digest;
  const bodyOf = (whole: string): string => whole.slice(whole.indexOf('\n---\n') + '\n---\n'.length);
  if (isApproved(text)) return bodyOf(text);
  const { head, body } = splitHead(text);
  if (isApproved(body)) return bodyOf(body);
  if (!isApproved(belowFields(subtask, body))) return undefined;
  const fields = fieldsIn(head);
  const written = fields.errors.length === 0 && taskSchema.safeParse(fields.toJS()).data;
  const planned = JSON.parse(JSON.stringify(fieldsOf(subtask.plan)));
  return isDeepStrictEqual(written, planned) ? body : undefined;
}

const fieldsIn = (head: string) => parseDocument(head.trim().replace(/^.*\n/, '').replace(/\n.*$/, ''));

/** A task file that is written anew, with the keys that a person had added to the old one. */
export function withAddedKeys(old: string, text: string): string {
  const fields = fieldsIn(splitHead(old).head);
  if (fields.errors.length > 0 || !isMap(fields.contents)) return text;
  for (const key of ['version', 'project', ...Object.keys(taskSchema.shape)]) fields.delete(key);
  return fields.contents.items.length > 0 && !fields.contents.flow
    ? text.replace('\n---\n', () => `\n${fields}---\n`)
    : text;
}

/** Refuses a file that is not the one that was planned and approved. */
export function readTaskFile(subtask: PlannedSubtask): { task: Task; body: string } {
  const file = subtask.files.task;
  const body = approvedBody(subtask, readText(file, MAX_TASK_BYTES));
  if (body === undefined) {
    throw new InputError(
      t`The task file changed after it was planned, so it is not run: ${file}. To run it as approved, undo the edit or move the file away, then retry. To change the task, plan it anew.`,
    );
  }
  // Its front matter was written from the plan, which is at hand, and parsing it would cost more than a short hop.
  return { task: taskSchema.parse(subtask.plan), body: body.trim() };
}

export function formatOf(task: Task, language: Language): string {
  const kind = task.verify ? 'verdict' : task.fields ? 'record' : task.write_to ? 'file' : 'item';
  return task.format?.trim() ?? fillTemplate(`${language}/${kind}-format.md`, task);
}

export function describeCriterion(criterion: Criterion, language: Language): string {
  if (typeof criterion === 'string') return criterion;
  const command = 'command' in criterion ? shellWords(criterion.command) : undefined;
  return fillTemplate(`${language}/criterion.md`, { ...criterion, command });
}
