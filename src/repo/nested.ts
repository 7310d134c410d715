import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../system/real-paths.js';
import { Git } from './git.js';
import { type IndexEntry, SUBMODULE } from './index-entries.js';
import type { Placement } from './placement.js';

// Git records a folder that has a `.git` of its own as a bare link to a commit, and none of its files.

/** It is never on disk, so the next `git add` drops it. */
const PLACEHOLDER = '.openclaw-tasks-placeholder';

export const hasOwnGit = (top: string, path: string): boolean => existsSync(join(top, path, '.git'));

/** The links that `.gitmodules` does not explain, and that the project did not start with. */
export async function bareLinks(git: Git, { base_branch }: Placement, entries: IndexEntry[]): Promise<string[]> {
  const links = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path);
  if (links.length === 0) return [];
  const { stdout } = await git.attempt(['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$']);
  const declared = stdout.split('\0').map((entry) => entry.slice(entry.indexOf('\n') + 1));
  const old = (await git.attempt(['ls-tree', '-z', base_branch, '--', ...links])).stdout.split('\0');
  const isOld = (path: string): boolean => old.some((one) => one.startsWith(SUBMODULE) && one.endsWith(`\t${path}`));
  return links.filter((path) => !declared.includes(path) && !isOld(path));
}

/** Makes git take these folders for plain ones, as it does any that has an entry in the index. */
export async function treatAsPlain(git: Git, folders: string[]): Promise<void> {
  const empty = await git.run(['hash-object', '-w', '--stdin']);
  const entries = folders.map((folder) => `100644 ${empty}\t${join(folder, PLACEHOLDER)}\0`);
  await git.run(['update-index', '--add', '--replace', '-z', '--index-info'], entries.join(''));
}

/** Another worktree of the same repository is a second copy of it, and not a part. */
export async function isWorktreeOf(git: Git, folder: string): Promise<boolean> {
  const { stdout } = await git.attempt(['worktree', 'list', '--porcelain']);
  return stdout.split('\n').includes(`worktree ${realPath(folder)}`);
}

/** Whether the `.git` in this folder is the only home of anything. `known` is a commit that was fetched. */
export async function hasOwnHistory(folder: string, known?: string): Promise<boolean> {
  const own = ['rev-list', '-1', '--ignore-missing', 'HEAD', 'refs/stash', '--branches'];
  const git = await Git.inNested(folder);
  return (await git.run([...own, '--not', '--remotes', ...(known ? [known] : [])])) !== '';
}
