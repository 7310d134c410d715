import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { missingForStep } from '../../engine/needs.js';
import { scriptVariables } from '../../engine/script-variables.js';
import { entrypointOf } from '../../engine/steps/skill-exec.js';
import { type Catalog, loadCatalog, skillFilesIn } from '../../skills/catalog.js';
import { describeFindings, SkillFindings } from '../../skills/findings.js';
import { unsureOutputs } from '../../skills/output-references.js';
import { findingsOf, type PlannedStep } from '../../skills/plan.js';
import type { SkillFile } from '../../skills/skill.js';
import { workingStep } from '../../skills/step.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { toolNames } from '../../tools/toolbox.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings, type Settings } from '../../workspace/settings.js';
import { type SkillSummary, summaryOf } from './list-skills.js';

export type SkillCheck = SkillSummary & { warnings: string[] };

/** Checks the skills in these folders or files, or else all that are installed. Runs nothing. */
export function checkSkills(workspace: Workspace, paths: string[]): SkillCheck[] {
  const settings = loadSettings(workspace);
  const places = paths.map((path) => resolve(path));
  const empty = places.filter((place) => skillFilesIn(place).length === 0);
  if (empty.length > 0) {
    const why = (place: string): string => `${place}: ${existsSync(place) ? 'holds no SKILL.md' : 'is not there'}.`;
    throw InputError.listing('There is nothing to check here', empty.map(why));
  }
  if (places.length === 0) {
    const catalog = loadCatalog(workspace, settings);
    return catalog.files.map((file) => check(catalog.inspect(file), catalog, settings));
  }
  return places.flatMap((place) => {
    const catalog = loadCatalog(workspace, settings, [place, ...places]);
    return skillFilesIn(place).map((file) => check(catalog.inspect(file), catalog, settings));
  });
}

function check(entry: SkillFile, catalog: Catalog, settings: Settings): SkillCheck {
  const { skill } = entry;
  const tools = toolNames(settings, []);
  const summary = summaryOf(entry);
  const findings = new SkillFindings(entry.findings.all.filter(({ severity }) => severity === 'warning'));
  const first = catalog.find(skill.name)?.skill.file;
  if (first && first !== skill.file) findings.at('name').warn('hidden', `${first} has this name too, and comes first.`);
  const steps = new Map(skill.steps.map((step) => [step.id, step]));
  for (const step of summary.valid ? skill.steps : []) {
    const here = findingsOf(step, findings);
    for (const { code, message } of missingForStep(step, { skill, catalog, tools })) here.warn(code, message);
    for (const message of unsureOutputs(step, steps)) here.warn('unsure_output', message);
    if (step.kind === 'skill_exec' && !entrypointOf(step, catalog.get(step.skill, skill))) {
      here.at('skill').warn('no_entrypoint', `${step.skill} has no entrypoint, so an agent follows its instructions.`);
    }
    const work = workingStep(step);
    if (work.kind === 'skill_exec') {
      const { passed, withheld } = scriptVariables(work, catalog.get(work.skill, skill), { skill, catalog, settings });
      const names = Object.keys(passed).join(', ');
      if (names) here.warn('variable_passed', t`the script of ${work.skill} is given ${names} from your environment.`);
      for (const message of withheld) here.warn('variable_withheld', message);
    }
    if (joinsRivals(step, skill.steps)) {
      here
        .at('depends_on')
        .warn('never_runs', 'it depends on two routes of which only one is taken. Use `when` on those.');
    }
  }
  return { ...summary, warnings: describeFindings(findings.all, { file: skill.file, yaml: entry.yaml }) };
}

function joinsRivals({ dependsOn }: PlannedStep, steps: PlannedStep[]): boolean {
  if (dependsOn.length < 2) return false;
  const targets = steps.filter(({ id, routedFrom }) => routedFrom.length === 1 && dependsOn.includes(id));
  return steps.some(({ id, routes }) => {
    const own = targets.filter(({ routedFrom }) => routedFrom[0] === id);
    return own.length > 1 && !routes.some(({ to }) => own.every((target) => to.includes(target.id)));
  });
}
