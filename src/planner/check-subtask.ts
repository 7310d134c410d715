import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { commandsIn } from '../board/subtask.js';
import { missingNeeds, needsOf } from '../engine/needs.js';
import { runGrants } from '../journal/grants.js';
import { noModel } from '../models/connect.js';
import { hasPrice, servedAs } from '../models/prices.js';
import { FILL_SKILL } from '../results/fields.js';
import { BOARD_TOOL_NAMES } from '../subagent/board-tools.js';
import { InputError, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { findProgram } from '../system/programs.js';
import { compilePattern } from '../tools/pattern.js';
import { toolNames } from '../tools/toolbox.js';
import { fieldProblems } from './check-fields.js';
import type { Installed } from './check-plan.js';
import type { LocatedPlan, Plan, PlanSubtask } from './plan-file.js';
import { type PlanRepo, uncommittedProblems } from './repo.js';

export function skillOf({ skill, fields }: Pick<PlanSubtask, 'skill' | 'fields'>): string {
  return skill ?? (fields ? FILL_SKILL : 'sub-agent');
}

/** What a subtask needs and does not have: programs, a skill and its tools, a price. */
export function subtaskProblems(
  subtask: PlanSubtask,
  context: { located: LocatedPlan; installed: Installed; sources: string[]; repo?: PlanRepo },
): string[] {
  const { located, installed, sources, repo } = context;
  const { plan, folder } = located;
  return [
    ...(subtask.command ? commandProblems(subtask, folder, repo) : skillProblems(subtask, sources, installed, repo)),
    ...(['setup', 'check'] as const).flatMap((key) => {
      const program = repo?.[key]?.[0];
      return program ? missingProgram(program, folder, repo).map((text) => t`repo ${key}: ${text}`) : [];
    }),
    ...fieldProblems(subtask, sources),
    ...criteriaProblems(subtask, folder, repo),
    ...(subtask.budget?.cost || plan.budget?.cost ? missingPrice(subtask, installed) : []),
  ];
}

export function criteriaProblems({ acceptance }: Pick<Plan, 'acceptance'>, folder: string, repo?: PlanRepo): string[] {
  return commandsIn(acceptance).flatMap(([program]) =>
    program ? missingProgram(program, folder, repo).map((text) => t`acceptance: ${text}`) : [],
  );
}

const INTERPRETER = /^(node|python[\d.]*|bash|sh|zsh|ruby|perl|php|deno|bun|tsx)$/;
const SCRIPT = /^[^\s-]\S*\.([cm]?[jt]s|py|sh|rb|pl|php)$/;

function commandProblems(
  { command = [], skill, depends_on, labels }: PlanSubtask,
  folder: string,
  repo?: PlanRepo,
): string[] {
  if (skill) return [t`has both a skill and a command. Keep one.`];
  // The program may exist only on the workers with those labels.
  if (labels?.length && !repo) return [];
  const [program = '', script = ''] = command;
  const problems = missingProgram(program, folder, repo);
  const hasScript = INTERPRETER.test(basename(program)) && SCRIPT.test(script);
  if (repo) {
    // A dependency may write it.
    if (!depends_on?.length) problems.push(...uncommittedProblems(command.slice(0, hasScript ? 2 : 1), repo));
  } else if (hasScript && !existsSync(resolve(folder, script))) {
    problems.push(t`the script ${resolve(folder, script)} does not exist. Check the path.`);
  }
  return problems.map((problem) => t`command: ${problem}`);
}

function missingProgram(program: string, folder: string, repo?: PlanRepo): string[] {
  // In a worktree, the setup or the work itself may create the program.
  if (findProgram(program, folder) || (repo && /^[^/\s]+\/\S+$/.test(program))) return [];
  if (/\s/.test(program))
    return [t`there is no program "${program}". No shell reads it, so give each word as its own list entry.`];
  if (program.includes('/'))
    return [t`${resolve(folder, program)} is not an executable file. Check the path and its permissions.`];
  return [t`the program ${program} is not on the PATH. Install it, or give its path.`];
}

function skillProblems(
  subtask: PlanSubtask,
  sources: string[],
  { catalog, settings, lendsTools }: Installed,
  repo?: PlanRepo,
): string[] {
  try {
    const skill = catalog.get(skillOf(subtask));
    const needs = needsOf(skill, catalog);
    // What an MCP server offers is known only once it has started.
    const unknowable = lendsTools || Object.keys(settings.mcp_servers).length > 0 ? needs.tools : [];
    const tools = [
      ...toolNames(settings, runGrants(subtask.grants), sources, repo?.root),
      ...BOARD_TOOL_NAMES,
      ...unknowable,
    ];
    // A plan may be made before a model is set.
    const problems = missingNeeds({ skill, catalog, settings, tools }).filter((problem) => problem !== noModel());
    return [
      ...problems.map((problem) => t`skill: ${problem}`),
      ...(skill.name === 'harvest' ? harvestProblems(subtask) : []),
    ];
  } catch (error) {
    if (error instanceof InputError) return [t`skill: ${error.message.replaceAll('\n', '\n  ')}`];
    throw error;
  }
}

function harvestProblems({ input, goal, sources = [], depends_on = [] }: PlanSubtask): string[] {
  if (sources.length + depends_on.length === 0) return [t`sources: harvest has nothing to read. Add sources.`];
  // The goal stands in for a missing input, and a goal in words would match nothing.
  if (input === undefined && !/[\\^$*+[(|]/.test(goal))
    return [t`input: harvest needs a regular expression. Add one, such as '^- (.+)$'.`];
  try {
    compilePattern(input ?? goal);
    return [];
  } catch (error) {
    return [t`input: ${messageOf(error)}`];
  }
}

function missingPrice(subtask: PlanSubtask, { settings }: Installed): string[] {
  const served = servedAs(settings, subtask.model);
  if (subtask.command || !served || hasPrice(settings, served)) return [];
  return [t`budget: a cap on cost needs the price of ${served.model}. Add it under prices in orchestrator.yaml.`];
}
