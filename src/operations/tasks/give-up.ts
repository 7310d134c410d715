import { existsSync, readFileSync, rmSync } from 'node:fs';
import { findProject } from '../../board/lookup.js';
import { subtasksOf } from '../../board/project.js';
import { awaitsYes } from '../../board/proposal.js';
import { earlierDataFile } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { Worktree } from '../../repo/worktree.js';
import { stopHop } from '../../supervisor/hops.js';
import { outdateDependants } from '../../supervisor/outdate.js';
import { replaceFile } from '../../system/durable.js';
import { t, withLanguage } from '../../system/language.js';
import { membersOf, openMembersOf } from './families.js';

const REASONS = {
  closed: () => t`Closed by the user.`,
  skipped: () => t`Skipped by the user.`,
  declined: () => t`Declined by the user.`,
};

/**
 * Ends a subtask and its unfinished members, and stops their hops. Of a subtask with a redo pending it ends only the
 * redo. True if that is all that it has ended.
 */
export async function giveUp(tracked: TrackedSubtask, how: 'closed' | 'skipped'): Promise<boolean> {
  const isRedo = ({ progress }: TrackedSubtask): boolean => progress.redo !== undefined;
  const open = openMembersOf(tracked);
  const isOnlyRedo = isRedo(tracked) || (open.length > 0 && open.every(isRedo));
  // The head goes first, so that it makes no more members.
  const hasHead = tracked.subtask.plan?.rule !== undefined;
  if (!(hasHead && isOnlyRedo)) await end([tracked], how);
  const isOpen = (member: TrackedSubtask): boolean => member.progress.state !== 'done' && !member.progress.left_out;
  await end(membersOf(tracked).filter(isOpen), how);
  if (tracked.progress.left_out && tracked.progress.builtOn) await passOnChange(tracked);
  return isOnlyRedo;
}

/** It was being made again, so its dependants may hold a result that it no longer has. */
async function passOnChange({ subtask: { workspace, project, id } }: TrackedSubtask): Promise<void> {
  if (!project) return;
  const all = subtasksOf(workspace, findProject(workspace, project));
  const subtasks = new Map(all.map((one) => [one.id, new TrackedSubtask(one)]));
  const skipped = subtasks.get(id);
  if (skipped) await outdateDependants(skipped, { subtasks });
}

/** All are closed before any hop is stopped, or the next would start in its place. */
async function end(subtasks: TrackedSubtask[], how: 'closed' | 'skipped'): Promise<void> {
  for (const tracked of subtasks.toReversed()) {
    const kind = tracked.progress.redo ? 'closed' : awaitsYes(tracked) ? 'declined' : how;
    const reason = withLanguage(tracked.subtask.language, REASONS[kind]);
    tracked.record({ type: 'closed', reason, left_out: kind === 'closed' ? undefined : kind });
  }
  for (const tracked of subtasks.filter(({ progress }) => progress.state === 'closed')) {
    await stopHop(tracked, 'person');
    await tracked.show();
    await dropRedo(tracked);
  }
}

async function dropRedo(tracked: TrackedSubtask): Promise<void> {
  const { subtask, progress } = tracked;
  const copy = progress.redo && earlierDataFile(subtask, progress.redo.attempt);
  if (!copy || !existsSync(copy)) return;
  const repo = subtask.plan?.repo;
  // What the redo has changed there is moved aside, or a later attempt would commit it.
  if (repo && existsSync(repo.worktree)) {
    const tree = await Worktree.open(subtask.workspace, repo);
    // So is what its subagent committed, or the next merge would take it.
    const accepted = progress.builtOn?.commit;
    if (accepted && tree.notes.start && (await tree.git.contains(accepted, tree.notes.start)))
      await tree.git.run(['reset', '--quiet', '--soft', accepted]);
    await tree.reset();
  }
  replaceFile(subtask.files.data, readFileSync(copy));
  tracked.record({ type: 'redo_dropped' });
  await tracked.show();
  rmSync(copy, { force: true });
}
