import type { Model } from '../models/model.js';
import { Fault, InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip, type Language, languageOf, oneLine } from '../system/text.js';
import { checkPlan, type Installed } from './check-plan.js';
import { COMPLEX_FROM, rateGoal } from './complexity.js';
import { type Grown, mayGrow, wantsVerifier, withVerifier } from './growth-words.js';
import { growWithModel, noUsableSplit, readWithModel, splitWithModel } from './model-split.js';
import type { LocatedPlan, PlanSubtask } from './plan-file.js';
import type { Reading } from './reading.js';
import { layoutFor, splitByRule } from './rule-split.js';
import { distinctSources } from './sources.js';

export interface GoalRequest {
  goal: string;
  sources: string[];
  encoding?: string;
  project?: string;
  language?: Language;
  /** Another agent program does every subtask, in place of the skill that the split chose. */
  agent?: string;
  /** Where relative sources start from. */
  folder: string;
  preferences?: string[];
  model?: Model;
  /** Nobody will be shown the plan, so it gets no rule and no verifier, whose cost only an approval can bound. */
  isUnseen?: boolean;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

/** Rates a goal in words and splits it. A model plans the reading of sources, and splits any other goal that is complex. */
export async function planGoal(request: GoalRequest, installed: Installed): Promise<LocatedPlan> {
  const located = await split(request, installed);
  if (request.model && wantsVerifier(request.goal) && !located.plan.subtasks.some(({ verify }) => verify))
    request.onNotice?.(t`This plan has no second opinion. That takes sources to check against, and \`tasks run\`.`);
  return located;
}

export function goalText(goal: string): string {
  if (!goal.trim()) throw new InputError(t`The goal is empty. Say what you want done, or give a plan with --file.`);
  return goal.trim();
}

async function split(request: GoalRequest, installed: Installed): Promise<LocatedPlan> {
  const { agent, folder, preferences, model, signal, onNotice } = request;
  const text = goalText(request.goal);
  const sources = distinctSources(request.sources, folder);
  const language = request.language ?? languageOf(text);
  const goal = { text, sources, encoding: request.encoding, language, preferences, ...rateGoal(text, sources.length) };
  const planOf = ({ subtasks, ...ending }: Reading | Grown): LocatedPlan => ({
    plan: {
      project: request.project,
      goal: text,
      language: goal.language,
      aggregate: layoutFor(goal),
      ...ending,
      merge_by_meaning: sources.length > 0 || undefined,
      agent,
      subtasks: subtasks.map(agent ? ({ skill: _, ...subtask }) => subtask : inParallel),
    },
    folder,
    label: t`The request`,
  });

  const mayAdd = model !== undefined && !request.isUnseen;
  const checked = (plan: Reading): Reading =>
    mayAdd ? { ...plan, subtasks: withVerifier(plan.subtasks, goal) } : plan;

  // Someone who asks about sources in words wants an answer, and not only a list.
  const written = model && sources.length > 0 ? { synthesis: true } : {};
  const ruled = (needsWholeSources: boolean): LocatedPlan =>
    planOf(checked({ subtasks: splitByRule({ ...goal, needsWholeSources }), ...written }));
  const byRule = ruled(agent !== undefined);
  const isComplex = goal.complexity >= COMPLEX_FROM;
  // Another agent program reads in its own way.
  const mayRead = sources.length > 0 && !agent;
  const asksToGrow = mayAdd && mayGrow(text);
  if (!model || !(mayRead || isComplex || asksToGrow)) return byRule;
  // A missing source is reported before a call is paid for.
  checkPlan(byRule, installed);
  const withoutGrowth = (error: unknown): undefined => {
    if (!(error instanceof InputError)) throw error;
    onNotice?.(t`The model gave no usable steps, so this plan will not grow. ${clip(oneLine(error.message), 300)}`);
  };
  try {
    const asked = { goal, folder, model, signal };
    const grown = asksToGrow ? await growWithModel(asked, installed).catch(withoutGrowth) : undefined;
    if (grown) return planOf(grown);
    const reading = mayRead ? await readWithModel(asked, installed) : undefined;
    if (reading) return planOf(checked(reading));
    return isComplex ? planOf(checked({ subtasks: await splitWithModel(asked, installed), ...written })) : ruled(true);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof Fault)) throw error;
    onNotice?.(noUsableSplit(error));
    return byRule;
  }
}

/** The sources of a goal in words have no required order, so they run in parallel. */
function inParallel(subtask: PlanSubtask): PlanSubtask {
  return subtask.sources?.length && !subtask.resources?.length ? { ...subtask, parallel: true } : subtask;
}
