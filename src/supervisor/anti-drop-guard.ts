import type { Claim, Verdict } from '../board/events.js';
import { t } from '../system/language.js';

/**
 * Keeps a subtask that returned `autopilot` from being dropped. It becomes `waiting`, which `decide` always starts, or
 * it is closed with a reason if its task file is gone.
 */
export function guardAutopilot(claim: Claim, isOnBoard: boolean): Pick<Verdict, 'state' | 'reason' | 'feedback'> {
  if (!isOnBoard) return offTheBoard();
  if (claim.next || claim.completed < claim.total || claim.total === 0) return { state: 'waiting' };
  // Only the subagent can claim `done`, so it is asked.
  const feedback = t`The last hop returned autopilot with no work left. Return done if that is so, or say what is next.`;
  return { state: 'waiting', feedback };
}

export const offTheBoard = () =>
  ({
    state: 'closed',
    reason: t`Its task file is no longer on the board. A retry writes it again.`,
  }) as const;
