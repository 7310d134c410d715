import { type Box, boxOfPoints, heightOf, type Matrix, type Point, pointOf, type Rules, widthOf } from './geometry.js';

/** A filled box that is thicker is shading. */
const THICKEST_RULE = 3;
/** PDF.js's codes for move, line, cubic curve, quadratic curve and close, and how many numbers follow each. */
const [MOVE, LINE, CLOSE] = [0, 1, 4];
const NUMBERS = [2, 2, 6, 4, 0];

export interface Shape {
  points: Point[];
  /** The indexes of the points that a curve leads to. */
  curves: Set<number>;
  box: Box;
}

export function shapesOf(path: ArrayLike<number>, matrix: Matrix): Shape[] {
  const shapes: Omit<Shape, 'box'>[] = [];
  for (let at = 0; at < path.length; ) {
    const code = path[at] as number;
    at += 1 + (NUMBERS[code] ?? 0);
    if (code === MOVE) shapes.push({ points: [], curves: new Set() });
    const shape = shapes.at(-1);
    if (!shape) continue;
    if (code === CLOSE) shape.points.push(shape.points[0] as Point);
    else shape.points.push(pointOf(matrix, path[at - 2] as number, path[at - 1] as number));
    if (code > LINE && code < CLOSE) shape.curves.add(shape.points.length - 1);
  }
  return shapes.flatMap((shape) => (shape.points.length > 1 ? { ...shape, box: boxOfPoints(shape.points) } : []));
}

export function addRules({ points, curves, box }: Shape, isStroked: boolean, rules: Rules): void {
  if (!isStroked) {
    addRule(box, THICKEST_RULE, rules);
    return;
  }
  for (let index = 1; index < points.length; index++)
    if (!curves.has(index)) addRule(boxOfPoints(points.slice(index - 1, index + 1)), 1, rules);
}

export function addRule(box: Box, thickest: number, { level, upright }: Rules): void {
  const [width, height] = [widthOf(box), heightOf(box)];
  if (height <= thickest && width > 2 * height) level.push({ at: box.top + height / 2, from: box.left, to: box.right });
  else if (width <= thickest && height > 2 * width)
    upright.push({ at: box.left + width / 2, from: box.top, to: box.bottom });
}
