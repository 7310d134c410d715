import { Fault } from '../system/errors.js';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import { clip, oneLine } from '../system/text.js';
import { shellWords, type Workspace } from '../workspace/paths.js';
import { runInWorktree } from './commands.js';
import { commitConflict } from './mend.js';
import { mergeBranch, unresolvedConflict } from './merge-branch.js';
import type { Placement } from './placement.js';
import { Worktree } from './worktree.js';

/**
 * A subtask's worktree, with its dependencies' branches merged in and its `setup` run, each once.
 * With `mayBeBehind`, both are done again if one of those branches has moved.
 * If those branches conflict, it gives what to ask of a person instead.
 */
export async function prepareWorktree(
  workspace: Workspace,
  placement: Placement,
  { mayBeBehind = false } = {},
): Promise<Worktree | string> {
  const tree = await Worktree.open(workspace, placement);
  await mergeDependencies(tree, mayBeBehind);
  if (tree.notes.start) return tree;
  const { setup, folder, worktree, mends } = placement;
  const conflict = await unresolvedConflict(tree);
  if (conflict && mends) await commitConflict(tree);
  else if (conflict) {
    return t`The branches that it depends on conflict in ${clip(joinNames(conflict.files), 200)}. Mend that in ${worktree}, then retry.`;
  }
  const { failure, wasRefused } = setup
    ? await tree.aside(() => runInWorktree(placement, { argv: setup, folder }))
    : {};
  // The setup may be what a mender has to mend.
  if (setup && failure && !mends) {
    const output = oneLine(failure.output).slice(-600);
    throw new Fault(
      wasRefused ? 'permanent' : 'other',
      t`Its setup, \`${shellWords(setup)}\`, ${failure.problem}${output ? t`: ${output}` : t`.`}`,
    );
  }
  tree.note({ start: await tree.head(), origin: tree.notes.origin && (await movedOrigin(tree)) });
  return tree;
}

/** The first half of `prepareWorktree`. It may leave a conflict open. */
export async function mergeDependencies(tree: Worktree, mayBeBehind: boolean): Promise<void> {
  if (tree.notes.start && mayBeBehind && (await isBehind(tree))) {
    await tree.commit('Keep the work from before its input changed');
    tree.note({ origin: tree.origin, start: undefined });
  }
  if (!tree.notes.start) for (const branch of tree.placement.after) await mergeBranch(tree, branch, '--ff');
}

/** The origin with the dependencies' newer work. Where git cannot merge them without a worktree, the diff shows too much. */
async function movedOrigin({ git, placement, origin }: Worktree): Promise<string> {
  let moved = origin;
  for (const branch of placement.after) {
    const tip = await git.commitOf(branch);
    if (!tip || (await git.contains(moved, tip))) continue;
    const merged = (await git.contains(tip, moved))
      ? undefined
      : await git.attempt(['merge-tree', '--write-tree', moved, tip]);
    const commit = ['commit-tree', '-m', `Merge ${branch}`, '-p', moved, '-p', tip];
    moved =
      !merged || merged.problem ? tip : await git.run([...(await git.identity()), ...commit, merged.stdout.trim()]);
  }
  return moved;
}

async function isBehind({ git, placement }: Worktree): Promise<boolean> {
  for (const branch of placement.after) if (!(await git.contains('HEAD', branch))) return true;
  return false;
}
