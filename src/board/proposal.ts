import type { Verdict } from './events.js';
import type { Planned } from './subtask.js';
import type { TrackedSubtask } from './tracked-subtask.js';

/** A subagent proposed it, and no person has said yes. Whatever else reopens it, it only asks again. */
export function awaitsYes({ subtask, progress }: TrackedSubtask): boolean {
  return subtask.plan?.proposed !== undefined && !progress.isAllowed;
}

export function askAbout({ proposed }: Planned): Pick<Verdict, 'state' | 'cause' | 'reason'> {
  return { state: 'need_user', cause: 'proposal', reason: proposed?.question };
}
