import { Fault } from '../../system/errors.js';
import { joinSentences } from '../../system/joining.js';
import { currentLanguage, t } from '../../system/language.js';
import type { Ticket } from './admission.js';
import type { GateState } from './gate-file.js';
import { newPace, noteRefused } from './pace.js';
import { type Patience, troubleAfter } from './trouble.js';
import { timeOf } from './wait-notices.js';

// What the end of a call changes in a gate's state.

const FAILURES_KEPT = 64;
/** A limit for each minute may rightly refuse every call for that long. */
const LEAST_THROTTLE_MS = 65_000;
/** A person may have raised the limit meanwhile, so one call is tried this often whatever wait was named. */
const LONGEST_HOLD_MS = 5 * 60_000;

/** The server has taken no call for `model.outage_minutes`. */
export class Outage extends Fault {
  constructor(message: string) {
    super('permanent', message, { blame: 'server' });
  }
}

type GaveUp = NonNullable<GateState['gaveUp']>;

interface Failed {
  ticket: Ticket;
  fault: Fault;
  rules: Patience;
}

export function failuresOf({ failures }: GateState, digest: string): number {
  return failures.find(([known]) => known === digest)?.[1] ?? 0;
}

export function noteAnswer(
  state: GateState,
  { sentAt, at, digest }: { sentAt: number; at: number; digest?: string },
): void {
  const { trouble } = state;
  state.heard = { sentAt, at };
  state.answeredAt = Math.max(sentAt, state.answeredAt ?? 0);
  state.throttledSince = undefined;
  if (digest) state.failures = state.failures.filter(([known]) => known !== digest);
  if (digest) state.atFault = state.atFault.filter((known) => known !== digest);
  // A server that is shutting down still finishes the calls that it has.
  if (!trouble || sentAt < trouble.since) return;
  if (trouble.isOutage) state.outageEndedAt = at;
  state.trouble = undefined;
}

export function noteAtFault(state: GateState, digest: string): void {
  state.atFault = [...state.atFault.filter((known) => known !== digest).slice(1 - FAILURES_KEPT), digest];
}

export function noteThrottle(state: GateState, { ticket, fault, rules }: Failed, now: number): void {
  const patienceMs = Math.max(rules.outageMs, LEAST_THROTTLE_MS);
  const waitMs = fault.retryAfterMs && Math.min(fault.retryAfterMs, patienceMs, LONGEST_HOLD_MS);
  noteRefused(state.pace, { sentAt: ticket.sentAt, waitMs }, now);
  const since = state.throttledSince ?? now;
  state.throttledSince = since;
  if (now - since >= patienceMs) giveUp(state, { since, wasThrottled: true }, fault, now);
}

export function noteFailure(
  state: GateState,
  {
    ticket,
    fault,
    rules,
    digest,
    isNew,
    isWaitedFor,
  }: Failed & { digest?: string; isNew: boolean; isWaitedFor: boolean },
  now: number,
): void {
  // A failure in an outage says nothing of the request.
  if (digest && !state.trouble?.isOutage) {
    const others = state.failures.filter(([known]) => known !== digest).slice(1 - FAILURES_KEPT);
    state.failures = [...others, [digest, failuresOf(state, digest) + 1]];
  }
  // A call that was in flight when the wait was given up, or a control that was overtaken, starts no new one.
  if (!isWaitedFor || ticket.sentAt <= (state.gaveUp?.at ?? -1) || !(digest || state.trouble)) return;
  const failure = { probe: ticket.probe, isNew, waitMs: fault.retryAfterMs };
  const trouble = troubleAfter(state.trouble, failure, { patience: rules, now });
  state.trouble = trouble;
  if (ticket.isLast) giveUp(state, { since: trouble.since, wasThrottled: false }, fault, now);
}

/** Every call that waits now throws an `Outage`. The next run starts afresh. */
function giveUp(state: GateState, wait: Pick<GaveUp, 'since' | 'wasThrottled'>, last: Fault, now: number): void {
  Object.assign(state, { trouble: undefined, throttledSince: undefined, failures: [], pace: newPace() });
  state.gaveUp = { ...wait, at: now, message: last.message, language: currentLanguage() };
}

/** The last fault may be worded for a project in another language. This call's `own` then stands in for it. */
export function outageOf(gaveUp: GaveUp, address: string, own: Fault | undefined): Outage {
  const since = timeOf(gaveUp.since);
  const wait = gaveUp.wasThrottled
    ? t`${address} has refused every call since ${since}, which is longer than model.outage_minutes.`
    : t`${address} has not answered since ${since}, which is longer than model.outage_minutes.`;
  const last = gaveUp.language === currentLanguage() ? gaveUp : own;
  return new Outage(last ? joinSentences([wait, last.message]) : wait);
}
