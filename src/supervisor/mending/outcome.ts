import type { PlannedSubtask } from '../../board/subtask.js';
import type { TrackedSubtask } from '../../board/tracked-subtask.js';
import { type CommandFailure, failureIn } from '../../repo/commands.js';
import { filesWithMarkers } from '../../repo/mend.js';
import { joinNames } from '../../system/joining.js';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';

/** Why a mender is not done, before its checks run. Its setup runs again, since that may be what it has mended. */
export async function leftToMend(
  { plan }: PlannedSubtask,
  signal: AbortSignal,
): Promise<string | (CommandFailure & { argv: string[] }) | undefined> {
  const { repo, timeout_seconds } = plan;
  if (!repo?.mends) return undefined;
  const marked = await filesWithMarkers(repo);
  if (marked.length > 0) return t`Conflict markers are left in ${clip(joinNames(marked), 600)}.`;
  const { setup: argv, folder } = repo;
  const failure = argv && (await failureIn(repo, { argv, folder, timeoutMs: timeout_seconds * 1000 }, signal));
  return failure && { ...failure, argv };
}

/**
 * A mender that has given up leaves the project, and the merge goes to a person. One that waits for a budget, a server
 * or a person's answer stays.
 */
export async function withdrawIfGivenUp(tracked: TrackedSubtask<PlannedSubtask>): Promise<void> {
  const { state, cause, reason = '', left_out, open, wakeAt, redo } = tracked.progress;
  if (!tracked.subtask.plan.repo?.mends || open || redo || tracked.claim || left_out || wakeAt !== undefined) return;
  if (['waiting', 'running', 'done', 'need_user'].includes(state) || (cause && cause !== 'breaker')) return;
  tracked.record({ type: 'closed', left_out: 'withdrawn', reason });
  await tracked.show();
}
