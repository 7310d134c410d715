import { recordedRuns } from '../../engine/audit.js';
import { policyRefusal } from '../../engine/gates.js';
import { invocableSkills } from '../../skills/triggers.js';
import { digestOf } from '../../system/digest.js';
import { InputError } from '../../system/errors.js';
import { safeName } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { installedIn } from '../workspace/installed.js';
import { runSkillInSession, type SkillRunReport, type SkillRunRequest } from './run-skill.js';
import { journalOfSession } from './skill-session.js';

export interface MetaInvocation extends Pick<SkillRunRequest, 'sources' | 'ask' | 'notify' | 'signal'> {
  skill: string;
  input: string;
  /** The user's reply, when the same call paused before. */
  answer?: string;
}

/** The MetaSkills that another agent's model may run. */
export function offeredSkills(workspace: Workspace): { name: string; description: string }[] {
  const { catalog, settings } = installedIn(workspace);
  return invocableSkills(catalog, settings);
}

/** Runs a MetaSkill for another agent's model, with no grants. The same call again goes on with an unfinished run. */
export async function invokeMeta(workspace: Workspace, invocation: MetaInvocation): Promise<SkillRunReport> {
  const { skill: name, input, answer, ...rest } = invocation;
  const { catalog, settings } = installedIn(workspace);
  const skill = catalog.get(name);
  if (!invocableSkills(catalog, settings).includes(skill)) {
    throw new InputError(policyRefusal(skill, settings)?.message ?? `${name} is not a MetaSkill that a model may run.`);
  }
  const session = `${safeName(skill.name)}-${digestOf(JSON.stringify([input, rest.sources ?? []])).slice(0, 12)}`;
  // A paused run treats its next input as the user's answer, so the model's input must not be passed again.
  const isPaused = recordedRuns(journalOfSession(workspace, session).readNew()).at(-1)?.audit.status === 'paused';
  return runSkillInSession({ ...rest, workspace, name, session, input: isPaused ? answer : input });
}
