import type { Claim, Verdict } from '../board/events.js';

/**
 * `autopilot` never ends a line, and never waits for the user. The guard asks three things: is the line still on the
 * board, is there work left, and is the next hop due or the line closed with a reason? Each way out answers the third:
 * `waiting` is what `decide` starts, and `decide` cannot finish while one is ready.
 */
export function guardAutopilot(claim: Claim, isOnBoard: boolean): Pick<Verdict, 'state' | 'reason' | 'feedback'> {
  if (!isOnBoard) return OFF_THE_BOARD;
  if (claim.next || claim.completed < claim.total || claim.total === 0) return { state: 'waiting' };
  // Only the subagent can claim `done`, so it is asked.
  const feedback = 'The last hop returned autopilot with no work left. Return done if that is so, or say what is next.';
  return { state: 'waiting', feedback };
}

export const OFF_THE_BOARD = {
  state: 'closed',
  reason: 'Its task file is no longer on the board. A retry writes it again.',
} as const;
