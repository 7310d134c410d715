import * as z from 'zod';

// Whether a failure is the server's or one request's. Pure: times are given, in milliseconds.

const PAUSE = { leastMs: 100, growth: 1.5, mostMs: 30_000 };
/** So many failed probes show an outage, whichever requests they were. */
const PROBES_OF_AN_OUTAGE = 3;

/** A call has failed, and none that was sent since has been answered. */
export const troubleSchema = z.object({
  since: z.number(),
  /** How many different requests have failed. */
  requests: z.number(),
  probes: z.number(),
  failedProbes: z.number(),
  probeAt: z.number(),
  hasFailedControl: z.boolean().optional(),
  isOutage: z.boolean(),
});
export type Trouble = z.infer<typeof troubleSchema>;

export interface Patience {
  firstPauseMs: number;
  outageMs: number;
}

/** A request that waits anyway, or a `control`: one so plain that it cannot be at fault itself. */
export type Probe = 'request' | 'control';

export function pauseAfter(failures: number, { firstPauseMs }: Patience): number {
  return Math.min(PAUSE.mostMs, Math.max(PAUSE.leastMs, firstPauseMs) * PAUSE.growth ** (failures - 1));
}

export function troubleAfter(
  before: Trouble | undefined,
  { probe, isNew, waitMs = 0 }: { probe?: Probe; isNew: boolean; waitMs?: number },
  { patience, now }: { patience: Patience; now: number },
): Trouble {
  const fresh = {
    since: now,
    requests: 0,
    probes: 0,
    failedProbes: 0,
    probeAt: now + pauseAfter(1, patience),
    isOutage: false,
  };
  const trouble: Trouble = { ...(before ?? fresh) };
  trouble.probeAt = Math.max(trouble.probeAt, now + Math.min(waitMs, patience.outageMs));
  trouble.requests += Number(isNew);
  if (!before || !probe) return trouble;
  trouble.failedProbes++;
  trouble.hasFailedControl ||= probe === 'control';
  trouble.isOutage ||= probe === 'control' || trouble.failedProbes >= PROBES_OF_AN_OUTAGE;
  return trouble;
}

/** One probe falls on the end of the wait. */
export function noteProbe(trouble: Trouble, patience: Patience, now: number): void {
  const end = trouble.since + patience.outageMs;
  trouble.probeAt = Math.min(now + pauseAfter(++trouble.probes + 1, patience), end > now ? end : Infinity);
}

export function isOverdue({ since }: Trouble, { outageMs }: Patience, now: number): boolean {
  return now >= since + outageMs;
}
