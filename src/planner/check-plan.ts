import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { outputProblems } from '../aggregate/output-file.js';
import { itemKey } from '../board/items.js';
import type { Source } from '../board/subtask.js';
import type { WrittenFile } from '../board/written-files.js';
import { missingNeeds, needsOf } from '../engine/needs.js';
import { NO_MODEL } from '../models/connect.js';
import type { Catalog } from '../skills/catalog.js';
import { BOARD_TOOL_NAMES } from '../subagent/board-tools.js';
import { compilePattern } from '../tools/pattern.js';
import { toolNames } from '../tools/toolbox.js';
import { InputError, messageOf } from '../workspace/errors.js';
import { expandHome } from '../workspace/paths.js';
import { findProgram } from '../workspace/programs.js';
import { redact } from '../workspace/secrets.js';
import type { Settings } from '../workspace/settings.js';
import { withAgentCommand } from './agents.js';
import { type Expansion, expandForEach } from './for-each.js';
import { findCycle } from './order.js';
import type { LocatedPlan, Plan, PlanSubtask } from './plan-file.js';
import { findRepos, type PlanRepo, type PlanRepos, uncommittedProblems } from './repo.js';
import { withListedSources } from './source-list.js';
import { baseOf, expandSource } from './sources.js';
import { type FoundSource, placeFiles } from './write-to.js';

export const GENERAL_SKILL = 'sub-agent';
const MAX_SOURCES = 500_000;

export interface CheckedPlan extends LocatedPlan {
  /** Each subtask's sources, expanded. */
  sources: Source[][];
  output?: string;
  repos?: PlanRepos;
}

export interface Installed {
  catalog: Catalog;
  settings: Settings;
  /** The caller will add tools of its own. */
  lendsTools?: boolean;
  /** The files that `write_to` has written in this workspace. */
  written?(): WrittenFile[];
}

/** Checks everything that a plan refers to, before anything is written, and reports all that is wrong at once. */
export function checkPlan(located: LocatedPlan, installed: Installed): CheckedPlan {
  const { checked, problems } = inspectPlan(located, installed);
  if (problems.length > 0) throw InputError.listing(`${located.label} needs mending`, problems);
  return checked;
}

