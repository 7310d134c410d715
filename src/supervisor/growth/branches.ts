import { join } from 'node:path';
import { commandsIn, type PlannedSubtask } from '../../board/subtask.js';
import { mergeBranch, unresolvedConflict } from '../../repo/merge-branch.js';
import { prepareWorktree } from '../../repo/prepare.js';
import { Fault } from '../../system/errors.js';
import { joinNames } from '../../system/joining.js';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';

/**
 * Merges the members' branches into their head's, from which its dependants start, and runs `work` in the merged code.
 * Without a repository it only runs `work`.
 */
export async function withMergedWork<Result>(
  head: PlannedSubtask,
  branches: string[],
  work: (head: PlannedSubtask) => Promise<Result>,
): Promise<Result> {
  const { repo, rule } = head.plan;
  if (!repo) return work(head);
  const until = rule?.repeat?.until;
  const runsCommands = typeof until === 'object' && commandsIn(until).length > 0;
  const tree = await prepareWorktree(head.workspace, runsCommands ? repo : { ...repo, setup: undefined }, {
    mayBeBehind: true,
  });
  if (typeof tree === 'string') throw new Fault('permanent', tree);
  for (const branch of branches) await mergeBranch(tree, branch, '--ff');
  const conflict = await unresolvedConflict(tree);
  if (conflict) {
    const files = clip(joinNames(conflict.files), 200);
    throw new Fault(
      'permanent',
      t`Its members' branches conflict in ${files}. Mend that in ${repo.worktree}, then retry.`,
    );
  }
  return tree.aside(() => work({ ...head, plan: { ...head.plan, cwd: join(repo.worktree, repo.folder) } }));
}
