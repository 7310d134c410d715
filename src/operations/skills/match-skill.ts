import { matchTrigger, routingHint } from '../../skills/triggers.js';
import type { Workspace } from '../../workspace/paths.js';
import { installedIn } from '../workspace/installed.js';

export type SkillMatch = { skill: string; trigger: string; hint: string } | { skill: null };

export function matchSkill(workspace: Workspace, message: string): SkillMatch {
  const { catalog, settings } = installedIn(workspace);
  const match = matchTrigger(message, catalog, settings);
  return match ? { skill: match.skill.name, trigger: match.trigger, hint: routingHint(match) } : { skill: null };
}
