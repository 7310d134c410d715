import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { createFile } from '../system/durable.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { namesIn, sizeOf } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { Git } from './git.js';
import type { Placement } from './placement.js';

// Registers our worktrees in the repository. `git worktree prune` is never run, since it would prune the user's too.

/** Makes the branch if need be, and an empty worktree on it in place of whatever an earlier try left. */
export function register(workspace: Workspace, placement: Placement): Promise<void> {
  const { root, base, base_branch, branch, worktree } = placement;
  const git = new Git(root);
  // One `git worktree add` fails if it reads the record that another is writing.
  return Lease.on(workspace, 'repo', root).during(async () => {
    mkdirSync(dirname(worktree), { recursive: true });
    // The workspace may itself lie in a repository.
    createFile(join(workspace.worktrees, '.gitignore'), '*\n');
    const common = await unregister(placement);
    rmSync(worktree, { recursive: true, force: true });
    for (const [name, start] of [
      [base_branch, base],
      [branch, base_branch],
    ] as const) {
      rmSync(join(common, 'refs/heads', `${name}.lock`), { force: true });
      if (await git.commitOf(`refs/heads/${name}`)) continue;
      const commit = await git.commitOf(start);
      if (!commit)
        throw new Fault('permanent', t`${root} no longer has ${start}, which the plan starts from. Restore it.`);
      await git.run(['update-ref', `refs/heads/${name}`, commit, '']);
    }
    await git.run(['worktree', 'add', '--quiet', '--no-checkout', worktree, branch]);
  });
}

/** Removes git's record of this worktree, and any half-written one of its project. Gives the `.git` folder. */
export async function unregister({ root, worktree }: Placement): Promise<string> {
  const common = resolve(root, await new Git(root).run(['rev-parse', '--git-common-dir']));
  const ours = realpathSync(dirname(worktree));
  for (const record of namesIn(join(common, 'worktrees')).map((name) => join(common, 'worktrees', name))) {
    if (!existsSync(join(record, 'gitdir'))) continue;
    const folder = dirname(resolve(record, readFileSync(join(record, 'gitdir'), 'utf8').trim()));
    const isTorn = sizeOf(join(record, 'commondir')) === 0;
    if (dirname(folder) === ours && (isTorn || basename(folder) === basename(worktree)))
      rmSync(record, { recursive: true, force: true });
  }
  return common;
}

/** Removes the lock files of a killed git. The caller holds the worktree's lease, so none of ours is running. */
export async function removeLocks(git: Git, { worktree, branch }: Placement): Promise<void> {
  const [own = '', common = ''] = (await git.run(['rev-parse', '--git-dir', '--git-common-dir']))
    .split('\n')
    .map((folder) => resolve(worktree, folder));
  const locks = namesIn(own).flatMap((name) => (name.endsWith('.lock') ? join(own, name) : []));
  for (const lock of [...locks, join(common, 'refs/heads', `${branch}.lock`)]) rmSync(lock, { force: true });
}
