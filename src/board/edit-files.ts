import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../system/digest.js';
import { fileProblem, onDisk } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { type Project, readProjects } from './project.js';

/** The files in which a person changes a project's results, and leaves its data as it was written. */
const EDIT_FILES = { aliases: 'aliases.yaml', corrections: 'corrections.jsonl' };
type Kind = keyof typeof EDIT_FILES;

export function editFile(workspace: Workspace, project: string, kind: Kind): string {
  return onDisk(join(workspace.outputs, `${project}.${EDIT_FILES[kind]}`));
}

/** The project's own file or, until there is one, that of an earlier run. */
export function currentEditFile(workspace: Workspace, project: Project, kind: Kind): string {
  const own = editFile(workspace, project.name, kind);
  if (existsSync(own) || project.fresh) return own;
  const earlier = readProjects(workspace, () => false).projects.filter(
    ({ name, series, created_at }) =>
      name === project.follows ||
      (series !== undefined && series === project.series && created_at < project.created_at),
  );
  return earlier.map((run) => editFile(workspace, run.name, kind)).findLast((file) => existsSync(file)) ?? own;
}

/** Of the project's own file. Empty if there is none. */
export function digestOfEdits(workspace: Workspace, project: string, kind: Kind): string {
  const file = editFile(workspace, project, kind);
  return existsSync(file) && !fileProblem(file) ? digestOf(readFileSync(file)).slice(0, 16) : '';
}
