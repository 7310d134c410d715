import { journalOf } from '../board/events.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { Journal } from '../journal/journal.js';
import { digestOf } from '../system/digest.js';
import type { CheckResult } from './verdict.js';

/** Skips a review that the same work already passed, before a kill or in an earlier run of the plan. */
export async function unlessPassedBefore(
  subtask: PlannedSubtask,
  question: unknown,
  review: () => Promise<CheckResult>,
): Promise<CheckResult> {
  const passed = { type: 'review_passed', digest: digestOf(JSON.stringify(question)) } as const;
  const hasPassed = [subtask.plan, ...(subtask.plan.reuse_from ?? [])].some(({ session_key }) => {
    for (const record of new Journal(subtask.workspace, session_key).readNew())
      if (record.type === passed.type && record.digest === passed.digest) return true;
    return false;
  });
  const check: CheckResult = hasPassed ? { outcome: 'accepted' } : await review();
  if (check.outcome === 'accepted') journalOf(subtask).append(passed, { sync: false });
  return check;
}
