import { bootId } from './processes.js';

/** Smaller differences between the wall clock and the monotonic clock are ignored. */
export const NOTABLE_SHIFT_MS = 1000;

/** Monotonic milliseconds, shared by all processes. The clock does not advance while the machine sleeps. */
export function steadyClock(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

/** Both clocks at one instant. It is stored beside a time to wait for, so that a later process can tell what is left. */
export interface Clocks {
  wall: number;
  steady: number;
  boot: string;
}

export function readClocks(): Clocks {
  return { wall: Date.now(), steady: steadyClock(), boot: bootId() };
}

/** How far the wall clock has been set forward in between. Undefined across a reboot, which restarts the other clock. */
export function shiftSince(then: Clocks | undefined, now = readClocks()): number | undefined {
  if (then?.boot !== now.boot || then.steady > now.steady) return undefined;
  const shift = now.wall - then.wall - (now.steady - then.steady);
  return Math.abs(shift) < NOTABLE_SHIFT_MS ? 0 : shift;
}

/** What is left of a wait that began at `from`. It is never more than was meant, whatever the wall clock has done. */
export function timeLeft(wait: { from: number; until: number; clocks?: Clocks }, now: Clocks): number {
  return Math.min(wait.until + (shiftSince(wait.clocks, now) ?? 0) - now.wall, wait.until - wait.from);
}
