import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { replaceFile } from '../system/durable.js';
import { fileProblem } from '../system/read.js';
import { realPath } from '../system/real-paths.js';
import { git } from './checkout.js';
import type { Placement } from './placement.js';

// `git worktree repair` is no use for a copy: it follows the copied links, and changes the original's.

export function hasBranch(root: string, branch: string): boolean {
  return git(root, 'rev-parse', '--quiet', '--verify', `refs/heads/${branch}`).output !== '';
}

/** Where a repository keeps its branches. Undefined if `root` is not one. */
export function gitFolderOf(root: string): string | undefined {
  const { output } = git(root, 'rev-parse', '--git-common-dir');
  return output ? realPath(resolve(root, output)) : undefined;
}

/** Starts the branches of a copied project where the original's stand. `from` and `to` begin their names. */
export function forkBranches({ root, from, to }: { root: string; from: string; to: string }): void {
  const names = git(root, 'for-each-ref', '--format=%(refname:lstrip=2)', `refs/heads/${from}`).output.split('\n');
  // The empty old value leaves a branch that is there already.
  for (const name of names.filter(Boolean))
    git(root, 'update-ref', `refs/heads/${to}${name.slice(from.length)}`, `refs/heads/${name}`, '');
}

/**
 * Links a worktree and its repository again, after either has moved. With `tag`, the original still uses git's record
 * of the worktree, so the copy gets one of its own. It is safe to repeat.
 */
export function reattach({ root, worktree, branch }: Placement, tag?: string): void {
  const link = join(worktree, '.git');
  const common = existsSync(link) && !fileProblem(link) && gitFolderOf(root);
  if (!common) return;
  const old = join(common, 'worktrees', basename(readFileSync(link, 'utf8').trim()));
  const record = tag && !old.endsWith(tag) ? `${old}-${tag}` : old;
  if (record !== old && existsSync(old)) {
    rmSync(record, { recursive: true, force: true });
    cpSync(old, record, { recursive: true });
  }
  // Git prunes the record of a worktree that it cannot find.
  if (record !== old || !existsSync(join(record, 'HEAD'))) {
    replaceFile(join(record, 'commondir'), '../..\n');
    replaceFile(join(record, 'HEAD'), `ref: refs/heads/${branch}\n`);
  }
  replaceFile(join(record, 'gitdir'), `${realPath(link)}\n`);
  replaceFile(link, `gitdir: ${record}\n`);
  if (!existsSync(join(record, 'index'))) git(worktree, 'read-tree', 'HEAD');
}
