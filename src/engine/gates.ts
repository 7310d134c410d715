import type { Skill } from '../skills/skill.js';
import type { Step } from '../skills/step.js';
import { t } from '../system/language.js';
import type { Settings } from '../workspace/settings.js';
import { StepError } from './step-error.js';

export const META_INVOKE = 'meta_invoke';

/** Why the settings forbid running the skill, if they do. */
export function policyRefusal(skill: Skill, settings: Settings): StepError | undefined {
  if (skill.kind !== 'meta' || settings.meta_skills.enabled) return undefined;
  const cure = t`Set meta_skills.enabled to true in orchestrator.yaml.`;
  return StepError.permanent(
    'policy_disabled',
    t`${skill.name} is a MetaSkill, and MetaSkills are turned off. ${cure}`,
  );
}

/** Why a step of this skill may not use a tool, if it may not. */
export function toolRefusal(tool: string, step: Step, skill: Skill): StepError | undefined {
  if (step.toolAllowlist && !step.toolAllowlist.includes(tool)) {
    return StepError.permanent('tool_not_allowlisted', t`${tool} is not in the step's tool_allowlist. Add it there.`);
  }
  if (skill.capabilities && !skill.capabilities.includes(tool)) {
    const message = t`${tool} is not in the skill's metadata.capabilities. Add it there.`;
    return StepError.permanent('metadata_capability_denied', message);
  }
  if (skill.kind === 'meta' && tool === META_INVOKE) {
    return StepError.permanent('nested_meta_skill', t`a MetaSkill may not run another MetaSkill.`);
  }
  return undefined;
}

export function toolNotFound(tool: string): StepError {
  const cures: Record<string, string> = {
    exec_command: t`It needs the grant \`commands\`.`,
    web_fetch: t`It needs the grant \`web\`, or a URL among the sources.`,
    web_search: t`It needs the grant \`web\`, and web_search in orchestrator.yaml.`,
  };
  const cure = Object.hasOwn(cures, tool) ? cures[tool] : t`Check its name, or add an MCP server that provides it.`;
  return StepError.permanent('tool_not_found', t`the tool ${tool} is not available. ${cure}`);
}
