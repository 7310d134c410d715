import type { PlannedSubtask } from '../board/subtask.js';
import type { Placement } from '../repo/placement.js';
import { prepareWorktree } from '../repo/prepare.js';
import { Fault, InputError } from '../system/errors.js';
import { clip, oneLine } from '../system/text.js';
import type { CheckResult } from './verdict.js';

const SUBJECT_LENGTH = 72;

/** Checks a `done` in its worktree, and commits the work if it holds. The commit comes before the verdict, so dependants find it. */
export async function commitIfAccepted(
  { workspace, plan }: PlannedSubtask,
  placement: Placement,
  check: (diff: () => Promise<string>) => Promise<CheckResult>,
): Promise<CheckResult> {
  const undecided = (message: string): CheckResult => ({
    outcome: 'undecided',
    failure: { kind: 'permanent', message },
  });
  try {
    const tree = await prepareWorktree(workspace, placement);
    if (typeof tree === 'string') return undecided(tree);
    const diff = (): Promise<string> =>
      tree.git.run(['diff-index', '--cached', '--patch', '-M', tree.notes.start ?? 'HEAD']);
    const result = await tree.aside(() => check(diff));
    if (result.outcome !== 'accepted') return result;
    const whole = oneLine(`${plan.name}: ${plan.goal}`);
    await tree.commit(whole.length > SUBJECT_LENGTH ? `${clip(whole, SUBJECT_LENGTH)}\n\n${plan.goal}` : whole);
    return result;
  } catch (error) {
    if (!(error instanceof Fault || error instanceof InputError)) throw error;
    return undecided(`Its work could not be committed. ${error.message}`);
  }
}
