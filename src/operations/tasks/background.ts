import { findProject } from '../../board/lookup.js';
import { renderOutline } from '../../planner/outline.js';
import { digestOf } from '../../system/digest.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Language } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { installedIn } from '../workspace/installed.js';
import { spawn } from './spawn.js';

// Starts work in the background, for a caller such as the web server that does not supervise it.

export interface Proposal {
  outline: string;
  /** An approval must quote this, so it cannot apply to a plan that has changed. */
  digest: string;
}

/** The digest is that of the outline in the project's own language, whichever it is shown in. */
export function proposalOf(workspace: Workspace, name: string, language?: Language): Proposal {
  const project = findProject(workspace, name);
  const installed = installedIn(workspace);
  const outline = renderOutline(project, installed);
  return {
    outline: language && language !== project.language ? renderOutline({ ...project, language }, installed) : outline,
    digest: digestOf(fillTemplate(`${project.language}/approval.md`, { outline })),
  };
}

/** Starts or resumes a project. One that has yet to be approved needs the digest of its proposal. */
export async function startInBackground(
  workspace: Workspace,
  project: string,
  { approved, sample }: { approved?: string; sample?: number },
): Promise<void> {
  const approve = (question: string): boolean => digestOf(question) === approved;
  const { outcome } = await spawn(workspace, { project, detach: true, keepsLastOptions: true, sample, approve });
  if (outcome !== 'unapproved') return;
  throw new InputError(
    approved === undefined
      ? t`${project} has yet to be approved. Approve its plan to go on.`
      : t`The plan of ${project} has changed since it was shown. Read it again.`,
  );
}

/** Resumes after a person's action on a subtask. An earlier `--sample` limit stays in force. */
export async function resumeInBackground(workspace: Workspace, project: string): Promise<void> {
  await startInBackground(workspace, project, { sample: findProject(workspace, project).sample });
}
