// Positions are in points, on a page that is turned so that most of its text is upright. `y` grows downwards.

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A straight line. `at` is its `y` if it is level, and its `x` if it is upright. */
export interface Rule {
  at: number;
  from: number;
  to: number;
}

export interface Rules {
  level: Rule[];
  upright: Rule[];
}

export type Matrix = [number, number, number, number, number, number];
export type Point = [x: number, y: number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

/** Applies `inner` first. */
export function multiply(outer: Matrix, inner: Matrix): Matrix {
  const [a, b, c, d] = outer;
  return [
    a * inner[0] + c * inner[1],
    b * inner[0] + d * inner[1],
    a * inner[2] + c * inner[3],
    b * inner[2] + d * inner[3],
    ...pointOf(outer, inner[4], inner[5]),
  ];
}

export function pointOf(matrix: Matrix, x: number, y: number): Point {
  return [matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]];
}

export function boxOfPoints(points: Point[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

/** Of a PDF rectangle, which is two opposite corners. */
export function boxOf(matrix: Matrix, [x0 = 0, y0 = 0, x1 = 0, y1 = 0]: Iterable<number>): Box {
  return boxOfPoints([x0, x1].flatMap((x) => [pointOf(matrix, x, y0), pointOf(matrix, x, y1)]));
}

export const widthOf = (box: Pick<Box, 'left' | 'right'>): number => Math.max(0, box.right - box.left);
export const heightOf = (box: Box): number => Math.max(0, box.bottom - box.top);
export const areaOf = (box: Box): number => widthOf(box) * heightOf(box);
export const holds = (box: Box, [x, y]: Point): boolean =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

/** Negative if there is a gap between them. */
export const overlapOf = (a: Pick<Box, 'left' | 'right'>, b: Pick<Box, 'left' | 'right'>): number =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left);

export function intersection(a: Box, b: Box): Box {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  return { left, top, right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

export function union(a: Box, b: Box): Box {
  const [left, top] = [Math.min(a.left, b.left), Math.min(a.top, b.top)];
  return { left, top, right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom) };
}

/** The index of the first item whose key is `value` or more. */
export function firstFrom<T>(sorted: T[], value: number, keyOf: (item: T) => number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(sorted[middle] as T) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** No line of a real page holds more, and the limit keeps the time linear for one that does. */
const MAX_FOUND = 2000;

/** Gives a function that finds the items whose key is in a range. */
export function finderOf<T>(items: T[], keyOf: (item: T) => number): (from: number, to: number) => T[] {
  let sorted: T[] | undefined;
  return (from, to) => {
    sorted ??= items.toSorted((a, b) => keyOf(a) - keyOf(b));
    const start = firstFrom(sorted, from, keyOf);
    return sorted.slice(start, Math.min(start + MAX_FOUND, firstFrom(sorted, to, keyOf)));
  };
}

export function shareOf<T>(items: T[], test: (item: T) => unknown): number {
  return items.filter(test).length / Math.max(1, items.length);
}

export function medianOf(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

/** Cuts a list before each item that starts a new group. */
export function groupsOf<T>(items: T[], isStart: (item: T, previous: T, group: T[]) => boolean): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    if (group && !isStart(item, group.at(-1) as T, group)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** Makes one rule of those that continue or double each other, as a table's borders are drawn cell by cell. */
export function joinRules(rules: Rule[], within: number): Rule[] {
  const sorted = rules.toSorted((a, b) => a.at - b.at);
  return groupsOf(sorted, (rule, _, [first = rule]) => rule.at - first.at > within).flatMap((group) => {
    const joined: Rule[] = [];
    for (const rule of group.sort((a, b) => a.from - b.from)) {
      const last = joined.at(-1);
      if (last && rule.from <= last.to + within) last.to = Math.max(last.to, rule.to);
      else joined.push({ ...rule });
    }
    return joined;
  });
}
