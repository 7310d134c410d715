import { fold } from '../system/text.js';
import type { Settings } from '../workspace/settings.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Catalog } from './catalog.js';
import type { Skill } from './skill.js';

export interface TriggerMatch {
  skill: Skill;
  trigger: string;
}

/** The MetaSkills that a trigger or a model may start. None, when MetaSkills are turned off. */
export function invocableSkills(catalog: Catalog, settings: Settings): Skill[] {
  if (!settings.meta_skills.enabled) return [];
  return catalog.list().filter((skill) => skill.kind === 'meta' && skill.isModelInvocable);
}

/** A trigger matches anywhere in the message, in any letter case. The highest priority wins, then the longest trigger. */
export function matchTrigger(message: string, catalog: Catalog, settings: Settings): TriggerMatch | undefined {
  const folded = fold(message);
  return invocableSkills(catalog, settings)
    .flatMap((skill) => skill.triggers.map((trigger) => ({ skill, trigger })))
    .filter(({ trigger }) => folded.includes(fold(trigger)))
    .sort((a, b) => b.skill.priority - a.skill.priority || b.trigger.length - a.trigger.length)[0];
}

/** For the end of a system prompt, so that the model calls `meta_invoke` instead of answering by itself. */
export function routingHint({ skill }: TriggerMatch): string {
  return fillTemplate('prompts/routing-hint.md', { name: skill.name });
}
