import { type Amounts, allowedAt, type Stated, spend } from './allowance.js';
import type { GateState } from './gate-file.js';
import { noteSent } from './pace.js';
import type { Standing } from './suspicion.js';
import { isOverdue, noteProbe, type Patience, type Probe } from './trouble.js';

// When a call may go. Pure: times are given, in milliseconds.

export interface Applicant extends Standing {
  size: Amounts;
}

export interface Ticket {
  sentAt: number;
  probe?: Probe;
  /** If it fails, the wait for the server is given up. */
  isLast?: boolean;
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
  const isLast = trouble && isOverdue(trouble, rules, now);
  // The last probe decides whether the project stops, so it must be one that cannot fail by itself.
  const probe = applicant.needsControl || (isLast && applicant.mayBeOwn) ? 'control' : trouble && 'request';
  if (trouble) noteProbe(trouble, rules, now);
  const size = probe === 'control' ? CONTROL_SIZE : applicant.size;
  noteSent(state.pace, now);
  return { sentAt: now, probe, isLast, size, totals: spend(state.allowance, size, rules, now) };
}
