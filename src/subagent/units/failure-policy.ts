import type { Failure } from '../../board/events.js';
import type { Blame } from '../../system/errors.js';

export type UnitFailure = Failure & { blame?: Blame };

/**
 * - `gap`: it is given up and named, and the other units go on.
 * - `again`: it goes back into the queue.
 * - `later`: the other units go on, and the next hop tries it again.
 * - `stop`: the hop ends with this failure, which the breaker counts.
 */
export type Fate = 'gap' | 'again' | 'later' | 'stop';

export interface Circumstances {
  /** How often it has failed, with this time. A server that was busy or down does not count. */
  tries: number;
  /** It was a gap before a person retried. */
  wasGap: boolean;
  /** No other unit could run beside it. */
  wasAlone: boolean;
  /** As many different units as trip the breaker have failed alone, with no success between them. */
  isStreak: boolean;
  isOrdered: boolean;
  /** Another unit has finished, so the skill and the server can work. */
  hasAnyFinished: boolean;
}

/** Where units keep their order, the others pass a unit only after it has failed this often. */
export const TRIES_IN_ORDER = 3;
const TRIES_IN_PARALLEL = 2;

/** Trying the same text again would give the same failure. */
export function isOfInput({ blame, kind }: UnitFailure): boolean {
  return blame === 'input' || kind === 'too_long';
}

/** Pure: what becomes of a unit that has failed. */
export function fateOf(failure: UnitFailure, circumstances: Circumstances): Fate {
  const { tries, wasGap, wasAlone, isStreak, isOrdered, hasAnyFinished } = circumstances;
  if (isOfInput(failure)) return 'gap';
  if (failure.kind === 'permanent') return 'stop';
  const isOfServer = failure.blame === 'server';
  const mayBeOwn = !isOfServer && hasAnyFinished;
  if (mayBeOwn && (wasGap || tries > (isOrdered ? TRIES_IN_ORDER : TRIES_IN_PARALLEL))) return 'gap';
  const othersMayGoOn = mayBeOwn && !isOrdered && !isStreak;
  if ((wasAlone && !othersMayGoOn) || failure.retry_after_ms !== undefined) return 'stop';
  return isOfServer || tries < TRIES_IN_PARALLEL ? 'again' : 'later';
}

/**
 * Counts gaps that follow each other in the plan. The order in which they fail says nothing, because a refusal comes
 * sooner than a reply. A gap is given by the names of the boundaries before and after it.
 */
export class GapsInARow {
  private readonly rowStartingAt = new Map<string, Row>();
  private readonly rowEndingAt = new Map<string, Row>();

  /** Gives the count of the row that this gap is now in. */
  add(gap: Row): number {
    const [before, after] = [this.rowEndingAt.get(gap.start), this.rowStartingAt.get(gap.end)];
    const count = (before?.count ?? 0) + gap.count + (after?.count ?? 0);
    const row = { start: before?.start ?? gap.start, end: after?.end ?? gap.end, count };
    this.rowStartingAt.set(row.start, row);
    this.rowEndingAt.set(row.end, row);
    return count;
  }
}

type Row = { start: string; end: string; count: number };
