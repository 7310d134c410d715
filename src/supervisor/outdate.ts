import { rmSync } from 'node:fs';
import { readData } from '../board/data-file.js';
import { effectsOf } from '../board/edited-sources.js';
import { awaitedBy, withMembers } from '../board/links.js';
import type { Outdated } from '../board/progress.js';
import { earlierDataFile, filesOf, type PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import type { BuiltOn } from '../journal/subtask-records.js';
import { git } from '../repo/checkout.js';
import { digestOfData } from '../subagent/units/recipe.js';
import { digestOf } from '../system/digest.js';
import { type Board, startingBranches } from './inputs.js';

// A change travels one link at a time: a subtask that is made again notes what its dependants had, and compares its new
// result with that just before it is done. Each step may be repeated after a kill.

type Tracked = TrackedSubtask<PlannedSubtask>;

/** For a head, that of its members. For a verifier, the claims with their verdicts. */
export function resultOf({ workspace, id, plan }: PlannedSubtask, { subtasks }: Board): BuiltOn {
  const holders = withMembers([id], (one) => subtasks.get(one)?.subtask.plan);
  const ids = new Set(holders.flatMap(({ id: own, verified_by = [] }) => [own, ...verified_by]));
  const digests = [...ids].map((one) => digestOfData(readData(filesOf(workspace, one).data)));
  const commit = plan.repo && git(plan.repo.root, 'rev-parse', '--quiet', '--verify', plan.repo.branch).output;
  return { data: digestOf(digests.join()), commit };
}

/** Before a subtask's `done` is recorded: if its result is not what its dependants had, they run again. */
export async function outdateDependants({ subtask, progress }: Tracked, board: Board): Promise<void> {
  const { builtOn } = progress;
  if (!builtOn) return;
  const now = resultOf(subtask, board);
  const hasMoved = now.commit !== builtOn.commit;
  if (now.data === builtOn.data && !hasMoved) return;
  const head = board.subtasks.get(subtask.plan.family?.head ?? '');
  // A head that was skipped passes nothing on, though its dependants still get its members' data.
  const changed = head?.progress.left_out === 'skipped' ? [subtask.id, head.subtask.id] : [subtask.id];
  const branchesFor = hasMoved ? startingBranches(board) : undefined;
  for (const other of board.subtasks.values()) {
    const { plan } = other.subtask;
    // A branch is also handed on through subtasks that have none.
    const hasBranch = plan.repo && branchesFor?.(plan.repo.after).includes(subtask.plan.repo?.branch ?? '');
    if (hasBranch || awaitedBy(plan).some((id) => changed.includes(id)))
      await outdateUser(other, board, { is_requested: builtOn.is_requested, isOwnHead: other === head });
  }
}

/** For the subtasks that name one of these members. A member that was matched with one is its own head's affair. */
export async function outdateForWithdrawal(ids: Set<string>, board: Board, is_requested?: boolean): Promise<void> {
  for (const other of board.subtasks.values()) {
    const { family, depends_on } = other.subtask.plan;
    const named = board.subtasks.get(family?.head ?? '')?.subtask.plan.rule?.template.depends_on ?? depends_on;
    if (named.some((id) => ids.has(id))) await outdateUser(other, board, { is_requested });
  }
}

async function outdateUser(
  user: Tracked,
  board: Board,
  { is_requested, isOwnHead }: { is_requested?: boolean; isOwnHead?: boolean },
): Promise<void> {
  user.refresh();
  if (!hasUsedInput(user)) return;
  const { subtask } = user;
  // What a head had of its member is gone by now, unless it was noted when the member was reopened.
  const built_on = { ...(isOwnHead ? { data: '' } : resultOf(subtask, board)), is_requested };
  await reopenHead(user, board, is_requested);
  if (subtask.plan.rule) return outdate(user, board, { built_on, regrows: !isOwnHead || undefined });
  const hasEffects = is_requested ? subtask.plan.delivery : effectsOf(subtask.workspace)(subtask);
  await outdate(user, board, { built_on, asks: hasEffects || undefined });
}

/** Before a member's data changes, so that its family's dependants wait for it. */
export async function reopenHead({ subtask }: Tracked, board: Board, is_requested?: boolean): Promise<void> {
  const head = board.subtasks.get(subtask.plan.family?.head ?? '');
  if (head?.progress.state === 'done')
    await outdate(head, board, { built_on: { ...resultOf(head.subtask, board), is_requested } });
}

/** The copies that its redos have left, once none is open. */
export function removeEarlierData({ subtask, progress }: Tracked): void {
  if (!progress.requests || progress.redo) return;
  for (let attempt = 1; attempt < progress.attempt; attempt++)
    rmSync(earlierDataFile(subtask, attempt), { force: true });
}

function hasUsedInput({ subtask, progress, flaw }: Tracked): boolean {
  if (flaw || (progress.state === 'closed' && !progress.redo)) return false;
  if (subtask.plan.rule) return progress.revision > 0;
  const isOutdated = progress.outdatedInHop || (progress.startsOver && progress.isForNewInput);
  return (progress.hop > 0 || progress.state === 'done' || progress.redo !== undefined) && !isOutdated;
}

async function outdate(tracked: Tracked, board: Board, why: Omit<Outdated, 'type'>): Promise<void> {
  tracked.record({ type: 'outdated', ...why });
  await tracked.show();
  board.announce?.(tracked);
}
