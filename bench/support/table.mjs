import { availableParallelism, cpus, loadavg, totalmem, type } from 'node:os';

export const HEADER = '| Work | Figure | Baseline | Ratio | Target | Result |\n|---|---|---|---|---|---|';

/** A row with no `isMet` is there to explain the others. */
export function lineOf({ work, figure, baseline = '', ratio = '', target = '', isMet }) {
  const result = isMet === undefined ? '' : isMet ? 'met' : '**missed**';
  return `| ${[work, figure, baseline, ratio, target, result].join(' | ')} |`;
}

/** Our figure over a baseline, which `against` names. With `atMost`, that ratio has a target. */
export function compared(work, { ours, theirs, against, unit, atMost }) {
  const ratio = ours / theirs;
  return {
    work,
    figure: `${rounded(ours)} ${unit}`,
    baseline: `${rounded(theirs)} ${unit}, ${against}`,
    ratio: `${rounded(ratio)}×`,
    ...(atMost && { target: `at most ${atMost}×`, isMet: ratio <= atMost }),
  };
}

/** A figure that has a limit of its own. */
export function limited(work, { ours, unit, under }) {
  return { work, figure: `${rounded(ours)} ${unit}`, target: `under ${under} ${unit}`, isMet: ours < under };
}

/** Three significant digits, or all of those before the point. */
export function rounded(number) {
  return number.toLocaleString('en', number < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export function hardware() {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  return `Node ${process.versions.node} on ${type()}, ${machine}. Load at the start: ${loadavg()[0].toFixed(1)}.`;
}

/** Tokens against a baseline's. `atLeast` is the percentage that must be saved. */
export function saved(work, { ours, theirs, against, atLeast }) {
  const percent = 100 * (1 - ours / theirs);
  return {
    ...compared(work, { ours, theirs, against, unit: 'tokens' }),
    ratio: `${Math.abs(percent).toFixed(1)}% ${percent < 0 ? 'more' : 'fewer'}`,
    ...(atLeast && { target: `${atLeast}% fewer`, isMet: percent >= atLeast }),
  };
}
