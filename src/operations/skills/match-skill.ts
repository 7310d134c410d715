import { loadCatalog } from '../../skills/catalog.js';
import { matchTrigger, routingHint } from '../../skills/triggers.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';

export type SkillMatch = { skill: string; trigger: string; hint: string } | { skill: null };

export function matchSkill(workspace: Workspace, message: string): SkillMatch {
  const settings = loadSettings(workspace);
  const match = matchTrigger(message, loadCatalog(workspace, settings), settings);
  return match ? { skill: match.skill.name, trigger: match.trigger, hint: routingHint(match) } : { skill: null };
}
