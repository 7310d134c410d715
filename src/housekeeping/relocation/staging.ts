import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { readProjects } from '../../board/project.js';
import { forkBranches, reattach } from '../../repo/reattach.js';
import { checkShape, parseJson } from '../../system/documents.js';
import { createFiles, replaceFile, syncFolder } from '../../system/durable.js';
import { isWithin, realPath } from '../../system/real-paths.js';
import type { Workspace } from '../../workspace/paths.js';
import { placeFile, placeSchema, stagingFolder } from '../../workspace/place.js';
import type { Rewritten } from './rewrite.js';

// Changing a path twice could spoil it. So all the new files are written aside, and then one note commits them.

const orderSchema = z.object({
  place: placeSchema,
  /** The branches of copied projects whose repository was not copied. `tag` tells them from the original's. */
  forks: z.array(z.object({ root: z.string(), from: z.string(), to: z.string(), tag: z.string() })),
  /** From the workspace. Each is staged under its number in this list. */
  files: z.array(z.string().refine((name) => !name.split('/').includes('..'))),
});
export type Order = Omit<z.infer<typeof orderSchema>, 'files'>;

const orderFile = (workspace: Workspace): string => join(stagingFolder(workspace), 'order.json');

export function stage(workspace: Workspace, rewritten: Iterable<Rewritten>, order: Order): void {
  const files: string[] = [];
  function* aside(): Generator<Rewritten> {
    for (const write of rewritten) {
      const number = files.push(relative(workspace.root, write.file)) - 1;
      yield { ...write, file: join(stagingFolder(workspace), String(number)) };
    }
  }
  createFiles(aside());
  replaceFile(orderFile(workspace), JSON.stringify({ ...order, files }));
}

/** Puts committed files in place, and drops any that were not committed. It is safe to repeat. */
export function finishStaged(workspace: Workspace): void {
  const [folder, file] = [stagingFolder(workspace), orderFile(workspace)];
  if (existsSync(file)) {
    const { place, forks, files } = checkShape(orderSchema, parseJson(readFileSync(file, 'utf8')), file);
    for (const [number, name] of files.entries()) {
      const staged = join(folder, String(number));
      if (existsSync(staged)) renameSync(staged, join(workspace.root, name));
    }
    for (const parent of new Set(files.map((name) => join(workspace.root, name, '..')))) syncFolder(parent);
    for (const fork of forks) forkBranches(fork);
    for (const { repo, subtasks } of readProjects(workspace).projects) {
      for (const placement of [repo, ...subtasks.map((task) => task.repo)]) {
        // If the folder has been moved again meanwhile, these paths are another's.
        if (!placement || !isWithin(realPath(workspace.worktrees), realPath(placement.worktree))) continue;
        reattach(placement, forks.find(({ to }) => placement.branch.startsWith(to))?.tag);
      }
    }
    replaceFile(placeFile(workspace), JSON.stringify(place));
    rmSync(file);
  }
  rmSync(folder, { recursive: true, force: true });
}
