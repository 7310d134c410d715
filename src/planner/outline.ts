import { describeCost } from '../board/amounts.js';
import { describeAmount, MEASURES } from '../board/budget.js';
import { familyName, templateOf } from '../board/links.js';
import type { Project } from '../board/project.js';
import { asWritten, commandAsWritten } from '../board/rule-text.js';
import { commandsIn, type Planned } from '../board/subtask.js';
import { ruleText } from '../board/task-file.js';
import { uncommittedFiles } from '../repo/snapshot.js';
import { describeForecast, placeOf } from '../report/unit-account.js';
import { countedFields } from '../results/fields.js';
import { promptName } from '../sources/names.js';
import { kindOf } from '../sources/preview.js';
import { commandOf } from '../subagent/agents/agent-rights.js';
import { withLanguage } from '../system/language.js';
import { clip, type Language } from '../system/text.js';
import { PROGRAM, shellWords } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Installed } from './check-plan.js';
import { type Estimate, estimateUse } from './estimate.js';
import { estimateGrowth } from './estimate-growth.js';
import { inWaves } from './order.js';
import { sandboxesOf } from './sandbox-use.js';

const PLAIN_SUBTASKS_SHOWN = 30;
const NAMES_SHOWN = 8;
const LONGEST_GOAL = 300;

/** What a person approves: the subtasks, what runs in parallel, the order, and what it may cost. */
export function renderOutline(project: Project, installed: Installed, beside: Planned[] = []): string {
  // An approval quotes its digest, which must not depend on the language of the browser that asks.
  return withLanguage(project.language, () => outlineOf(project, installed, beside));
}

function outlineOf(project: Project, installed: Installed, beside: Planned[]): string {
  const { forecast, language } = project;
  const estimate = forecast?.estimate ?? estimateUse(project.subtasks, installed);
  const byId = new Map([...beside, ...project.subtasks].map((task) => [task.id, task]));
  const findersOf = ({ rule }: Planned): Planned[] => rule?.from.flatMap((id) => byId.get(id) ?? []) ?? [];
  const work = project.subtasks.map(templateOf);
  const growth = project.subtasks.flatMap((head) => {
    const { each, most } = head.rule ? estimateGrowth(head.rule, findersOf(head), installed) : {};
    const amounts = each && most?.calls && { each: amountsOf(each, language), most: amountsOf(most, language) };
    return amounts ? { ...head.rule, ...amounts, name: familyName(head) } : [];
  });
  const uncommitted = project.repo ? uncommittedFiles(project.repo) : [];
  const isCriterion = ({ acceptance = [] }: Partial<Pick<Planned, 'acceptance'>>): boolean =>
    commandsIn(acceptance)
      .map(shellWords)
      .includes(shellWords(project.repo?.check ?? []));
  // A long outline is cut, but always shows rules, and the subtasks that run programs, write files or have grants.
  const shown = project.subtasks.filter((task, index) => index < PLAIN_SUBTASKS_SHOWN || isPowerful(task));
  return fillTemplate(`${project.language}/outline.md`, {
    subtasks: shown.map(asShown).map((task) => ({
      ...task,
      rule: task.rule && { ...task.rule, ...ruleText(task.rule, findersOf(task), language) },
      command:
        task.command &&
        commandAsWritten((!task.rule && commandOf(installed.workspace, task)) || task.command, task.rule),
      setup: task.repo?.setup && shellWords(task.repo.setup),
      checks: [...new Set(checksOf(task).map((argv) => commandAsWritten(argv, task.rule)))],
      rows: task.sources.reduce((sum, { rows = 0 }) => sum + rows, 0),
      fields:
        task.fields &&
        Object.entries(task.fields).map(([name, field]) => ({
          name,
          ...field,
          choices: field.choices && few(field.choices),
        })),
      goal: clip(asWritten(task.goal, task.rule), LONGEST_GOAL),
      input: task.input && clip(task.input, LONGEST_GOAL),
      isFromWords: task.repo && project.split !== undefined && project.subtasks.length > 1,
      verified: task.verify && few(task.verify.map((id) => byId.get(id)?.name ?? id)).join(', '),
      files: task.write_to && !task.rule && filesOf(task),
      after: few(task.depends_on.map((id) => byId.get(id)?.name ?? id)).join(', '),
    })),
    sources: sourcesOf({ ...project, subtasks: work }, installed),
    hidden: project.subtasks.length - shown.length,
    order: few(orderOf(project.subtasks).map((wave) => few(wave.map(({ name }) => name)).join(' ∥ '))).join(' → '),
    checks: commandsIn(project.acceptance).map(shellWords),
    repo: project.repo && {
      ...project.repo,
      branches: project.repo.branch.replace(/[^/]+$/, '*'),
      setup: project.repo.setup && shellWords(project.repo.setup),
      check: project.repo.check && shellWords(project.repo.check),
      checks: project.repo.checks.map(shellWords),
      mayMend: work.some(({ repo, skill, agent }) => repo && (skill ?? agent)),
      uncommitted: { count: uncommitted.length, names: few(uncommitted).join(', ') },
      isUnchecked: project.repo.merge && project.repo.checks.length + work.flatMap(checksOf).length === 0,
      mustPass: isCriterion(project) || work.every((task) => !task.repo || isCriterion(task)),
    },
    sandboxes: sandboxesOf(project).map((one) => ({ ...one, names: few(one.names) })),
    isConfined: work.some(({ sandbox }) => sandbox),
    synthesis: project.synthesis,
    counted: project.answer === 'table' ? [] : [...new Set(work.flatMap(countedFields))],
    hasVerifier: work.some(({ verify }) => verify),
    hasTable: work.some(({ fields }) => fields),
    mcpServers: work.some((task) => task.skill) ? Object.keys(installed.settings.mcp_servers) : [],
    forecast: forecast && describeForecast(forecast, language),
    ...amountsOf(estimate, language),
    hasRules: project.subtasks.some(({ rule }) => rule),
    growth,
    caps: MEASURES.flatMap((measure) =>
      project.budget[measure] ? describeAmount(measure, project.budget[measure]) : [],
    ).join(', '),
  });
}

