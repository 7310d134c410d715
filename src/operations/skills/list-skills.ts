import { errorsOf } from '../../skills/catalog.js';
import type { SkillFile } from '../../skills/skill.js';
import type { Workspace } from '../../workspace/paths.js';
import { installedIn } from '../workspace/installed.js';

export interface SkillSummary {
  name: string;
  kind: 'standard' | 'meta';
  description: string;
  triggers: string[];
  file: string;
  valid: boolean;
  errors: string[];
}

/** Every installed skill, broken ones included. */
export function listSkills(workspace: Workspace): SkillSummary[] {
  return installedIn(workspace).catalog.entries().map(summaryOf);
}

export function summaryOf(entry: SkillFile): SkillSummary {
  const { name, kind, description, triggers, file } = entry.skill;
  const errors = errorsOf(entry);
  return { name, kind, description, triggers, file, valid: errors.length === 0, errors };
}
