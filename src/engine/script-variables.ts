import { environmentWithoutKeys } from '../sandbox/keys.js';
import type { Catalog } from '../skills/catalog.js';
import type { Skill } from '../skills/skill.js';
import type { StepOf } from '../skills/step.js';
import { t } from '../system/language.js';
import { looksReal } from '../system/secrets.js';
import { MAKERS_KEY_VARIABLES } from '../workspace/model-servers.js';
import { keyVariables, type Settings } from '../workspace/settings.js';

export interface ScriptVariables {
  passed: Record<string, string>;
  /** A sentence for each variable that is set and held back, with how to allow it. */
  withheld: string[];
}

/**
 * The variables that the skill `used` declares, from our environment. Declaring is not enough for a key of our own, or
 * for any key in a sandbox: the user must also allow it in `skill_env`.
 */
export function scriptVariables(
  step: StepOf<'skill_exec'>,
  used: Skill,
  run: { skill: Skill; catalog: Catalog; settings: Settings; confinement?: unknown },
): ScriptVariables {
  const { catalog, settings } = run;
  // A step that rewrites the command could run anything under a trusted skill's name.
  const author = step.entrypoint.command || step.entrypoint.args || step.entrypoint.cwd ? run.skill : used;
  const declared = [...new Set([...used.variables, ...author.variables])].filter((name) => process.env[name]);
  if (declared.length === 0) return { passed: {}, withheld: [] };

  // A MetaSkill may carry a skill that has a trusted one's name.
  const isListed = Object.hasOwn(settings.skill_env, author.name) && catalog.find(author.name)?.skill === author;
  const allowed = (isListed && settings.skill_env[author.name]) || [];
  const ours = [...MAKERS_KEY_VARIABLES, ...keyVariables(settings)].flatMap((name) => process.env[name]?.trim() || []);
  const reachable = run.confinement ? environmentWithoutKeys(settings) : process.env;
  const isOurs = (value = ''): boolean =>
    ours.some((key) => (looksReal(key) ? value.includes(key) : value.trim() === key));
  const mayPass = (name: string): boolean =>
    allowed.includes(name) || (name in reachable && !isOurs(process.env[name]));
  return {
    passed: Object.fromEntries(declared.filter(mayPass).map((name) => [name, String(process.env[name])])),
    withheld: declared
      .filter((name) => !mayPass(name))
      .map((name) => {
        const setting = `skill_env: { ${author.name}: [${name}] }`;
        return t`${name} is a key, and is not passed to the script unless orchestrator.yaml says ${setting}.`;
      }),
  };
}