function checksOf({ repo, acceptance }: Planned): string[][] {
  return [...(repo?.check ? [repo.check] : []), ...commandsIn(acceptance)];
}

/** A head is shown with the rights of its template. */
function asShown(task: Planned): Planned {
  const { rule, name, depends_on, repo } = task;
  return rule ? { ...rule.template, sources: [], rule, name, depends_on, repo } : task;
}

function amountsOf(estimate: Pick<Estimate, 'calls' | 'tokens'>, language: Language): object {
  return {
    calls: estimate.calls,
    tokens: describeAmount('tokens', estimate.tokens),
    cost: describeCost({ cost: 0, unpriced_calls: 0, ...estimate, estimated_cost_calls: estimate.calls }, language),
  };
}

/** The kinds of sources, most frequent first, and what cannot be read of them. */
function sourcesOf({ subtasks, source_check: check, language }: Project, { settings }: Installed): string {
  const kinds = new Map<string, number>();
  for (const location of new Set(subtasks.flatMap(({ sources }) => sources.map((source) => source.location))))
    kinds.set(kindOf(location), (kinds.get(kindOf(location)) ?? 0) + 1);
  const named = ({ source, ...rest }: { source: string }) => ({
    ...rest,
    name: promptName(source, subtasks[0]?.cwd ?? ''),
  });
  const { gaps = [], notices = [], unreadable = 0, partly_read = 0 } = check ?? {};
  return fillTemplate(`${language}/source-check.md`, {
    ...check,
    kinds: [...kinds].sort((a, b) => b[1] - a[1]).map(([kind, count]) => ({ kind, count })),
    gaps: gaps.map(named),
    moreGaps: unreadable + partly_read - gaps.length,
    notices: notices.map(named),
    hasVision: settings.model.vision,
    program: PROGRAM,
  }).trim();
}

/** The expected order: besides its dependencies, a subtask follows the one before it that has the same resource. */
function orderOf(subtasks: Planned[]): Planned[][] {
  const lastUser = new Map<string, string>();
  const chained = inWaves(subtasks)
    .waves.flat()
    .map((task) => {
      const resources = task.resources ?? [''];
      const before = resources.flatMap((resource) => lastUser.get(resource) ?? []);
      for (const resource of resources) lastUser.set(resource, task.id);
      return { ...task, depends_on: [...task.depends_on, ...before] };
    });
  return inWaves(chained).waves;
}

function filesOf(task: Planned): { count: number; place?: string } {
  const files = [task, ...task.sources].flatMap(({ target }) => target ?? []);
  return { count: files.length, place: placeOf(files) };
}

function isPowerful(task: Planned): boolean {
  return (
    task.rule !== undefined ||
    task.command !== undefined ||
    task.repo !== undefined ||
    task.write_to !== undefined ||
    task.delivery ||
    task.grants.length > 0 ||
    commandsIn(task.acceptance).length > 0
  );
}

function few(names: string[]): string[] {
  return names.length > NAMES_SHOWN
    ? [...names.slice(0, NAMES_SHOWN - 1), `… +${names.length - NAMES_SHOWN + 1}`]
    : names;
}
