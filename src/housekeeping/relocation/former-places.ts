import { join } from 'node:path';
import { journalOf } from '../../board/events.js';
import { type Project, subtaskOf } from '../../board/project.js';
import type { PlannedSubtask } from '../../board/subtask.js';
import { fileProblem, readLines } from '../../system/read.js';
import type { Workspace } from '../../workspace/paths.js';

const SUBTASKS_ASKED = 5;

/** For a workspace with no note of its place: where it was when each project was planned, newest first. */
export function formerPlaces(workspace: Workspace, projects: Project[]): string[] {
  const placeOf = (project: Project): string[] => {
    for (const plan of project.subtasks.slice(0, SUBTASKS_ASKED)) {
      const subtask = subtaskOf(workspace, project, plan);
      const ending = `/tasks/${plan.id}_数据.md`.normalize();
      for (const path of dataFilesNamed(subtask)) if (path.normalize().endsWith(ending)) return [join(path, '../..')];
    }
    return project.repo ? [join(project.repo.worktree, '../../..')] : [];
  };
  return [...new Set(projects.toReversed().flatMap(placeOf))];
}

/** A task file names its data file, and so does a return tag. */
function* dataFilesNamed(subtask: PlannedSubtask): Generator<string> {
  const { task } = subtask.files;
  for (const { text } of fileProblem(task) ? [] : readLines(task)) {
    const path = /^- (?:Output file: |输出文件：)(\/.+)$/.exec(text)?.[1];
    if (path) yield path;
  }
  const journal = journalOf(subtask);
  for (const { files } of fileProblem(journal.file) ? [] : journal.readNewOf('return'))
    yield* files.filter((file) => file.startsWith('/'));
}
