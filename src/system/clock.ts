/** Milliseconds on a clock that all the machine's processes share, that nobody sets, and that stands still in sleep. */
export function steadyClock(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}
