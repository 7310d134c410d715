import { describeDenials } from '../board/denials.js';
import type { Claim, Failure, Verdict } from '../board/events.js';
import type { Progress } from '../board/progress.js';
import type { Planned } from '../board/subtask.js';
import { joinSentences } from '../system/joining.js';
import { t } from '../system/language.js';
import { guardAutopilot } from './anti-drop-guard.js';
import { type Breaker, countFailure, countsAfter } from './breaker.js';

/** The result of checking a `done` claim. */
export type CheckResult =
  | { outcome: 'accepted' }
  | { outcome: 'refused'; reason: string /** For the next attempt. */; output?: string }
  | { outcome: 'flagged'; reason: string }
  | { outcome: 'undecided'; failure: Failure };

/** What is known about a hop that has ended, or about a Return that was written outside any hop. */
export interface EndedHop {
  plan: Pick<Planned, 'delivery' | 'timeout_seconds'> & Partial<Pick<Planned, 'agent' | 'grants'>>;
  progress: Progress;
  claim?: Claim;
  /** Present when the claim is `done`. */
  check?: CheckResult;
  hasProgressed: boolean;
  /** This supervisor saw the hop alive, so it did not die together with an earlier supervisor. */
  wasSeenAlive: boolean;
  isOnBoard: boolean;
}

/** Pure: the subtask's next state after a hop has ended. */
export function verdictOf(ending: EndedHop, breaker: Breaker): Verdict {
  const { open, proposal } = ending.progress;
  if (open && proposal) {
    const reason = t`It asks for subagents of its own, as the project ${proposal.project}. Answer yes to allow them.\n${proposal.outline}`;
    return { ...countsAfter(ending.progress, ending.hasProgressed), state: 'need_user', cause: 'nesting', reason };
  }
  return {
    ...(ending.claim ? onTag(ending, ending.claim, breaker) : onMissingTag(ending, breaker)),
    claim: ending.claim,
  };
}

function onTag(ending: EndedHop, claim: Claim, breaker: Breaker): Verdict {
  const counts = countsAfter(ending.progress, ending.hasProgressed);
  if (claim.tag === 'done') return onDone(ending, breaker);
  if (claim.tag !== 'autopilot') {
    const reason = claim.next || t`The subagent returned ${claim.tag} and gave no reason.`;
    return { ...counts, state: claim.tag, reason, cause: claim.cause, wake_at: claim.wake_at };
  }
  if (ending.progress.open && !ending.hasProgressed && ending.isOnBoard) {
    return onFailure(ending, { kind: 'other', message: t`It returned autopilot without any progress.` }, breaker);
  }
  return { ...counts, ...guardAutopilot(claim, ending.isOnBoard) };
}

function onDone({ plan, progress, check, hasProgressed }: EndedHop, breaker: Breaker): Verdict {
  if (!check || check.outcome === 'accepted') return { state: 'done', failures: 0, refusals: 0 };
  if (check.outcome === 'undecided') {
    const { message, cause } = check.failure;
    const state = cause === 'outage' || cause === 'budget' ? 'partial' : 'blocked';
    return { ...countsAfter(progress, hasProgressed), state, reason: message, cause, keeps_claim: true };
  }
  if (check.outcome === 'flagged')
    return {
      ...countsAfter(progress, hasProgressed),
      state: 'need_user',
      cause: 'flags',
      reason: check.reason,
      keeps_claim: true,
    };
  const { denials } = progress;
  const message = joinSentences([
    t`Done was refused: ${check.reason}`,
    ...(denials ? [describeDenials(plan, denials)] : []),
  ]);
  // A program that was granted nothing would be denied the same again.
  const failure: Failure = { kind: denials && !plan.grants?.includes('edit') ? 'permanent' : 'other', message };
  const verdict = countFailure({ failures: progress.failures, refusals: progress.refusals + 1 }, failure, breaker);
  const output = check.output ? t`\n\nMore of its output:\n<output>\n${check.output}\n</output>` : '';
  const refused = { ...verdict, feedback: failure.message + output, new_attempt: true };
  return plan.delivery ? askAboutDelivery(refused) : refused;
}

function onMissingTag(ending: EndedHop, breaker: Breaker): Verdict {
  const { plan, progress, hasProgressed, wasSeenAlive } = ending;
  const { stoppedFor, ending: reported } = progress.open ?? {};
  if (reported?.failure) return onFailure(ending, reported.failure, breaker);
  if (stoppedFor === 'timeout') {
    return onFailure(ending, { kind: 'other', message: t`It timed out after ${plan.timeout_seconds} s.` }, breaker);
  }
  if (!reported && ((stoppedFor && stoppedFor !== 'lingering') || !wasSeenAlive)) {
    const stopped = stoppedFor === 'no_worker' ? t`Its hop was taken out of the queue.` : t`It was stopped.`;
    const reason = stoppedFor ? stopped : t`Its hop was lost together with its supervisor.`;
    const interrupted = {
      ...countsAfter(progress, hasProgressed),
      state: 'waiting',
      reason,
      is_interrupted: true,
    } as const;
    return mayHaveDelivered(ending) ? askAboutDelivery(interrupted) : interrupted;
  }
  const message = reported ? t`It ended without a return tag.` : t`Its process died without a return tag.`;
  return onFailure(ending, { kind: 'other', message }, breaker);
}

function onFailure(ending: EndedHop, failure: Failure, breaker: Breaker): Verdict {
  const verdict = countFailure(countsAfter(ending.progress, ending.hasProgressed), failure, breaker);
  // A subtask blocked by a full disk is retried automatically, which must not happen to a delivery.
  const waitsForRetry = failure.kind === 'permanent' && failure.cause !== 'disk';
  return mayHaveDelivered(ending) && !waitsForRetry ? askAboutDelivery(verdict) : verdict;
}

/** A hop that is still queued has done nothing: a worker starts only after `hop_taken` is recorded. */
function mayHaveDelivered({ plan, progress }: EndedHop): boolean {
  return plan.delivery && !progress.open?.isQueued;
}

/** The message may have gone out, and sending it twice cannot be undone. */
function askAboutDelivery(verdict: Verdict): Verdict {
  const reason = joinSentences([verdict.reason ?? '', t`It may have been delivered, so it is not sent again unasked.`]);
  return { ...verdict, state: 'need_user', reason, cause: 'proof', wake_at: undefined };
}
