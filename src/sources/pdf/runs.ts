import { boxOf, groupsOf, type Matrix, multiply, overlapOf, type Point } from './geometry.js';
import type { Page } from './open.js';

/** A stretch of text in one style on one line. A page's runs are in the order in which it draws them. */
export interface Run {
  text: string;
  left: number;
  right: number;
  /** Its baseline. */
  y: number;
  size: number;
  /** What parts it from the run before. */
  before: string;
  font?: string;
  /** It does not run from left to right, so its box says little about its letters. */
  isTurned?: boolean;
  isRightToLeft?: boolean;
  isStruck?: boolean;
  /** It has no place in the order yet, like a form's value. */
  isLoose?: boolean;
  /** Its label is usually on its right. */
  isTick?: boolean;
  /** Stands for its label if the page has none near it. */
  name?: string;
  /** A table or a picture, on lines of its own. */
  isBlock?: boolean;
}

export type Item = Extract<Awaited<ReturnType<Page['getTextContent']>>['items'][number], { str: string }>;

export const centreOf = (run: Run): Point => [(run.left + run.right) / 2, run.y - 0.3 * run.size];
export const isOnLine = (a: Run, b: Run): boolean => Math.abs(a.y - b.y) < 0.5 * Math.max(a.size, b.size);
export const lengthOf = (runs: Run[]): number => runs.reduce((sum, { text }) => sum + text.length, 0);
/** An amount, a date or the like. */
export const isNumeric = (text: string): boolean => /\d/.test(text) && !/\p{L}{4}|\p{L}{2} \p{L}{2}/u.test(text);

/** The turn of the page, in degrees, that makes most of its text upright. */
export function rotationOf(items: Item[], fallback: number): number {
  const lengths = new Map([[fallback, 0]]);
  for (const { str, transform } of items) {
    const turns = Math.atan2(transform[1], transform[0]) / (Math.PI / 2);
    if (!(Math.abs(turns - Math.round(turns)) < 0.1)) continue;
    const rotation = ((Math.round(turns) + 4) % 4) * 90;
    lengths.set(rotation, (lengths.get(rotation) ?? 0) + str.length);
  }
  return [...lengths].reduce((most, one) => (one[1] > most[1] ? one : most))[0];
}

export function runsOf(items: Item[], view: Matrix): Run[] {
  const runs: Run[] = [];
  let before = '';
  for (const item of items) {
    if (item.str.trim()) {
      const [run, last] = [runOf(item, view, before), runs.at(-1)];
      // PDF.js puts nothing between texts that are drawn by different forms, or from right to left.
      if (last && !before && !run.isTurned && !last.isTurned) {
        if (Math.abs(run.y - last.y) > Math.max(run.size, last.size)) run.before = '\n';
        else if (overlapOf(run, last) < -0.3 * run.size) run.before = ' ';
      }
      runs.push(run);
      before = '';
    } else before += item.str;
    if (item.hasEOL) before += '\n';
  }
  return runs;
}

function runOf({ str: text, transform, width, dir, fontName: font }: Item, view: Matrix, before: string): Run {
  const [a, b, c, d, x, y] = multiply(view, transform as Matrix);
  if (!Number.isFinite(a + b + c + d + x + y + width))
    return { text, left: 0, right: 0, y: 0, size: 1, before, font, isTurned: true };
  const size = Math.hypot(c, d) || 1;
  if (dir !== 'ttb' && a > 0 && Math.abs(b) < 0.1 * a)
    return { text, left: x, right: x + width, y, size, before, font, isRightToLeft: dir === 'rtl' };
  const scale = Math.hypot(a, b) || 1;
  const box = boxOf([a / scale, b / scale, c, d, x, y], [0, 0, width, 0.7]);
  const middle = (box.top + box.bottom) / 2;
  return { text, left: box.left, right: box.right, y: middle + 0.3 * size, size, before, font, isTurned: true };
}

export function textOf(runs: Run[]): string {
  const isApart = (index: number): boolean | undefined => runs[index]?.isBlock || runs[index - 1]?.isBlock;
  return runs
    .map(({ text, before }, index) => (isApart(index) ? '\n' : before) + text)
    .join('')
    .trim();
}

/** A cell's text. A wrapped sentence is one line again, and numbers that stand under each other stay apart. */
export function cellTextOf(runs: Run[]): string {
  return textOf(runs).replace(/(?<![\d%)])\n|\n(?![\d(\p{Sc}-])/gu, ' ');
}

/** From the top down, whatever their order. */
export function linesOf<T extends Pick<Run, 'y' | 'size'>>(runs: T[]): T[][] {
  return groupsOf(
    runs.toSorted((a, b) => a.y - b.y),
    (run, _, [first = run]) => run.y - first.y >= 0.45 * Math.min(run.size, first.size),
  );
}

/** Puts each block where the first of its runs was. */
export function withBlocks(runs: Run[], blocks: Map<Run, Run>): Run[] {
  return blocks.size === 0 ? runs : [...new Set(runs.map((run) => blocks.get(run) ?? run))];
}
