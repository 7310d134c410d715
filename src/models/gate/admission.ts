import { type Amounts, allowedAt, type Stated, spend } from './allowance.js';
import type { GateState } from './gate-file.js';
import { noteSent } from './pace.js';
import { isOverdue, noteProbe, type Patience, type Probe } from './trouble.js';

// When a call may go. Pure: times are given, in milliseconds.

export interface Applicant {
  size: Amounts;
  /** It waits while the server is in trouble. */
  isHeld: boolean;
  /** It may be at fault itself, so it would be a poor probe. */
  isSuspect: boolean;
  notBefore: number;
}

export interface Ticket {
  sentAt: number;
  probe?: Probe;
  size: Amounts;
  /** All that had been sent, with this call. */
  totals: Amounts;
}

const CONTROL_SIZE = { requests: 1, tokens: 30 };

export function dueAt({ trouble, pace, allowance }: GateState, { size, isHeld, notBefore }: Applicant): number {
  return Math.max(pace.nextAt, allowedAt(allowance, size), isHeld && trouble ? trouble.probeAt : notBefore);
}

export function admit(state: GateState, applicant: Applicant, rules: Stated & Patience, now: number): Ticket {
  const trouble = applicant.isHeld ? state.trouble : undefined;
  // The last probe decides whether the project stops, so it must be one that cannot fail by itself.
  const probe = trouble && (applicant.isSuspect || isOverdue(trouble, rules, now) ? 'control' : 'request');
  if (trouble) noteProbe(trouble, rules, now);
  const size = probe === 'control' ? CONTROL_SIZE : applicant.size;
  noteSent(state.pace, now);
  return { sentAt: now, probe, size, totals: spend(state.allowance, size, rules, now) };
}
