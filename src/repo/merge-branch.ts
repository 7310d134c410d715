import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { changesIn, isAsNoted, stampsOf } from './changes.js';
import type { Worktree } from './worktree.js';

const MENDED = 'Its conflicts were mended by';

export const mendedMessage = (branch: string, by: string): string => `Merge ${branch}\n\n${MENDED} ${by}.`;

/**
 * Merges a branch, unless it is merged already or a conflict is open. A new conflict is recorded in the notes. All work
 * must be committed first.
 */
export async function mergeBranch(tree: Worktree, branch: string, how: '--ff' | '--no-ff'): Promise<void> {
  const { git, placement } = tree;
  if ((await unresolvedConflict(tree)) || (await git.contains('HEAD', branch))) return;
  const ref = (await mendedMergeOf(tree, branch)) ?? branch;
  // Leftovers may be in the way of its files.
  if (Object.keys(tree.notes.leftovers).length > 0) await tree.reset('merge');
  tree.note({ doing: 'merge' });
  const result = await git.attempt([...(await git.identity()), 'merge', how, '-m', `Merge ${branch}`, ref]);
  if (!result.problem) return tree.note({ doing: undefined });
  const conflicts = (await changesIn(git)).filter(({ isConflict }) => isConflict);
  if (conflicts.length === 0) throw git.faultOf(result);
  tree.note({ doing: undefined, conflict: { branch, files: stampsOf(placement.worktree, conflicts) } });
}

/** The files of a conflict that nobody has mended yet. Once there are none, the merge is committed. */
export async function unresolvedConflict(tree: Worktree): Promise<{ branch: string; files: string[] } | undefined> {
  if (!tree.notes.conflict) return undefined;
  const { branch, files } = tree.notes.conflict;
  const top = tree.placement.worktree;
  const unmerged = new Set((await changesIn(tree.git)).flatMap(({ path, isConflict }) => (isConflict ? path : [])));
  const left = Object.keys(files).filter(
    (path) => hasMarkers(join(top, path)) || (unmerged.has(path) && isAsNoted(top, files, path)),
  );
  // If the user has committed the merge, the files are accepted as they are.
  if (left.length > 0 && (await tree.git.commitOf('MERGE_HEAD'))) return { branch, files: left };
  await tree.commit(mendedMessage(branch, 'hand'));
  tree.note({ conflict: undefined });
  return undefined;
}

/** Undoes a merge that stopped at a conflict. It does nothing if someone has begun to mend it, unless `always`. */
export async function dropConflict(tree: Worktree, { always = false } = {}): Promise<void> {
  const { files } = tree.notes.conflict ?? {};
  if (!files) return;
  const isUntouched =
    Object.keys(files).every((path) => isAsNoted(tree.placement.worktree, files, path)) &&
    (await changesIn(tree.git)).every(({ path, isUnstaged }) => !isUnstaged || Object.hasOwn(files, path));
  if (!isUntouched && !always) return;
  tree.note({ doing: 'merge', conflict: undefined });
  // What git wrote need not be set aside.
  if (isUntouched) await tree.git.run(['reset', '--quiet', '--hard']);
  await tree.reset();
}

/** An existing merge commit of this project that resolves the same conflict, so that nobody resolves it twice. */
async function mendedMergeOf({ git, placement }: Worktree, branch: string): Promise<string | undefined> {
  const search = ['rev-list', '--merges', `--grep=${MENDED}`, `--branches=${dirname(placement.branch)}`, '^HEAD', '--'];
  for (const commit of (await git.run(search)).split('\n').filter(Boolean)) {
    const addsWork = await git.run(['rev-list', '-1', '--no-merges', commit, '^HEAD', `^${branch}`, '--']);
    if (!addsWork && (await git.contains(commit, branch))) return commit;
  }
  return undefined;
}

function hasMarkers(file: string): boolean {
  return existsSync(file) && lstatSync(file).isFile() && /^(<{7}|>{7}) /m.test(readFileSync(file, 'latin1'));
}
