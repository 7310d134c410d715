import { struck, subscript, superscript } from '../markup.js';
import { type Box, finderOf, groupsOf, joinRules, overlapOf, type Rule, type Rules } from './geometry.js';
import type { Glyph } from './pen.js';
import { centreOf, isOnLine, type Run } from './runs.js';

/** A line to write on, with more text after it. */
const BLANK = /(?:_{3}|\.{5}|…{2})(?=[^_.…])/g;

/** Cuts runs where a table's border, a blank or an end of a striking line falls in them, and notes which are struck. */
export function cutRuns(runs: Run[], glyphs: Glyph[], rules: Rules, strikeOuts: Box[]): Run[] {
  const glyphsIn = finderOf(glyphs, ({ y }) => y);
  const bordersIn = finderOf(rules.upright, ({ at }) => at);
  const strikes = strikesOf(runs, rules, strikeOuts);
  return runs.flatMap((run) => {
    if (run.isTurned) return run;
    const lines = strikes.get(run) ?? [];
    const isStruckAt = (x: number): boolean => lines.some(({ from, to }) => from <= x && x <= to);
    if (run.isRightToLeft) return { ...run, isStruck: isStruckAt(centreOf(run)[0]) };
    const borders = bordersIn(run.left + 1, run.right - 1).filter(
      ({ from, to }) => from < run.y - 0.6 * run.size && to > run.y,
    );
    const blanks = new Set(Array.from(run.text.matchAll(BLANK), (match) => match.index + match[0].length));
    if (lines.length + borders.length + blanks.size === 0) return run;
    const letters = lettersOf(run, glyphsIn(run.y - 0.3 * run.size, run.y + 0.3 * run.size));
    const parts = groupsOf(
      letters,
      (letter, last) =>
        isStruckAt(letter.middle) !== isStruckAt(last.middle) ||
        blanks.has(last.end) ||
        borders.some(({ at }) => at > last.right - 0.2 && at < letter.left + 0.2),
    );
    return parts.map((part, index): Run => {
      const [first, last] = [part[0] as Letter, part.at(-1) as Letter];
      const before = index === 0 ? run.before : run.text.slice(parts[index - 1]?.at(-1)?.end, first.start);
      const text = run.text.slice(first.start, last.end);
      return { ...run, text, before, left: first.left, right: last.right, isStruck: isStruckAt(first.middle) };
    });
  });
}

interface Letter {
  start: number;
  end: number;
  left: number;
  middle: number;
  right: number;
}

/** All but the spaces. They are spread evenly if the glyphs do not match the text. */
function lettersOf(run: Run, near: Glyph[]): Letter[] {
  const glyphs = near
    .filter(({ left, right }) => left + right >= 2 * run.left && left + right <= 2 * run.right)
    .sort((a, b) => a.left - b.left)
    .flatMap((glyph) =>
      Array.from(
        glyph.text.trim().replace(/[ﬀ-ﬆ]/g, (one) => one.normalize('NFKC')),
        () => glyph,
      ),
    );
  const letters = [...run.text.matchAll(/\S/gu)];
  const step = (run.right - run.left) / run.text.length;
  return letters.map(({ 0: letter, index: start }, index) => {
    const even = { left: run.left + start * step, right: run.left + (start + 1) * step };
    const { left, right } = (glyphs.length === letters.length && glyphs[index]) || even;
    return { start, end: start + letter.length, left, right, middle: (left + right) / 2 };
  });
}

