import { type Cell, table, tableRow } from '../markup.js';
import { finderOf, firstFrom, groupsOf, joinRules, type Rule, type Rules, shareOf } from './geometry.js';
import { placeValues } from './placing.js';
import { cellTextOf, centreOf, isNumeric, isOnLine, linesOf, type Run, withBlocks } from './runs.js';

/** Lines that are this near, in points, touch. */
const NEAR = 2.5;
/** A page with more is a drawing. */
const MAX_RULES = 2000;
const MAX_GRID_CELLS = 20_000;

interface Area {
  row: number;
  column: number;
  rows: number;
  columns: number;
  runs: Run[];
}

/** Replaces the text in each grid of lines with a table. */
export function withRuledTables(runs: Run[], rules: Rules): Run[] {
  const isLong = ({ from, to }: Rule): boolean => to - from > 6;
  const level = joinRules(rules.level, NEAR).filter(isLong);
  const upright = joinRules(rules.upright, NEAR).filter(isLong);
  if (upright.length === 0 || level.length + upright.length > MAX_RULES) return runs;
  const blocks = new Map<Run, Run>();
  const centresIn = finderOf(runs, (run) => centreOf(run)[1]);
  const order = new Map(runs.map((run, index) => [run, index]));
  for (const grid of gridsOf(level, upright).flatMap(withoutChangeBars)) {
    const [xs, ys] = [edgesOf(grid.upright, grid.level), edgesOf(grid.level, grid.upright)];
    if (xs.length < 3 || ys.length < 3 || xs.length * ys.length > MAX_GRID_CELLS) continue;
    const [left = 0, right = 0] = [xs[0], xs.at(-1)];
    const inside = ys
      .slice(1)
      .flatMap((bottom, row) => centresIn(ys[row] as number, bottom))
      .filter((run) => !blocks.has(run) && !run.isBlock && centreOf(run)[0] > left && centreOf(run)[0] < right)
      .sort((a, b) => (order.get(a) as number) - (order.get(b) as number));
    const text = tableOf(areasOf(grid, xs, ys, inside));
    if (!text) continue;
    const isLoose = inside.every((run) => run.isLoose);
    const block = { text, left, right, y: ys.at(-1) as number, size: 1, before: '\n', isBlock: true, isLoose };
    for (const run of inside) blocks.set(run, block);
  }
  return withBlocks(runs, blocks);
}

/** The sets of lines that touch each other, from the smallest, so that a table in a frame is found first. */
function gridsOf(level: Rule[], upright: Rule[]): Rules[] {
  const unseen = { level: new Set(level), upright: new Set(upright) };
  const reaches = (a: Rule, b: Rule): boolean => a.from - NEAR <= b.at && b.at <= a.to + NEAR;
  const grids: Rules[] = [];
  for (const first of unseen.upright) {
    const grid: Rules = { level: [], upright: [first] };
    const queue: [Rule, keyof Rules][] = [[first, 'level']];
    unseen.upright.delete(first);
    for (const [rule, across] of queue)
      for (const other of unseen[across]) {
        if (!reaches(rule, other) || !reaches(other, rule)) continue;
        unseen[across].delete(other);
        grid[across].push(other);
        queue.push([other, across === 'level' ? 'upright' : 'level']);
      }
    if (grid.level.length > 0) grids.push(grid);
  }
  const spanOf = (grid: Rules): number => Math.max(...grid.level.map(({ from, to }) => to - from));
  return grids.sort((a, b) => spanOf(a) - spanOf(b));
}

/** A line at the side that goes on alone, where no other does, marks a paragraph. It makes no row of it. */
function withoutChangeBars(grid: Rules): Rules[] {
  const left = Math.min(...grid.level.map(({ from }) => from));
  const right = Math.max(...grid.level.map(({ to }) => to));
  let { upright } = grid;
  for (const isAtSide of [({ at }: Rule) => at < left + NEAR, ({ at }: Rule) => at > right - NEAR]) {
    const others = upright.filter((rule) => !isAtSide(rule));
    const spans = joinRules(
      others.map((rule) => ({ ...rule, at: 0 })),
      NEAR,
    );
    const isWithin = (rule: Rule): boolean => spans.some(({ from, to }) => from - 6 < rule.from && rule.to < to + 6);
    if (others.length === 0 || upright.every(isWithin)) continue;
    const cut = (rule: Rule): Rule[] =>
      spans.map(({ from, to }) => ({ at: rule.at, from: Math.max(from, rule.from), to: Math.min(to, rule.to) }));
    upright = [
      ...others,
      ...upright
        .filter(isAtSide)
        .flatMap(cut)
        .filter(({ from, to }) => from < to),
    ];
  }
  return upright === grid.upright ? [grid] : gridsOf(grid.level, upright);
}

/** The ends of the crossing lines count too, since a table may be open at its sides. */
function edgesOf(rules: Rule[], crossing: Rule[]): number[] {
  const ends = [Math.min(...crossing.map(({ from }) => from)), Math.max(...crossing.map(({ to }) => to))];
  const all = [...rules.map(({ at }) => at), ...ends].sort((a, b) => a - b);
  return groupsOf(all, (at, last) => at - last > NEAR).map(([first]) => first as number);
}

