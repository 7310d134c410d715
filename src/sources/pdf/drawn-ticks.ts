import { type Box, finderOf, heightOf, holds, type Point, widthOf } from './geometry.js';
import type { Shape } from './paths.js';

/** In points. */
const [SMALLEST, LARGEST] = [6, 16];
/** More are a chart or a pattern. */
const MAX_SHAPES = 2000;

export interface Tick {
  box: Box;
  isChecked: boolean;
}

export interface Painted extends Shape {
  isStroked: boolean;
}

export const isSmall = ({ box }: Shape): boolean => Math.max(widthOf(box), heightOf(box)) <= LARGEST;

/**
 * Checkboxes that are only lines: squares with a tick or a cross in them, and empty outlines of the same size. With none
 * ticked, they cannot be told from bullets or the keys of a chart.
 */
export function ticksOf(shapes: Painted[]): Tick[] {
  if (shapes.length > MAX_SHAPES) return [];
  const shapesIn = finderOf(shapes, ({ box }) => box.top);
  const seen = new Set<Painted>();
  const ticks: Tick[] = [];
  for (const square of shapes.filter(isSquare)) {
    if (seen.has(square)) continue;
    const { left, top, right, bottom } = square.box;
    const around = { left: left - 1.5, top: top - 1.5, right: right + 1.5, bottom: bottom + 1.5 };
    const inside = shapesIn(around.top, bottom).filter(({ points }) => points.every((one) => holds(around, one)));
    // A box may be painted several times, for its ground and its border.
    const layers = inside.filter((one) => isSquare(one) && widthOf(one.box) > 0.75 * widthOf(square.box));
    const marks = inside.filter((one) => !layers.includes(one));
    for (const layer of layers) seen.add(layer);
    const isChecked = isMark(marks, widthOf(square.box));
    if (isChecked || (marks.length === 0 && layers.some(({ isStroked }) => isStroked)))
      ticks.push({ box: square.box, isChecked });
  }
  const sizes = ticks.filter(({ isChecked }) => isChecked).map(({ box }) => widthOf(box));
  return ticks.filter(({ box }) => sizes.some((size) => Math.abs(size - widthOf(box)) <= 1.5));
}

/** Its corners may be round. */
function isSquare({ box, points, curves }: Shape): boolean {
  const width = widthOf(box);
  if (width < SMALLEST || Math.abs(width - heightOf(box)) > 1) return false;
  const sides = stepsOf(points).filter(
    ([x, y], index) => !curves.has(index + 1) && Math.abs(x * y) < 0.1 && Math.hypot(x, y) > width / 2,
  );
  return sides.length === 4;
}

/** Two slanting strokes, one each way: a cross, or a tick, whose strokes differ in length as an arrowhead's do not. */
function isMark(marks: Painted[], size: number): boolean {
  if (marks.some(({ isStroked, curves }) => !isStroked || curves.size > 0)) return false;
  const [a, b, third] = marks.flatMap(({ points }) => stepsOf(points));
  if (!a || !b || third || a[0] * a[1] * b[0] * b[1] >= 0) return false;
  const [short = 0, long = 0] = [Math.hypot(...a), Math.hypot(...b)].sort((one, other) => one - other);
  if (marks.length === 1) return a[1] > 0 && b[1] < 0 && long > 1.3 * short && long > 0.4 * size;
  return long > 0.5 * size && (long > 1.3 * short || marks.every(({ box }) => widthOf(box) > 0.55 * size));
}

function stepsOf(points: Point[]): Point[] {
  return points.slice(1).map(([x, y], index) => [x - (points[index] as Point)[0], y - (points[index] as Point)[1]]);
}
