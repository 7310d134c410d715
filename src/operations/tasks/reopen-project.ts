import { type Project, projectJournal, updateProject } from '../../board/project.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { mergeOf } from '../../views/status.js';
import type { Workspace } from '../../workspace/paths.js';

export function refuseIfCleaned({ name, cleaned_at }: Project): void {
  if (cleaned_at) throw new InputError(t`${name} has been cleaned up, so it cannot be changed. Run its plan again.`);
}

/** Before it gets more work, which neither its output nor its merged branch has. */
export async function reopenProject(workspace: Workspace, project: Project): Promise<void> {
  if (mergeOf(workspace, project)?.state === 'done')
    projectJournal(workspace, project.name).append({ type: 'merge_outdated' });
  await updateProject(workspace, project.name, (stored) => {
    stored.finished_at = undefined;
  });
}
