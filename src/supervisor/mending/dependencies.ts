import type { PlannedSubtask } from '../../board/subtask.js';
import type { TrackedSubtask } from '../../board/tracked-subtask.js';
import { failureIn } from '../../repo/commands.js';
import { keyOf, type MergeStop } from '../../repo/integrate.js';
import { squashMend, takeMend } from '../../repo/mend.js';
import { dropConflict, mergeBranch, unresolvedConflict } from '../../repo/merge-branch.js';
import { mergeDependencies } from '../../repo/prepare.js';
import { Worktree } from '../../repo/worktree.js';
import { Fault, InputError } from '../../system/errors.js';
import { startingBranches } from '../inputs.js';
import type { ProjectWatch } from '../project-watch.js';
import { sendMender } from './send-mender.js';

/**
 * Merges the branches that a subtask starts from, or that a head gathers, before its turn. True if they conflict or
 * break its setup, and it now waits for a mender. Any other trouble is left for its turn to report.
 */
export async function waitsForMender(
  { subtask: { workspace, plan }, progress }: TrackedSubtask<PlannedSubtask>,
  watch: ProjectWatch,
  { onNotice, signal }: { onNotice?(text: string): void; signal: AbortSignal },
): Promise<boolean> {
  const { repo, rule } = plan;
  if (!repo || repo.mends) return false;
  const placementsOf = (ids: string[] = []) =>
    ids.flatMap((id) => {
      const other = watch.subtasks.get(id);
      return (other?.progress.state === 'done' && other.subtask.plan.repo) || [];
    });
  const into = { ...repo, after: startingBranches(watch)(repo.after) };
  // Some of them may be about to be withdrawn.
  const members = progress.regrows ? [] : placementsOf(plan.members);
  const mayBeBehind = progress.attempt > 1 || rule !== undefined;
  if (into.after.length + members.length < (mayBeBehind ? 1 : 2)) return false;
  try {
    const tree = await Worktree.open(workspace, into);
    await dropConflict(tree);
    for (const mender of placementsOf(plan.menders)) {
      await squashMend(workspace, mender);
      if (!tree.notes.start || rule) await takeMend(tree, mender);
    }
    await mergeDependencies(tree, mayBeBehind);
    for (const { branch } of members) await mergeBranch(tree, branch, '--ff');
    const conflict = await unresolvedConflict(tree);
    // The setup is a hop's work. It is tried here only after a hop has failed in it, to tell a passing fault.
    const isSuspect = !tree.notes.start && into.after.length > 1 && progress.failures === 1;
    const stop: MergeStop | false | undefined = conflict
      ? { why: 'conflict', ...conflict }
      : isSuspect && (await failedSetup(tree, plan.timeout_seconds * 1000, signal));
    return stop ? await sendMender(watch, { into, stop }, { onNotice }) : false;
  } catch (error) {
    if (error instanceof Fault || error instanceof InputError) return false;
    throw error;
  }
}

async function failedSetup(tree: Worktree, timeoutMs: number, signal: AbortSignal): Promise<MergeStop | undefined> {
  const { setup: argv, folder, after } = tree.placement;
  const failure = argv && (await tree.aside(() => failureIn(tree.placement, { argv, folder, timeoutMs }, signal)));
  return failure && { why: 'setup', branch: after.at(-1), command: keyOf({ argv, folder }), ...failure };
}
