import { relative, resolve } from 'node:path';
import { asksForChange } from '../../board/asked-for.js';
import { Fault, InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { realPath } from '../../system/real-paths.js';
import { type Language, languageOf } from '../../system/text.js';
import { shellWords } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { checkPlan, type Installed } from '../check-plan.js';
import { askForPlan, noUsableSplit } from '../model-split.js';
import type { LocatedPlan, Plan, PlanSubtask } from '../plan-file.js';
import { type GoalRequest, goalText } from '../planner.js';
import { shortName } from '../rule-split.js';
import { distinctSources } from '../sources.js';
import type { CodeJob } from './code-job.js';
import { CODE_SPLIT_SCHEMA, type Part, partsOf } from './code-split.js';
import { surveyRepo } from './repo-survey.js';

const CHECKS = '(tests?|specs?|suite|build|checks?|ci|lint(er)?|type ?check)';
const ASKS_FOR_A_PASS = new RegExp(
  [
    String.raw`\b(fix|mend|repair)\b.{0,20}\b((failing|broken|red) (\w+ )?${CHECKS}|the ${CHECKS}([.,;]|$| and)|test failures)`,
    String.raw`\b(make|get|so|until)\b.{0,40}\b${CHECKS}\b.{0,30}\b(pass(es|ing)?|green)( again)?( ?[.,;!]|$| (and|without|on|in|with|by)\b)`,
    '修复.{0,12}(测试|构建)|(让|使|确保).{0,16}(测试|构建|检查).{0,6}通过',
  ].join('|'),
  'i',
);

export function asksForAPass(goal: string): boolean {
  return ASKS_FOR_A_PASS.test(goal);
}

/** Splits a change to a repository by its files. With no model, or no usable split, one subtask does it all. */
export async function planCode(request: GoalRequest, job: CodeJob, installed: Installed): Promise<LocatedPlan> {
  const { folder, model, preferences, signal, onNotice } = request;
  const goal = goalText(request.goal);
  const language = request.language ?? languageOf(goal);
  const { reader, committed } = sourcesFor(request, job, language);
  const planOf = (parts: Part[]): LocatedPlan => {
    // A lone subtask gets the user's own words, of which a model's wording could only lose some.
    const subtasks = parts.map(
      ({ name, files, depends_on, ...part }): PlanSubtask => ({
        name,
        goal: parts.length > 1 ? part.goal : goal,
        input:
          fillTemplate(`${language}/code-input.md`, { files: parts.length > 1 ? files : [], committed }) || undefined,
        depends_on: [...(reader ? [reader.name] : []), ...depends_on],
        changes: asksForChange(goal) && files.length > 0 ? 'required' : undefined,
        resources: [],
      }),
    );
    const plan = codePlan({ goal, subtasks }, job, { mustPass: asksForAPass(goal) });
    const { project, agent } = request;
    return {
      plan: { ...plan, project, language, agent, subtasks: [...(reader ? [reader] : []), ...plan.subtasks] },
      folder,
      label: t`The request`,
    };
  };

  const whole = planOf([{ name: shortName(goal), goal, files: [], depends_on: [] }]);
  if (!model) return whole;
  // A missing program or source is reported before a call is paid for.
  checkPlan(whole, installed);
  const { check } = job.keys.repo;
  const survey = await surveyRepo(job, goal, model.contextTokens);
  const prompt = fillTemplate('prompts/code-split.md', {
    goal,
    survey,
    preferences,
    check: check && shellWords(check),
  });
  try {
    return await askForPlan({ model, signal }, { prompt, schema: CODE_SPLIT_SCHEMA }, (json) => {
      const split = planOf(partsOf(json));
      checkPlan({ ...split, label: t`The plan` }, installed);
      return split;
    });
  } catch (error) {
    if (!(error instanceof InputError || error instanceof Fault)) throw error;
    onNotice?.(noUsableSplit(error));
    return whole;
  }
}

/** Puts a plan's subtasks to work on the job's repository. With `mustPass`, the check's old failures are theirs to mend. */
export function codePlan(plan: Plan, { keys }: CodeJob, { mustPass }: { mustPass: boolean }): Plan {
  const acceptance = mustPass && keys.repo.check ? [{ command: keys.repo.check }] : undefined;
  const isAlone = plan.subtasks.length === 1;
  const subtasks = plan.subtasks.map(
    (subtask): PlanSubtask => ({
      ...subtask,
      grants: [...new Set(['edit', 'commands', ...(subtask.grants ?? [])] as const)],
      // One of several may mend only its own share of the failures.
      acceptance: isAlone ? acceptance : undefined,
    }),
  );
  return { ...plan, ...keys, aggregate: 'concat', acceptance: isAlone ? undefined : acceptance, subtasks };
}

/**
 * A subtask with sources runs once for each, which a change must not. So a committed file is only named to the agents,
 * and the other sources are read first, by a subtask of their own.
 */
export function sourcesFor(
  { goal, sources, folder }: Pick<GoalRequest, 'goal' | 'sources' | 'folder'>,
  { checkout }: CodeJob,
  language: Language,
): { reader?: PlanSubtask; committed: string[] } {
  const given = distinctSources(sources, folder).map((source) => {
    const path = relative(checkout.root, realPath(resolve(folder, source)));
    return { source, path, isCommitted: checkout.committed.has(path) };
  });
  const outside = given.flatMap(({ source, isCommitted }) => (isCommitted ? [] : { source }));
  const reader = {
    name: language === 'zh' ? '资料' : 'sources',
    goal: fillTemplate(`${language}/code-sources.md`, { goal }),
    format: fillTemplate(`${language}/prose-format.md`, {}),
    sources: outside,
    repo: null,
    resources: [],
  };
  return {
    reader: outside.length > 0 ? reader : undefined,
    committed: given.flatMap(({ path, isCommitted }) => (isCommitted ? relative(checkout.folder, path) || '.' : [])),
  };
}
