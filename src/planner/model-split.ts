import * as z from 'zod';
import { commandsIn } from '../board/subtask.js';
import type { Message, Model } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { checkShape, isRecord, tidyKeys } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { checkPlan, type Installed } from './check-plan.js';
import { GROWTH_SCHEMA, type Grown, grownPlan } from './growth-words.js';
import { type PlanSubtask, subtaskFields } from './plan-file.js';
import { READING_SCHEMA, type Reading, readingOf } from './reading.js';
import type { Goal } from './rule-split.js';
import { surveyOf } from './survey.js';

const MAX_SUBTASKS = 30;
const MAX_REPLY_TOKENS = 8000;

const { name, goal, skill, input, sources, format, resources, depends_on, weight } = subtaskFields;

/** A model chooses among skills. It cannot name a command, grant itself anything or change a budget. */
const splitSchema = z.object({
  subtasks: z
    .array(
      z.preprocess(
        tidyKeys,
        z.strictObject({
          ...{ name, goal, skill, input, sources, format, resources, depends_on, weight },
          acceptance: subtaskFields.acceptance.refine((criteria) => commandsIn(criteria).length === 0, {
            error: () => t`may not hold a command.`,
          }),
        }),
      ),
    )
    .min(1)
    .max(MAX_SUBTASKS),
});

type SplitRequest = { goal: Goal; folder: string; model: Model; signal?: AbortSignal };

/** The model's split, after at most one repair. An `InputError` says why there is none. */
export function splitWithModel(request: SplitRequest, installed: Installed): Promise<PlanSubtask[]> {
  const skills = installed.catalog
    .list()
    .filter((one) => one.isModelInvocable)
    .map((one) => ({ name: one.name, description: clip(oneLine(one.description), 160) }));
  const prompt = fillTemplate('prompts/split.md', { goal: request.goal, skills });
  return askForPlan(request, { prompt }, (json) => readSplit(json, request, installed));
}

/** What to take from each source, and what to make of it. Undefined if the goal is no question about its sources. */
export async function readWithModel(request: SplitRequest, installed: Installed): Promise<Reading | undefined> {
  const { goal, folder } = request;
  const survey = await surveyOf(goal, folder);
  const prompt = fillTemplate('prompts/reading.md', { goal, survey });
  return askForPlan(request, { prompt, schema: READING_SCHEMA }, (json) => {
    // Without structured output, a model may answer with a split of its own.
    if (isRecord(json) && 'subtasks' in json) return { subtasks: readSplit(json, request, installed), synthesis: true };
    const reading = readingOf(json, survey, { ...goal, folder });
    if (reading) checkPlan({ plan: { goal: goal.text, ...reading }, folder, label: t`The plan` }, installed);
    return reading;
  });
}

/** A plan that finds things and then works on each, or looks again. Undefined if the goal needs neither. */
export function growWithModel(request: SplitRequest, installed: Installed): Promise<Grown | undefined> {
  const { goal, folder } = request;
  const prompt = fillTemplate('prompts/growth.md', { goal });
  return askForPlan(request, { prompt, schema: GROWTH_SCHEMA }, (json) => {
    const grown = grownPlan(json, goal);
    if (grown) checkPlan({ plan: { goal: goal.text, ...grown }, folder, label: t`The plan` }, installed);
    return grown;
  });
}

export function noUsableSplit({ message }: Error): string {
  return t`The model gave no usable split, so the rule's split is used. ${clip(oneLine(message), 300)}`;
}

/** `read` throws an `InputError` for a reply that will not do, and the model may then mend it once. */
export async function askForPlan<Result>(
  { model, signal }: Pick<SplitRequest, 'model' | 'signal'>,
  { prompt, schema }: { prompt: string; schema?: Record<string, unknown> },
  read: (json: unknown) => Result,
): Promise<Result> {
  const messages: Message[] = [{ role: 'user', content: prompt }];
  const maxTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(model.contextTokens / 8));
  for (let isRepair = false; ; isRepair = true) {
    const { text } = await model.complete({ messages, schema, maxTokens, temperature: schema && 0, signal });
    try {
      const json = jsonIn(text);
      if (json === undefined) throw new InputError(t`The plan is not valid JSON.`);
      return read(json);
    } catch (error) {
      if (isRepair || !(error instanceof InputError)) throw error;
      messages.push(
        { role: 'assistant', content: text },
        { role: 'user', content: `${clip(error.message, 2000)}\n\nReply with the whole corrected plan, as JSON only.` },
      );
    }
  }
}

function readSplit(json: unknown, request: SplitRequest, installed: Installed): PlanSubtask[] {
  const { subtasks } = checkShape(splitSchema, Array.isArray(json) ? { subtasks: json } : json, t`The plan`);
  const given = request.goal.sources;
  const used = subtasks.flatMap((subtask) => subtask.sources ?? []).map(({ source }) => source);
  const problems = [
    ...used
      .filter((source) => !given.includes(source))
      .map((source) => t`"${source}" is not one of the user's sources. Use only those.`),
    ...given
      .filter((source) => !used.includes(source))
      .map((source) => t`No subtask reads "${source}". Give it to one.`),
  ];
  if (problems.length > 0) throw InputError.listing(t`The plan needs mending`, problems);
  checkPlan({ plan: { goal: request.goal.text, subtasks }, folder: request.folder, label: t`The plan` }, installed);
  return subtasks;
}
