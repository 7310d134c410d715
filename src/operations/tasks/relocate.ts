import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { templateOf } from '../../board/links.js';
import { type Project, readProjects } from '../../board/project.js';
import { relocate } from '../../housekeeping/relocation/relocate.js';
import { allOf, storedPaths } from '../../housekeeping/relocation/stored-paths.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { Lease } from '../../system/lease.js';
import { isWithin, realPath } from '../../system/real-paths.js';
import type { Move } from '../../workspace/moves.js';
import { commandLine, expandHome, type Workspace } from '../../workspace/paths.js';
import { settledWorkspace } from '../../workspace/place.js';

export interface RelocateOptions {
  from?: string;
  to?: string;
  workspaceOnly?: boolean;
}

/** Takes a person's word for what has moved, where the files cannot tell. Gives the moves that were made. */
export function relocateAsTold(workspace: Workspace, { from, to, workspaceOnly }: RelocateOptions): Move[] {
  const settled = settledWorkspace(workspace);
  if (workspaceOnly) return settled ? [] : relocate(workspace, { given: [] }).moves;
  if (!from || !to) throw new InputError(t`Say what has moved: --from OLD --to NEW, or --workspace-only.`);
  const move = { from: resolve(expandHome(from)), to: realPath(resolve(expandHome(to))) };
  if (!existsSync(move.to)) throw new InputError(t`--to: ${move.to} does not exist. Name the place where it is now.`);
  const stored = allOf(storedPaths(readProjects(workspace).projects));
  if (dirname(move.from) === move.from || !stored.some((path) => isWithin(move.from, path)))
    throw new InputError(t`--from: no project has a folder ${move.from}. Give the path as the task files have it.`);
  if (settled && ['supervisor', 'subtask'].some((kind) => Lease.liveOwners(settled, kind).length > 0))
    throw new InputError(t`Work is running. Stop it first, with: ${commandLine(workspace, 'tasks', 'stop')}`);
  return relocate(workspace, { given: [move] }).moves;
}

/** What to do, if a folder that a project reads from or works in is gone. */
export function noticeOfLostFolder(workspace: Workspace, { subtasks }: Project): string | undefined {
  // A worktree is made when it is needed.
  const folders = subtasks
    .map(templateOf)
    .flatMap(({ repo, cwd, sources }) =>
      repo
        ? repo.root
        : [cwd, ...sources.flatMap(({ location }) => (location.startsWith('/') ? dirname(location) : []))],
    );
  let lost = [...new Set(folders)].find((folder) => !existsSync(folder) && !isWithin(workspace.root, folder));
  if (!lost) return undefined;
  while (!existsSync(dirname(lost))) lost = dirname(lost);
  const command = commandLine(workspace, 'tasks', 'relocate', '--from', lost, '--to', 'NEW');
  return t`${lost} is not there. If it is somewhere else now, say where: ${command}`;
}
