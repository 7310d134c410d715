/** Monotonic milliseconds, shared by all processes. The clock does not advance while the machine sleeps. */
export function steadyClock(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}
