import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWords, type Workspace } from '../workspace/paths.js';
import { Git } from './git.js';
import { dropConflict, mendedMessage, mergeBranch } from './merge-branch.js';
import type { Placement } from './placement.js';
import { Worktree } from './worktree.js';

// A mender is a subtask that mends what stopped a merge, in a worktree and on a branch of its own. It starts from a
// commit of the conflict, so that its change is the mending alone. That commit never leaves its branch.

const UNMENDED = 'Its conflicts are not mended yet.';
const MARKER = /^(?:[<>|]{7}(?: .*)?|={7})$/gm;

/** Commits the open conflict, with its markers. */
export async function commitConflict(tree: Worktree): Promise<void> {
  await tree.commit(`Merge ${shellWords([tree.placement.mends?.branch ?? ''])}\n\n${UNMENDED}`);
  tree.note({ conflict: undefined });
}

/** The files of a mender's conflict that still hold a marker. A line that one side had already is no marker. */
export async function filesWithMarkers({ worktree, after, mends }: Placement): Promise<string[]> {
  const git = new Git(worktree);
  const marked: string[] = [];
  for (const path of mends?.files ?? []) {
    const file = join(worktree, path);
    if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    const left = new Set(readFileSync(file, 'utf8').match(MARKER));
    for (const side of left.size > 0 ? after : []) {
      const { stdout } = await git.attempt(['cat-file', 'blob', `${side}:${path}`]);
      for (const line of stdout.match(MARKER) ?? []) left.delete(line);
    }
    if (left.size > 0) marked.push(path);
  }
  return marked;
}

/** Turns a finished mender's commit of the conflict, and its work, into one merge commit. */
export async function squashMend(workspace: Workspace, mender: Placement): Promise<void> {
  const { root, branch, after, mends } = mender;
  const search = ['rev-list', '-1', '--ignore-missing', `--grep=${UNMENDED}`, branch, '--not', ...after, '--'];
  if (!(await new Git(root).run(search))) return;
  const { git } = await Worktree.open(workspace, mender);
  const message = mendedMessage(mends?.branch ?? '', 'a subagent');
  const parents = after.flatMap((commit) => ['-p', commit]);
  const commit = await git.run([...(await git.identity()), 'commit-tree', ...parents, '-m', message, 'HEAD^{tree}']);
  await git.run(['update-ref', 'HEAD', commit]);
}

/** Moves the worktree that waits for a finished mender to its branch, unless a person has moved it on meanwhile. */
export async function takeMend(tree: Worktree, { branch, mends }: Placement): Promise<void> {
  const { git, placement } = tree;
  if (mends?.into !== placement.branch || !(await git.commitOf(branch))) return;
  if ((await git.contains('HEAD', branch)) || !(await git.contains(branch, 'HEAD'))) return;
  await dropConflict(tree, { always: true });
  await mergeBranch(tree, branch, '--ff');
}
