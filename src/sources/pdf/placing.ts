import { finderOf, groupsOf, overlapOf, shareOf } from './geometry.js';
import { isOnLine, type Run } from './runs.js';

const LABEL_END = /(?:[:：?？]|_{3}|\.{5}|…{2})\s*$/;
/** A page with more is a map or a drawing. */
const MAX_FORM_RUNS = 3000;

interface Anchor {
  run: Run;
  side: 'before' | 'after' | 'below';
}

/** Puts each loose run, and each value that a flattened form draws after all its labels, beside its label. */
export function placeValues(drawn: Run[]): Run[] {
  const runs = withLateValuesLoose(drawn);
  const fixed = runs.filter(({ isLoose }) => !isLoose);
  if (fixed.length === runs.length) return runs;
  const runsIn = finderOf(fixed, ({ y }) => y);
  const order = new Map(fixed.map((run, index) => [run, index]));
  const ticksIn = finderOf(
    runs.filter(({ isTick }) => isTick),
    ({ y }) => y,
  );
  const placed: { run: Run; at: number }[] = fixed.map((run, at) => ({ run: { ...run }, at }));
  const loose = runs.filter(({ isLoose }) => isLoose).sort((a, b) => (isOnLine(a, b) ? a.left - b.left : a.y - b.y));
  for (const value of loose) {
    const anchor = anchorOf(value, runsIn, ticksIn);
    const run = { ...value, isLoose: false };
    let at = anchor ? (order.get(anchor.run) as number) : -1;
    if (anchor?.side === 'before') {
      const label = placed[at]?.run as Run;
      placed.push({ run: { ...run, y: label.y, before: label.before || ' ' }, at: at - 0.1 });
      label.before = ' ';
      continue;
    }
    if (anchor?.side === 'after') Object.assign(run, { y: anchor.run.y, before: ' ' });
    else {
      const above = anchor?.run ?? lastAbove(value, runsIn);
      at = above ? (order.get(above) as number) : -1;
      // It goes after the whole label, or with no label after the whole line.
      while (continues(fixed[at], fixed[at + 1], anchor ? 1 : Infinity)) at++;
      if (!anchor && run.name) run.text = `${run.name}: ${run.text}`;
      run.before = '\n';
    }
    const next = placed[at + 1]?.run;
    if (next && at + 1 < fixed.length) next.before ||= ' ';
    if (next && at < 0) next.before = '\n';
    placed.push({ run, at: at + (anchor?.side === 'after' ? 0.1 : anchor ? 0.2 : 0.3) });
  }
  return placed.sort((a, b) => a.at - b.at).map(({ run }) => run);
}

type Finder = (from: number, to: number) => Run[];

function continues(run: Run | undefined, next: Run | undefined, ems: number): boolean {
  return !!run && !!next && isOnLine(run, next) && overlapOf(run, next) > -ems * run.size;
}

function lastAbove(value: Run, runsIn: Finder): Run | undefined {
  const near = runsIn(value.y - 200, value.y);
  return near.findLast((run) => overlapOf(run, value) > 0) ?? near.at(-1) ?? runsIn(-Infinity, value.y).at(-1);
}

function anchorOf(value: Run, runsIn: Finder, ticksIn: Finder): Anchor | undefined {
  if (value.isBlock) return undefined;
  const reach = 0.8 * value.size;
  const line = runsIn(value.y - reach, value.y + reach)
    .filter(({ isBlock }) => !isBlock)
    .sort((a, b) => a.left - b.left);
  const left = line.findLast((run) => run.left < value.left);
  const right = line.find((run) => run.left >= value.left);
  if (value.isTick && right) {
    // In "Yes [ ] No [x]" the line ends with a box, so each box follows its label.
    const end = line.at(-1) as Run;
    const endsWithBox = ticksIn(value.y - reach, value.y + reach).some((tick) => tick.left > end.left);
    if (!left || (!endsWithBox && right.left - value.right < 3 * value.size)) return { run: right, side: 'before' };
  }
  const above = runsIn(value.y - 3 * value.size, value.y - reach).findLast(
    (run) => !run.isBlock && Math.abs(run.left - value.left) < 1.5 * value.size,
  );
  const isLeftNear = left && (LABEL_END.test(left.text) || value.left - left.right < 4 * value.size);
  if (left && (isLeftNear || !above)) return { run: left, side: 'after' };
  if (above) return { run: above, side: 'below' };
  return right && right.left - value.right < 3 * value.size ? { run: right, side: 'before' } : undefined;
}

/** Values are late if the page goes back up for them, and most of them then follow a label with nothing after it. */
function withLateValuesLoose(runs: Run[]): Run[] {
  const fixed = runs.filter(({ isLoose }) => !isLoose);
  const stretches = groupsOf(fixed, (run, last) => last.y - run.y > 0.9 * Math.max(run.size, last.size));
  if (stretches.length < 2 || runs.length > MAX_FORM_RUNS) return runs;
  const runsIn = finderOf(fixed, ({ y }) => y);
  const order = new Map(fixed.map((run, index) => [run, index]));
  const late = new Map<Run, Run>();
  for (const stretch of stretches.slice(1)) {
    const start = order.get(stretch[0] as Run) as number;
    const phrases = groupsOf(stretch, (run, last) => !continues(last, run, 1));
    const labelled = phrases.filter(([value]) => value && !value.isBlock && !value.isTurned && hasLabel(value, start));
    if (labelled.length < 0.6 * phrases.length || isProse(phrases)) continue;
    for (const phrase of phrases) {
      const first = phrase[0] as Run;
      if (first.isBlock) continue;
      const text = phrase.map((run) => (run === first ? '' : run.before) + run.text).join('');
      const value = { ...first, text, right: (phrase.at(-1) as Run).right, isLoose: true };
      for (const run of phrase) late.set(run, value);
    }
  }
  return late.size === 0 ? runs : [...new Set(runs.map((run) => late.get(run) ?? run))];

  function hasLabel(value: Run, start: number): boolean {
    const earlier = (run: Run): boolean => (order.get(run) as number) < start && !run.isBlock && !run.isTurned;
    const label = runsIn(value.y - 0.6 * value.size, value.y + 0.6 * value.size)
      .filter((run) => earlier(run) && run.left < value.left)
      .sort((a, b) => a.left - b.left)
      .at(-1);
    if (!/[\p{L}\p{N}]/u.test(value.text)) return false;
    if (label && LABEL_END.test(label.text)) return true;
    if (isStacked(value, (run) => !earlier(run))) return false;
    if (label) return !isStacked(label, earlier) && /\p{L}{2}/u.test(label.text) && label.text.length <= 60;
    const isOver = (run: Run): boolean => Math.abs(run.left - value.left) < value.size && run.text.length <= 60;
    return runsIn(value.y - 2.8 * value.size, value.y - 0.8 * value.size).some(
      (run) => earlier(run) && isOver(run) && /\p{L}{2}/u.test(run.text),
    );
  }

  /** A line of a column, or of a wrapped cell, has another close to it. */
  function isStacked(line: Run, isPeer: (run: Run) => boolean): boolean {
    return runsIn(line.y - 1.5 * line.size, line.y + 1.5 * line.size).some(
      (run) => !isOnLine(run, line) && isPeer(run) && overlapOf(run, line) > 0,
    );
  }
}

function isProse(phrases: Run[][]): boolean {
  return phrases.length > 5 && shareOf(phrases, (runs) => runs.map(({ text }) => text).join('').length > 30) > 0.6;
}
