export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** In milliseconds. */
export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median of what each side gives. The sides take turns, so that a busy spell falls on all of them. */
export async function interleaved(rounds, sides) {
  const samples = Object.entries(sides).map(([name, side]) => ({ name, side, figures: [] }));
  for (let round = 0; round < rounds; round++) for (const { side, figures } of samples) figures.push(await side());
  return Object.fromEntries(samples.map(({ name, figures }) => [name, median(figures)]));
}
