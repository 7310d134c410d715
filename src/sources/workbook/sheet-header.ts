import {
  HEAD_ROWS,
  type Header,
  headerAt,
  headerIndex,
  headsFigures,
  isFilled,
  isValue,
  joinedNames,
  MAX_TITLE_ROWS,
  singleHeaderIndex,
} from '../rows/header.js';
import { type Grid, type GridRow, isBanner, type Spread, spreadOut } from './grid.js';

const MAX_LEVELS = 3;

/** As in a CSV file, but merged cells tell a title and the levels of a header for sure. Undefined if no cell has a value. */
export function headerOf(grid: Grid): Header | undefined {
  const first: GridRow[] = [];
  for (const row of grid) if (row.cells.some(isFilled) && first.push(row) === HEAD_ROWS) break;
  const rows = first.slice(
    Math.max(
      0,
      first.findIndex((row) => !isBanner(row)),
    ),
  );
  const found = Math.max(0, grid.width === 1 ? singleHeaderIndex(rows) : headerIndex(rows));
  const declared = declaredIndex(grid, rows);
  let top = declared ?? found;
  let bottom = top;
  if (!rows[top]) return undefined;
  // A formatted table's header is one row.
  const hasRoom = (): boolean => declared === undefined && bottom - top + 1 < MAX_LEVELS;
  while (hasRoom() && isGroupOver(rows[bottom], rows[bottom + 1])) bottom++;
  const [upper, lower, ...body] = rows.slice(bottom);
  const isOpen = hasRoom() && lower?.number === (upper?.number ?? 0) + 1 && splits(lower, upper);
  const isGuessed = isOpen && !lower.cells.some(isValue) && headsFigures(lower, body);
  if (isGuessed) bottom++;
  // A level with one name looks like a title.
  while (hasRoom() && isGroupOver(rows[top - 1], rows[top], true)) top--;
  const levels = rows.slice(top, bottom + 1);
  if (declared === undefined && levels.length === 1 && levels[0]?.spreads.length === 0)
    return headerAt(rows.slice(top));
  return {
    passed: rows.slice(found, top).map(({ number }) => number),
    rows: levels.map(({ number }) => number),
    names: joinedNames(levels.map((row) => spreadOut(row))),
    isGuessed,
    maybeLevel: isOpen && !isGuessed ? lower.number : undefined,
  };
}

/** Of the header of the sheet's one formatted table, if that is near the top and nothing stands beside it. */
function declaredIndex(grid: Grid, rows: GridRow[]): number | undefined {
  const [table, another] = grid.sheet.tables;
  if (!table || another) return undefined;
  const [from, to] = grid.columnsOf(table);
  const index = rows.slice(0, MAX_TITLE_ROWS + 1).findIndex(({ number }) => number === table.top);
  return rows[index]?.cells.every((cell, at) => isFilled(cell) === (at >= from && at <= to)) ? index : undefined;
}

/** Whether the upper row has merged names for groups of the lower one's columns. */
function isGroupOver(upper?: GridRow, lower?: GridRow, isLowerHeader = false): boolean {
  if (!upper || !lower || !splits(lower, upper)) return false;
  // A name that is merged down through both rows settles it.
  if (lower.spreads.some(({ isTop }) => !isTop)) return true;
  if (lower.number !== upper.number + 1) return false;
  if (isLowerHeader) return true;
  const grouped = new Set(upper.spreads.map(({ from }) => from));
  const hasBoth = upper.cells.some((cell, at) => !grouped.has(at) && isFilled(cell) && isFilled(lower.cells[at] ?? ''));
  const filled = lower.cells.filter(isFilled);
  return !filled.some(isValue) && (!hasBoth || new Set(filled).size < filled.length);
}

/** Whether the lower row has several cells under one merged name. */
function splits(lower: GridRow, upper?: GridRow): boolean {
  const isSplit = ({ from, to }: Spread): boolean => lower.cells.slice(from, to + 1).filter(isFilled).length > 1;
  return upper !== undefined && !isBanner(upper) && upper.spreads.some(isSplit);
}