/** A line strikes text if it passes through the small letters and ends with the text. A rule or a grid goes on past it. */
function strikesOf(runs: Run[], { level, upright }: Rules, strikeOuts: Box[]): Map<Run, Rule[]> {
  const runsIn = finderOf(runs, ({ y }) => y);
  const bordersIn = finderOf(upright, ({ at }) => at);
  const strikes = new Map<Run, Rule[]>();
  const add = (run: Run, rule: Rule): unknown => strikes.get(run)?.push(rule) ?? strikes.set(run, [rule]);
  for (const rule of joinRules(level, 0.3)) {
    const crossed = runsIn(rule.at, rule.at + 40).filter(
      ({ y, size, left, right, isTurned }) =>
        !isTurned && y - rule.at > 0.14 * size && y - rule.at < 0.52 * size && left < rule.to && right > rule.from,
    );
    const isEnd = (x: number): boolean =>
      crossed.some(({ left, right, size }) => x > left - 1.5 * size && x < right + 1.5 * size) &&
      !bordersIn(x - 1, x + 1).some(({ from, to }) => from - 1 < rule.at && rule.at < to + 1);
    if (isEnd(rule.from) && isEnd(rule.to)) for (const run of crossed) add(run, rule);
  }
  for (const { left, top, right, bottom } of strikeOuts)
    for (const run of runsIn(top, bottom + 40))
      if (centreOf(run)[1] > top && centreOf(run)[1] < bottom) add(run, { at: run.y, from: left, to: right });
  return strikes;
}

/** Writes the marks for raised, lowered and struck text into the runs. */
export function markRuns(runs: Run[]): Run[] {
  const marked = withScripts(runs);
  for (const group of groupsOf(marked, (run, last) => !run.isStruck || !last.isStruck || !isNext(last, run))) {
    const [first, last] = [group[0] as Run, group.at(-1) as Run];
    if (!first.isStruck) continue;
    const [open, close] = struck('x').split('x');
    first.text = open + first.text;
    last.text += close;
  }
  return marked;
}

function isNext(last: Run, run: Run): boolean {
  return isOnLine(last, run) && overlapOf(last, run) > -0.6 * run.size;
}

function withScripts(runs: Run[]): Run[] {
  // An exponent may be several runs, such as a sign and a digit.
  const groups = groupsOf(
    runs,
    (run, last) =>
      Math.abs(run.size - last.size) > 0.05 * run.size ||
      Math.abs(run.y - last.y) > 0.05 * run.size ||
      !isNext(last, run),
  );
  const result: Run[] = [];
  for (const [index, group] of groups.entries()) {
    const [first, last] = [group[0] as Run, group.at(-1) as Run];
    const text = group.map((run) => (run === first ? '' : run.before) + run.text).join('');
    const whole = { ...first, text, right: last.right };
    const [previous, next] = [result.at(-1), groups[index + 1]?.[0]];
    // A footnote's own number has its text after it, and nothing before.
    const base = [previous, next].find((one) => one && markOf(whole, one, one === next));
    const mark = base && markOf(whole, base, base === next);
    if (!base || !mark) {
      for (const run of group) result.push(run);
      continue;
    }
    const before = base === previous && first.before.includes('\n') ? '' : first.before;
    if (next?.before.includes('\n') && isOnLine(base, next) && next.left > first.left)
      next.before = next.left - last.right > 0.15 * base.size ? ' ' : '';
    result.push({ ...whole, text: mark(text), before, y: base.y, size: base.size });
  }
  return result;
}

function markOf(run: Run, base: Run, isBaseAfter: boolean): ((text: string) => string) | undefined {
  if (run.isTurned || base.isTurned || run.text.length > 40) return undefined;
  const gap = (isBaseAfter ? base.left - run.right : run.left - base.right) / base.size;
  const [rise, scale] = [(base.y - run.y) / base.size, run.size / base.size];
  // Beside a drop capital, ordinary text is far smaller than this.
  if (gap < -1 || gap > (isBaseAfter ? 0.7 : 0.4) || scale < 0.42 || rise > 0.75 || rise < -0.5) return undefined;
  if (scale < 0.9) return rise > 0.17 ? superscript : rise < -0.07 && !isBaseAfter ? subscript : undefined;
  // At full size, only digits that touch the text before are taken for raised.
  const isRaised = scale < 1.05 && !isBaseAfter && Math.abs(gap) < 0.15 && rise > 0.25;
  return isRaised && /^[-−+]?\d{1,3}$/.test(run.text) ? superscript : undefined;
}