export function inspectPlan(located: LocatedPlan, installed: Installed): { checked: CheckedPlan; problems: string[] } {
  const { plan, folder } = located;
  const { expansions, problems } = expandForEach(plan.subtasks);
  if (problems.length > 0) return { checked: { ...located, sources: [] }, problems };
  problems.push(...graphProblems(expansions));
  const resolved = expansions.map(({ subtask: written, label }) => {
    const subtask = withListedSources(written, folder, (problem) => problems.push(`${label} sources_from: ${problem}`));
    try {
      return { label, subtask: withAgentCommand(subtask, { plan, folder, settings: installed.settings }) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(`${label} agent: ${error.message}`);
      return { label, subtask };
    }
  });
  let room = MAX_SOURCES;
  const repos = findRepos(located, resolved, problems);
  const withSources = resolved.map(({ subtask, label }, index) => {
    const repo = repos?.subtasks[index];
    const found = new Map<string, FoundSource>();
    const own: string[] = [];
    for (const { source, ...rest } of subtask.sources ?? []) {
      try {
        const base = baseOf(source, folder);
        for (const location of expandSource(source, folder)) found.set(location, { location, base, ...rest });
      } catch (error) {
        own.push(`sources: ${messageOf(error)}`);
      }
    }
    own.push(
      ...(subtask.command
        ? commandProblems(subtask, folder, repo)
        : skillProblems(subtask, [...found.keys()], installed, repo)),
    );
    if (repo?.setup?.[0]) own.push(...missingProgram(repo.setup[0], folder, repo).map((text) => `repo setup: ${text}`));
    own.push(...criteriaProblems(subtask, folder, repo));
    if (subtask.budget?.cost || plan.budget?.cost) own.push(...missingPrice(subtask, installed));
    problems.push(...own.map((problem) => `${label} ${problem}`));
    room -= found.size;
    if (room < 0)
      throw new InputError(`${located.label}: has more than ${MAX_SOURCES} sources in all. Split the project.`);
    return { subtask, label, sources: [...found.values()] };
  });
  problems.push(...criteriaProblems(plan, folder, repos?.whole), ...aliasProblems(plan));
  const output = plan.output === undefined ? undefined : resolve(folder, expandHome(plan.output));
  if (output) problems.push(...outputProblems(output).map((problem) => `output: ${problem}`));
  const { placed, problems: misplaced } = placeFiles(withSources, { folder, output, written: installed.written });
  problems.push(...misplaced);
  const [subtasks, sources] = [placed.map(({ subtask }) => subtask), placed.map((one) => one.sources)];
  if (redact(JSON.stringify(plan)) !== JSON.stringify(plan)) {
    problems.push(
      'It holds the value of a key from your environment, and would put it on the board. Let the program read the variable instead.',
    );
  }
  // The subtasks of one `for_each` mostly share their faults.
  return {
    checked: { ...located, plan: { ...plan, subtasks }, sources, output, repos },
    problems: [...new Set(problems)],
  };
}

function graphProblems(expansions: Expansion[]): string[] {
  const names = new Set<string>();
  const problems: string[] = [];
  for (const { subtask, label } of expansions) {
    if (names.has(subtask.name)) problems.push(`${label} name: "${subtask.name}" is used twice. Rename one.`);
    names.add(subtask.name);
  }
  for (const { subtask, label } of expansions) {
    for (const unknown of (subtask.depends_on ?? []).filter((dependency) => !names.has(dependency))) {
      problems.push(`${label} depends_on: there is no subtask "${unknown}". Use a name from this plan.`);
    }
  }
  const cycle = findCycle(expansions.map(({ subtask: { name, depends_on = [] } }) => ({ id: name, depends_on })));
  return cycle
    ? [...problems, `depends_on: there is a cycle, ${cycle.join(' → ')}. Remove one of its links.`]
    : problems;
}

function criteriaProblems({ acceptance = [] }: Plan | PlanSubtask, folder: string, repo?: PlanRepo): string[] {
  return acceptance.flatMap((criterion) => {
    const program = typeof criterion === 'object' && 'command' in criterion ? criterion.command[0] : undefined;
    return program ? missingProgram(program, folder, repo).map((text) => `acceptance: ${text}`) : [];
  });
}

function aliasProblems({ aliases = {} }: Plan): string[] {
  const meanings = new Map<string, string>();
  return Object.entries(aliases).flatMap(([name, others]) =>
    [name, ...others].flatMap((alias) => {
      const meant = meanings.get(itemKey(alias)) ?? name;
      meanings.set(itemKey(alias), meant);
      return meant === name ? [] : `aliases: "${alias}" stands for both "${meant}" and "${name}". Keep it under one.`;
    }),
  );
}

const INTERPRETER = /^(node|python[\d.]*|bash|sh|zsh|ruby|perl|php|deno|bun|tsx)$/;
const SCRIPT = /^[^\s-]\S*\.([cm]?[jt]s|py|sh|rb|pl|php)$/;

function commandProblems(
  { command = [], skill, depends_on, labels }: PlanSubtask,
  folder: string,
  repo?: PlanRepo,
): string[] {
  if (skill) return ['has both a skill and a command. Keep one.'];
  // Its program may be what only the workers with those labels have.
  if (labels?.length && !repo) return [];
  const [program = '', script = ''] = command;
  const problems = missingProgram(program, folder, repo);
  const hasScript = INTERPRETER.test(basename(program)) && SCRIPT.test(script);
  if (repo) {
    // A dependency may write it.
    if (!depends_on?.length) problems.push(...uncommittedProblems(command.slice(0, hasScript ? 2 : 1), repo));
  } else if (hasScript && !existsSync(resolve(folder, script))) {
    problems.push(`the script ${resolve(folder, script)} does not exist. Check the path.`);
  }
  return problems.map((problem) => `command: ${problem}`);
}

function missingProgram(program: string, folder: string, repo?: PlanRepo): string[] {
  // In a worktree, the setup or the work itself may bring it.
  if (findProgram(program, folder) || (repo && /^[^/\s]+\/\S+$/.test(program))) return [];
  if (/\s/.test(program))
    return [`there is no program "${program}". No shell reads it, so give each word as its own list entry.`];
  if (program.includes('/'))
    return [`${resolve(folder, program)} is not an executable file. Check the path and its permissions.`];
  return [`the program ${program} is not on the PATH. Install it, or give its path.`];
}

function skillProblems(
  subtask: PlanSubtask,
  sources: string[],
  { catalog, settings, lendsTools }: Installed,
  repo?: PlanRepo,
): string[] {
  try {
    const skill = catalog.get(subtask.skill ?? GENERAL_SKILL);
    const needs = needsOf(skill, catalog);
    // What an MCP server offers is known only once it has started.
    const unknowable = lendsTools || Object.keys(settings.mcp_servers).length > 0 ? needs.tools : [];
    const tools = [
      ...toolNames(settings, subtask.grants ?? [], sources, repo?.root),
      ...BOARD_TOOL_NAMES,
      ...unknowable,
    ];
    // A plan may be made before a model is set.
    const problems = missingNeeds({ skill, catalog, settings, tools }).filter((problem) => problem !== NO_MODEL);
    return [
      ...problems.map((problem) => `skill: ${problem}`),
      ...(skill.name === 'harvest' ? harvestProblems(subtask) : []),
    ];
  } catch (error) {
    if (error instanceof InputError) return [`skill: ${error.message.replaceAll('\n', '\n  ')}`];
    throw error;
  }
}

function harvestProblems({ input, goal, sources = [], depends_on = [] }: PlanSubtask): string[] {
  if (sources.length + depends_on.length === 0) return ['sources: harvest has nothing to read. Add sources.'];
  // The goal stands in for a missing input, and a goal in words would match nothing.
  if (input === undefined && !/[\\^$*+[(|]/.test(goal))
    return ["input: harvest needs a regular expression. Add one, such as '^- (.+)$'."];
  try {
    compilePattern(input ?? goal);
    return [];
  } catch (error) {
    return [`input: ${messageOf(error)}`];
  }
}

function missingPrice(subtask: PlanSubtask, { settings }: Installed): string[] {
  const model = subtask.model ?? settings.model.name;
  if (subtask.command || !model || settings.prices[model]) return [];
  return [`budget: a cap on cost needs the price of ${model}. Add it under prices in orchestrator.yaml.`];
}