/** The cells that hold text. A cell goes on to the right, and then down, until a line stops it. */
function areasOf(grid: Rules, xs: number[], ys: number[], runs: Run[]): Area[] {
  const wallsOf = (rules: Rule[], edges: number[], across: number[]) => {
    const rulesIn = finderOf(rules, ({ at }) => at);
    return (edge: number, index: number): boolean => {
      const [at, middle] = [edges[edge] as number, ((across[index] as number) + (across[index + 1] as number)) / 2];
      return rulesIn(at - 0.01, edges[edge + 1] ?? Infinity).some(({ from, to }) => from < middle && middle < to);
    };
  };
  const [hasWall, hasFloor] = [wallsOf(grid.upright, xs, ys), wallsOf(grid.level, ys, xs)];
  const owners: Area[][] = ys.slice(1).map(() => []);
  const areas: Area[] = [];
  for (const [row, owned] of owners.entries())
    for (let column = 0; column < xs.length - 1; column++) {
      if (owned[column]) continue;
      const area: Area = { row, column, rows: 1, columns: 1, runs: [] };
      for (let next = column + 1; next < xs.length - 1 && !owned[next] && !hasWall(next, row); next++) area.columns++;
      const covered = Array.from({ length: area.columns }, (_, index) => column + index);
      const isOpen = (below: number): boolean =>
        covered.every((one) => !hasFloor(below, one) && (one === column || !hasWall(one, below)));
      while (row + area.rows < owners.length && isOpen(row + area.rows)) area.rows++;
      for (const one of owners.slice(row, row + area.rows)) for (const index of covered) one[index] = area;
      areas.push(area);
    }
  const indexOf = (edges: number[], at: number): number => Math.max(0, firstFrom(edges, at, Number) - 1);
  for (const run of runs) owners[indexOf(ys, centreOf(run)[1])]?.[indexOf(xs, centreOf(run)[0])]?.runs.push(run);
  return areas.filter((area) => area.runs.length > 0);
}

/** Undefined if the lines are a frame or a chart, or do not part all the columns. */
function tableOf(areas: Area[]): string | undefined {
  const rows = groupsOf(areas, (area, last) => area.row !== last.row);
  if (rows.length < 2 || rows.every((row) => row.length < 2) || areas.length < 3) return undefined;
  if (shareOf(areas, hasColumns) > 0.25 || areas.some(isPageColumn)) return undefined;
  // Rows and columns in which no text starts are left out.
  const tops = rows.map(([first]) => first?.row as number);
  const lefts = [...new Set(areas.map(({ column }) => column))].sort((a, b) => a - b);
  const countIn = (starts: number[], from: number, length: number): number =>
    firstFrom(starts, from + length, Number) - firstFrom(starts, from, Number);
  const textIn = (runs: Run[]): string => cellTextOf(placeValues(runs));
  // The boxes of a form line up with nothing, and would each be repeated over many columns.
  if (lefts.length > 4 && shareOf(areas, (area) => countIn(lefts, area.column, area.columns) > 1) > 0.5)
    return rows.map((row) => tableRow(row.map(({ runs }) => textIn(runs)))).join('\n');

  const cells: Cell[][] = [];
  /** For each column, the first row that no cell from above covers. */
  const freeFrom = lefts.map(() => 0);
  const lines = rows.map((row) => stackedLinesOf(row.filter((area) => countIn(tops, area.row, area.rows) === 1)));
  for (const [index, row] of rows.entries()) {
    const starting = new Map(row.map((area) => [area.column, area]));
    for (const line of lines[index] ?? [undefined]) {
      const written: Cell[] = [];
      for (let at = 0; at < lefts.length; at++) {
        if ((freeFrom[at] as number) > cells.length) continue;
        const area = starting.get(lefts[at] as number);
        const columns = area ? countIn(lefts, area.column, area.columns) : 1;
        const spanned = lines.slice(index, index + (area ? countIn(tops, area.row, area.rows) : 1));
        const height = spanned.length > 1 ? spanned.reduce((sum, one) => sum + (one?.length ?? 1), 0) : 1;
        const runs = area?.runs.filter((run) => !line || height > 1 || line.has(run)) ?? [];
        written.push({ text: textIn(runs), columns, rows: height });
        freeFrom.fill(cells.length + height, at, at + columns);
      }
      cells.push(written);
    }
  }
  return table(cells);
}

/** A statement has no lines between its entries. They show as several numbers under each other, beside other text. */
function stackedLinesOf(row: Area[]): Set<Run>[] | undefined {
  const stacks = row.map(({ runs }) => linesOf(runs));
  const numbers = stacks.map((stack) => {
    const count = stack.filter((line) => isNumeric(cellTextOf(line))).length;
    return count >= stack.length - 1 ? count : 0;
  });
  const isStacked = numbers.some((count) => count > 2) || numbers.filter((count) => count > 1).length > 1;
  if (!isStacked || stacks.filter((stack) => stack.length > 1).length < 2) return undefined;
  return linesOf(row.flatMap(({ runs }) => runs)).map((line) => new Set(line));
}

function hasColumns({ runs }: Area): boolean {
  return runs.some((run, index) => {
    const last = runs[index - 1];
    const isApart = last && !run.isLoose && isOnLine(run, last) && run.left - last.right > run.size;
    return isApart && isNumeric(run.text) && isNumeric(last.text);
  });
}

function isPageColumn({ runs }: Area): boolean {
  return runs.length > 25 && linesOf(runs).filter((line) => cellTextOf(line).length > 40).length > 25;
}
