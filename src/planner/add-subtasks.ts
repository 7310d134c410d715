import { type Project, updateProject } from '../board/project.js';
import type { Planned } from '../board/subtask.js';
import { finishWriting } from '../board/write-board.js';
import { Lease } from '../system/lease.js';
import type { Workspace } from '../workspace/paths.js';
import { type Names, namesFor } from './names.js';

/**
 * Puts subtasks into a project, in one write of its file, and then writes their board files. `insert` changes the
 * project as it is on disk now, and gives those that it has put in.
 */
export function addSubtasks(
  workspace: Workspace,
  name: string,
  insert: (project: Project, names: Names) => Planned[],
): Promise<Project> {
  return Lease.on(workspace, 'planner', 'names').during(async () => {
    const names = namesFor(workspace, name);
    const project = await updateProject(workspace, name, (stored) => {
      const unwritten = [...(stored.unwritten ?? []), ...insert(stored, names).map(({ id }) => id)];
      stored.unwritten = unwritten.length > 0 ? unwritten : undefined;
      stored.finished_at = undefined;
    });
    return finishWriting(workspace, project);
  });
}
