import { existsSync } from 'node:fs';
import { split } from 'shlex';
import { hasModel, noModel } from '../models/connect.js';
import type { Catalog } from '../skills/catalog.js';
import { fillBaseDir } from '../skills/entrypoint.js';
import type { PlannedStep } from '../skills/plan.js';
import type { Skill } from '../skills/skill.js';
import { type Step, workingStep } from '../skills/step.js';
import type { Settings } from '../workspace/settings.js';
import { policyRefusal, toolNotFound, toolRefusal } from './gates.js';
import type { StepError } from './step-error.js';
import { entrypointOf, locateProgram, programNotFound } from './steps/skill-exec.js';

interface Needs {
  model: boolean;
  tools: string[];
  /** Names on the PATH, and the paths of scripts. */
  programs: string[];
}

/** The model, tools and programs that the required steps use. */
export function needsOf(skill: Skill, catalog: Catalog): Needs {
  const needs = requiredSteps(skill).map((step) => needsOfStep(step, skill, catalog));
  return {
    model: needs.some(({ model }) => model),
    tools: [...new Set(needs.flatMap(({ tools }) => tools))],
    programs: [...new Set(needs.flatMap(({ programs }) => programs))],
  };
}

/** Why a run of the skill is bound to fail, each with its cure. `tools` names those that the run would have. */
export function missingNeeds(run: { skill: Skill; catalog: Catalog; settings: Settings; tools: string[] }): string[] {
  const { skill, catalog, settings } = run;
  const refusal = policyRefusal(skill, settings);
  if (refusal) return [refusal.message];
  const missing = requiredSteps(skill).flatMap((step) => missingForStep(step, run));
  const lacksModel = needsOf(skill, catalog).model && !hasModel(settings);
  return [...new Set([...(lacksModel ? [noModel()] : []), ...missing.map(({ message }) => message)])];
}

/** Whether any step may call a model. */
export function usesModel(skill: Skill, catalog: Catalog): boolean {
  return skill.steps.some(
    (step) => needsOfStep(step, skill, catalog).model || (step.kind === 'user_input' && step.clarify.nlExtract),
  );
}

/** The steps that are sure to run, and whose failure would end the run. */
export function requiredSteps({ steps }: Skill): PlannedStep[] {
  const routed = new Set<string>();
  return steps.filter((step) => {
    const above = [...step.dependsOn, step.substituteFor ?? ''];
    if (step.routedFrom.length > 0 || above.some((id) => routed.has(id))) routed.add(step.id);
    const work = workingStep(step);
    const isOptional =
      step.when || work.when || step.substituteFor || ('skill' in work && work.alternatives.length > 0);
    return !routed.has(step.id) && !isOptional && !step.onFailure && !work.continueOnError;
  });
}

/** An error for each tool or program that the step needs and does not have. */
export function missingForStep(step: Step, run: { skill: Skill; catalog: Catalog; tools: string[] }): StepError[] {
  const { tools, programs } = needsOfStep(step, run.skill, run.catalog);
  const work = workingStep(step);
  const isThere = (name: string): boolean => (name.includes('/') ? existsSync(name) : !!locateProgram(name, '.'));
  return [
    ...tools.flatMap(
      (tool) => toolRefusal(tool, work, run.skill) ?? (run.tools.includes(tool) ? [] : toolNotFound(tool)),
    ),
    ...programs.filter((name) => !isThere(name)).map(programNotFound),
  ];
}

export function needsOfStep(step: Step, skill: Skill, catalog: Catalog): Needs {
  const none = { model: false, tools: [], programs: [] };
  switch (step.kind) {
    case 'user_input':
      return none;
    case 'tool_call':
      return { ...none, tools: [step.tool] };
    case 'fan_out':
      return needsOfStep(step.template, skill, catalog);
    case 'skill_exec': {
      const used = catalog.get(step.skill, skill);
      const entrypoint = entrypointOf(step, used);
      return entrypoint ? { ...none, programs: programsOf(entrypoint, used.dir) } : { ...none, model: true };
    }
    default:
      return { ...none, model: true };
  }
}

/** The program and its script, as far as they can be known without rendering. */
function programsOf({ command, args }: { command: string; args: string[] }, dir: string): string[] {
  const isFixed = (word: string): boolean => !/\{[{%#]/.test(word);
  try {
    const [program = '', script = ''] = [...split(command), ...args];
    const isInSkill = (word: string): boolean => fillBaseDir(word, '\0').startsWith('\0/');
    const known = [program.includes('/') && !/^[/{]/.test(program) ? '' : program, isInSkill(script) ? script : ''];
    return known.filter((word) => word && isFixed(word)).map((word) => fillBaseDir(word, dir));
  } catch {
    // The command's quotes may be unbalanced until it is rendered.
    return [];
  }
}
