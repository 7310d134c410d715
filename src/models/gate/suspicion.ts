import { codeOf, type Fault } from '../../system/errors.js';
import type { GateState } from './gate-file.js';
import { type Patience, pauseAfter } from './trouble.js';

// What one request's failures say of it. Pure: times are given, in milliseconds.

/** How often a request may fail while the server answers others. It depends on whether the server took the blame. */
const TRIES = { unexplained: 2, ofServer: 10, throttled: 8 };
/** After this many failures, a request that may be at fault itself is a poor probe. */
const SUSPECT_AFTER = { unexplained: 2, ofServer: 3, throttled: 4 };
/** Once a request has been refused this often while others were answered, its refusals set nobody else's pace. */
const REFUSED_ALONE = 3;
/** In an outage, one probe in this many is a control. */
const CONTROL_EVERY = 4;
const LONGEST_OWN_WAIT_MS = 30_000;
/** No request has got as far as the server. */
const UNREACHED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];

export interface Setback {
  fault: Fault;
  at: number;
  /** For throttles, those in a row with no answer to any call between them. */
  count: number;
  /** How often another call has been answered between two of its failures. */
  overtaken: number;
}

export interface Standing {
  /** It waits while the server is in trouble. */
  isHeld: boolean;
  /** Its failures may be its own, so they cannot show that the server is down. */
  mayBeOwn: boolean;
  /** A control should go in its place. */
  needsControl: boolean;
  notBefore: number;
}

export function wasOvertaken({ answeredAt = 0 }: GateState, { at }: Setback): boolean {
  return answeredAt >= at;
}

/** `own` once the server has shown that it answers others. */
export function afterFailure(state: GateState, failed: Setback, patience: Patience): Standing | 'own' {
  const { trouble, outageEndedAt = 0 } = state;
  const { fault, at, count, overtaken } = failed;
  const wasOutage = outageEndedAt >= at;
  const blame = wasOutage || fault.blame === 'server' ? 'ofServer' : 'unexplained';
  const isHeld = trouble !== undefined && (trouble.since <= at || trouble.failedProbes > 0);
  if (!isHeld && count >= TRIES[blame]) return 'own';
  const mayBeOwn = fault.blame !== 'server' || overtaken > 0 || (isBrokenOff(fault) && (trouble?.requests ?? 0) < 3);
  const isDue = !trouble?.hasFailedControl || trouble.probes % CONTROL_EVERY === 0;
  const pauseMs = wasOutage ? 0 : Math.min(fault.retryAfterMs ?? pauseAfter(count, patience), LONGEST_OWN_WAIT_MS);
  return {
    isHeld,
    mayBeOwn,
    needsControl: isHeld && mayBeOwn && isDue && count >= SUSPECT_AFTER[blame],
    notBefore: at + pauseMs,
  };
}

export function afterThrottle(state: GateState, throttled: Setback, patience: Patience): Partial<Standing> | 'own' {
  const { fault, at, count, overtaken } = throttled;
  if (overtaken >= TRIES.throttled) return 'own';
  const pauseMs = Math.min(fault.retryAfterMs ?? pauseAfter(overtaken, patience), LONGEST_OWN_WAIT_MS);
  return {
    // A server that has answered nothing is busy for all, as far as anyone can tell.
    needsControl:
      state.answeredAt !== undefined &&
      !wasOvertaken(state, throttled) &&
      count >= (isRefusedAlone(throttled) ? 1 : SUSPECT_AFTER.throttled),
    notBefore: isRefusedAlone(throttled) ? at + pauseMs : 0,
  };
}

export const isRefusedAlone = ({ overtaken }: Setback): boolean => overtaken >= REFUSED_ALONE;

/** A request can make a server drop its connection. */
function isBrokenOff({ cause }: Fault): boolean {
  for (let error = cause; error instanceof Error; error = error.cause)
    if (UNREACHED.includes(codeOf(error) ?? '')) return false;
  return cause !== undefined;
}
