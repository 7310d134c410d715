import { findProject } from '../../board/lookup.js';
import { digestOf } from '../../system/digest.js';
import { InputError } from '../../system/errors.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { installedIn } from '../workspace/installed.js';
import { outlineOf, spawn } from './spawn.js';

// For a caller that cannot stay to supervise. The work runs in the background, and outlives it.

export interface Proposal {
  outline: string;
  /** An approval names this, and so holds for no other plan. */
  digest: string;
}

export function proposalOf(workspace: Workspace, name: string): Proposal {
  const project = findProject(workspace, name);
  const outline = outlineOf(project, installedIn(workspace));
  return { outline, digest: digestOf(fillTemplate(`${project.language}/approval.md`, { outline })) };
}

/** Starts or resumes a project. One that has yet to be approved needs the digest of its proposal. */
export async function setGoing(
  workspace: Workspace,
  project: string,
  { approved, sample }: { approved?: string; sample?: number },
): Promise<void> {
  const approve = (question: string): boolean => digestOf(question) === approved;
  const { outcome } = await spawn(workspace, { project, detach: true, staysPut: true, sample, approve });
  if (outcome !== 'unapproved') return;
  throw new InputError(
    approved === undefined
      ? `${project} has yet to be approved. Approve its plan to go on.`
      : `The plan of ${project} has changed since it was shown. Read it again.`,
  );
}

/** After a person has seen to one line. That is no order to pay for more than the sample that they asked for. */
export async function keepGoing(workspace: Workspace, project: string): Promise<void> {
  await setGoing(workspace, project, { sample: findProject(workspace, project).sample });
}
