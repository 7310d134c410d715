import { relative } from 'node:path';
import { asPlanned, type Source, type Task } from '../../board/subtask.js';
import { needsOfStep } from '../../engine/needs.js';
import { CONFIRMATION } from '../../engine/run-state.js';
import type { JournalRecord, RecordType } from '../../journal/records.js';
import type { Catalog } from '../../skills/catalog.js';
import { digestWithScripts } from '../../skills/scripts.js';
import type { Skill } from '../../skills/skill.js';
import { workingStep } from '../../skills/step.js';
import { isUrl } from '../../sources/source.js';
import { digestOf } from '../../system/digest.js';
import { QUERY_TOOL } from '../../tools/query-tool.js';
import { withModel } from '../../workspace/model-settings.js';
import type { Settings } from '../../workspace/settings.js';
import { BOARD_TOOL_NAMES } from '../board-tools.js';

// A recipe is a digest of all that a unit was made from. A unit with the same recipe need not be made again, unless its
// run did or saw something that the recipe does not cover.

export const PURE_TOOLS = ['emit_text', 'match_pattern', QUERY_TOOL, ...BOARD_TOOL_NAMES];
/** A subtask with sources and no dependencies can reach little but its sources with these. */
export const READING_TOOLS = ['read_file', 'list_dir', 'search_files', 'web_fetch'];
const WORDS_OF_A_PERSON: RecordType[] = ['run_answered', 'agent_steered', 'step_steered'];

type ReadSource = Pick<Source, 'location' | 'planned_as'> & { text: string };

export interface RecipeFor {
  (source?: ReadSource): string;
  /** Of all but the source and the fields. */
  basis: string;
}

/** `dependencies` are the digests of their data. */
export function recipesOf(
  task: Task,
  made: { skill: Skill; catalog: Catalog; settings: Settings; dependencies: string[] },
): RecipeFor {
  const { goal, input, format, variables } = task;
  const model = withModel(made.settings, task.model).model.name;
  const skill = digestWithScripts(made.skill, made.catalog);
  const common = [skill, goal, input, format, variables, model, made.dependencies, Boolean(task.write_to)];
  const { fields, each, records } = task;
  const shape = fields || each === 'row' ? [fields, each === 'row', records === 'many'] : [];
  const recipeFor = (source?: ReadSource): string => {
    const first = source && asPlanned(source, task.cwd);
    const name = first && (isUrl(first.location) ? first.location : relative(first.cwd, first.location));
    return digestOf(JSON.stringify([...common, name, source?.text, ...shape]));
  };
  return Object.assign(recipeFor, { basis: digestOf(JSON.stringify([...common, ...shape.slice(1)])) });
}

export function digestOfData(units: Iterable<{ text: string }>): string {
  const digests: string[] = [];
  for (const { text } of units) if (text) digests.push(digestOf(text));
  return digestOf(digests.join());
}

/** It is run for what it does, and not only for its text. */
export function hasEffects(task: Task, skill: Skill): boolean {
  const isMarked = skill.steps.some((step) => workingStep(step).hasSideEffect);
  return isMarked || task.delivery || task.repo !== undefined;
}

/** As far as the plan tells. A program that is given no source, such as one that reads `git diff`, must look elsewhere. */
export function isReusable(task: Task, skill: Skill, catalog: Catalog): boolean {
  const needs = skill.steps.map((step) => needsOfStep(step, skill, catalog));
  const looksElsewhere = task.sources.length === 0 && needs.some(({ programs }) => programs.length > 0);
  const tools = needs.flatMap((need) => need.tools);
  return !hasEffects(task, skill) && !looksElsewhere && tools.every((tool) => isCovered(tool, task));
}

/** Whether a person answered or steered in this run, or an agent called a tool that reaches beyond the recipe. */
export function reachedOutside(run: readonly JournalRecord[], task: Task): boolean {
  return run.some((record) => {
    // A yes to running the skill has no part in its result.
    if ('step' in record && record.step === CONFIRMATION) return false;
    return WORDS_OF_A_PERSON.includes(record.type) || (record.type === 'agent_tool' && !isCovered(record.tool, task));
  });
}

function isCovered(tool: string, task: Task): boolean {
  return (
    PURE_TOOLS.includes(tool) ||
    (task.sources.length > 0 && task.depends_on.length === 0 && READING_TOOLS.includes(tool))
  );
}
