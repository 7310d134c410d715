import { t } from '../../system/language.js';
import { tooMany } from '../limits.js';
import { isFilled, type Row } from '../rows/header.js';
import { uncomputed } from './cell.js';
import type { Comment } from './comments.js';
import { MAX_COLUMNS, type Range, sweep } from './ranges.js';
import type { Sheet } from './sheet.js';

const MAX_CELLS = 50_000_000;
/** More empty columns in a row than this are left out. */
const LONGEST_EMPTY_RUN = 10;

/** A merged cell, as it crosses one row. Its columns are the grid's. */
export interface Spread {
  from: number;
  to: number;
  text: string;
  isTyped: boolean;
  /** It starts in this row. */
  isTop: boolean;
}

export interface GridRow extends Row {
  /** A merged cell's text is only in its first. */
  cells: string[];
  typed: boolean[];
  spreads: Spread[];
  links: (string | undefined)[];
  comments: (Comment[] | undefined)[];
  /** The cells that could not be read, by the sheet's column. */
  unread: { column: number; isFormula: boolean }[];
}

/** A sheet's rows that are not blank, all of one width. Columns beside the table, or only there to be merged, are left out. */
export class Grid {
  readonly width: number;
  /** For each of the sheet's columns, how many of the grid's come before it. */
  private readonly before = new Uint16Array(MAX_COLUMNS + 1);

  constructor(readonly sheet: Sheet) {
    const reach = new Map<number, number>();
    for (const { left, right } of sheet.merges) reach.set(left, Math.max(right, reach.get(left) ?? 0));
    const used = [...sheet.used].sort((a, b) => a - b);
    let [width, merged] = [0, -1];
    for (const [at, column] of used.entries()) {
      const next = used[at + 1];
      merged = Math.max(merged, reach.get(column) ?? -1);
      this.before.fill(++width, column + 1, next === undefined ? undefined : next + 1);
      if (next === undefined || next - column - 1 > LONGEST_EMPTY_RUN) continue;
      for (let empty = Math.max(column, merged) + 1; empty < next; empty++)
        this.before.fill(++width, empty + 1, next + 1);
    }
    this.width = width;
  }

  /** The grid's first and last column in a range. The last is the lesser if it has none. */
  columnsOf({ left, right }: Range): [from: number, to: number] {
    return [this.before[left] ?? 0, (this.before[right + 1] ?? 0) - 1];
  }

  *[Symbol.iterator](): Generator<GridRow> {
    const { sheet, width } = this;
    const [mergesAt, linksAt, commentsAt] = [sweep(sheet.merges), sweep(sheet.links), sweep(sheet.comments)];
    const origins = new WeakMap<Range, Pick<Spread, 'text' | 'isTyped'>>();
    let work = 0;
    const count = (cells: number): void => {
      work += Math.max(1, cells);
      if (work > MAX_CELLS) throw tooMany(MAX_CELLS, t`cells in a sheet`);
    };
    for (const [number, stored] of sheet.rows) {
      count(width);
      const cells: string[] = new Array(width).fill('');
      const row: GridRow = { number, cells, typed: [], spreads: [], links: [], comments: [], unread: [] };
      for (const [column, text, kind, formula] of stored) {
        const [at, isFalse] = [this.before[column] ?? 0, kind === 'zero' && sheet.zeros === 'false'];
        cells[at] = isFalse ? uncomputed(formula) : text;
        row.typed[at] = kind !== undefined;
        if (isFalse || kind === 'uncomputed' || kind === 'object')
          row.unread.push({ column, isFormula: kind !== 'object' });
      }
      for (const merge of mergesAt(number)) {
        const [[from, to], isTop] = [this.columnsOf(merge), merge.top === number];
        count(to - from);
        const text = cells[from] ?? '';
        if (isTop && from <= to && isFilled(text)) origins.set(merge, { text, isTyped: row.typed[from] === true });
        const origin = origins.get(merge);
        if (!origin) continue;
        // What a merge hides is not what a person sees there.
        cells.fill('', isTop ? from + 1 : from, to + 1);
        row.spreads.push({ from, to, isTop, ...origin });
      }
      for (const link of linksAt(number)) {
        const [from, to] = this.columnsOf(link);
        count(to - from);
        for (let at = from; at <= to; at++)
          if (cells[at] && !isOwnAddress(cells[at], link.url)) row.links[at] = link.url;
      }
      for (const comment of commentsAt(number)) {
        const [at] = this.columnsOf(comment);
        row.comments[at] ??= [];
        row.comments[at].push(comment);
      }
      if (row.comments.length > 0 || cells.some(isFilled)) yield row;
    }
  }
}

/** One merged cell from the first column on, alone in its row: a title, a section's name or a note. */
export function isBanner({ cells, spreads: [first, second] }: GridRow): boolean {
  return first?.from === 0 && first.to > 0 && first.isTop && !second && cells.filter(isFilled).length === 1;
}

/** The cells, with each merged one repeated in all that it covers. */
export function spreadOut(row: GridRow, again = (text: string, _isBeside: boolean): string => text): string[] {
  if (row.spreads.length === 0 || isBanner(row)) return row.cells;
  const cells = [...row.cells];
  for (const { from, to, text, isTop } of row.spreads)
    for (let at = isTop ? from + 1 : from; at <= to; at++) cells[at] = again(text, at > from);
  return cells;
}

function isOwnAddress(label = '', url: string): boolean {
  const bare = (address: string): string => address.trim().replace(/^(?:https?:\/\/|mailto:)|\/$/gi, '');
  return bare(label) === bare(url);
}
