import { lstatSync, mkdirSync, realpathSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { namesIn } from '../system/read.js';
import type { FileChange } from './changes.js';

/** Beside the worktree, where no test runner finds the copies. */
export const asideFolder = (worktree: string): string => `${worktree}.aside`;

/** Moves changed files out of a worktree, into a numbered folder of their own. Gives the paths of those that were there. */
export function setAside(worktree: string, changes: FileChange[]): string[] {
  const folder = asideFolder(worktree);
  const number = Math.max(0, ...namesIn(folder).map((name) => Number(name) || 0)) + 1;
  const moved = changes.filter((change) => canMove(worktree, change)).map(({ path }) => path);
  for (const path of moved) {
    const to = join(folder, String(number), path);
    mkdirSync(dirname(to), { recursive: true });
    renameSync(join(worktree, path), to);
  }
  return moved;
}

/** A folder that git tracks is a submodule, which a reset leaves alone. What lies beyond a link is not the worktree's. */
function canMove(worktree: string, { path, isUntracked }: FileChange): boolean {
  try {
    if (realpathSync(join(worktree, dirname(path))) !== join(realpathSync(worktree), dirname(path))) return false;
    return !lstatSync(join(worktree, path)).isDirectory() || isUntracked;
  } catch {
    return false;
  }
}
