/** A pause of more than half of all the work is drawn this wide, as a share of the work. */
const PAUSE_SHARE = 0.04;

export interface TimeScale {
  /** From 0 to 100. */
  placeOf(time: number): number;
  timeAt(place: number): number;
  /** The pauses that are drawn short. */
  pauses: { from: number; to: number }[];
}

/** Maps time to horizontal position. Long pauses are shortened, so that the work around them stays visible. */
export function timeScale(spans: { from: number; to: number }[]): TimeScale {
  const busy: { from: number; to: number }[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = busy.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else busy.push({ from, to });
  }
  const work = busy.reduce((sum, { from, to }) => sum + to - from, 1);
  const gaps = busy.slice(1).map(({ from }, index) => ({ from: busy[index]?.to ?? from, to: from }));
  const pauses = gaps.filter(({ from, to }) => to - from > work / 2);

  const times = [busy[0]?.from ?? 0, ...pauses.flatMap(({ from, to }) => [from, to]), (busy.at(-1)?.to ?? 0) + 1];
  let drawn = 0;
  const offsets = times.map((time, index) => {
    if (index > 0) drawn += index % 2 === 0 ? work * PAUSE_SHARE : time - (times[index - 1] as number);
    return drawn;
  });
  const places = offsets.map((offset) => (100 * offset) / drawn);
  return { pauses, placeOf: (time) => between(times, places, time), timeAt: (place) => between(places, times, place) };
}

function between(known: number[], wanted: number[], value: number): number {
  const index = Math.min(
    known.length - 2,
    Math.max(
      0,
      known.findLastIndex((one) => one <= value),
    ),
  );
  const [low, high] = known.slice(index) as [number, number];
  const [from, to] = wanted.slice(index) as [number, number];
  return from + ((value - low) / (high - low || 1)) * (to - from);
}
