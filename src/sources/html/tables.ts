import { t } from '../../system/language.js';
import { type Cell, table } from '../markup.js';
import { BLOCK, finished, KEPT_SPACE, tidy } from './flow.js';
import { integer } from './lists.js';
import { attribute, childrenOf, type Element, rolesOf } from './tree.js';

/** As in browsers. */
const MAX_COLSPAN = 1000;
const MAX_STEPS = 20_000_000;
/** A cell longer than this, with headings or tables in it, is a part of a page and no value. */
const LONG_CELL = 500;
const HUGE_CELL = 20_000;

interface CellWriter {
  /** The text of a cell or a caption. `around` are its row, group and table, whose styles it takes. */
  write(cell: Element, around: Element[]): string;
  isHidden(element: Element): boolean;
}

/** A table of data as rows, and one that only lays out a page as the blocks in it. */
export function tableText(element: Element, writer: CellWriter): string {
  const caption = childrenOf(element, 'caption').map((one) => BLOCK + writer.write(one, []));
  const rank = ({ tagName }: Element): number => ['thead', 'tbody', 'tfoot'].indexOf(tagName);
  const groups = childrenOf(element, 'thead', 'tbody', 'tfoot');
  const [head, foot] = [0, 2].map((wanted) => groups.find((group) => rank(group) === wanted));
  // Only the first head and foot move. Later ones belong to the rows around them.
  const ordered = [head ?? [], groups.filter((group) => group !== head && group !== foot), foot ?? []].flat();
  let hasHeader = caption.length > 0 || head !== undefined;
  const rows = ordered.flatMap((group) =>
    childrenOf(group, 'tr').map((row, index, all) => {
      const cells: Cell[] = [];
      let hidden = '';
      for (const cell of childrenOf(row, 'td', 'th')) {
        const text = writer.write(cell, [row, group]);
        // Some mail is laid out in `th` cells, which hold further tables.
        hasHeader ||= cell.tagName === 'th' && childrenOf(cell, 'table').length === 0 && /\S/.test(text);
        // A hidden cell has no column.
        if (writer.isHidden(cell)) hidden += ` ${text}`;
        else cells.push({ text, ...spansOf(cell, all.length - index) });
      }
      const last = cells.at(-1);
      if (last) last.text += hidden;
      return last || !hidden ? cells : [{ text: hidden }];
    }),
  );
  const isPresentation = rolesOf(element).some((role) => role === 'presentation' || role === 'none');
  const isDeclared = !isPresentation && (hasHeader || Number(attribute(element, 'border')) > 0);
  let text = '';
  if (isLayout(rows, { hasHeader: hasHeader && !isPresentation, isDeclared }))
    for (const cell of rows.flat()) text += BLOCK + cell.text;
  else {
    for (const row of rows) for (const cell of row) cell.text = finished(cell.text);
    text = table(narrowed(rows)).replaceAll('  ', ` ${KEPT_SPACE}`);
  }
  return caption.join('') + BLOCK + text + BLOCK;
}

function spansOf(cell: Element, rowsLeft: number): Pick<Cell, 'columns' | 'rows'> {
  const [columns = 1, rows = 1] = [integer(cell, 'colspan'), integer(cell, 'rowspan')];
  return {
    columns: Math.min(Math.max(columns, 1), MAX_COLSPAN),
    rows: Math.min(rows === 0 ? rowsLeft : Math.max(rows, 1), rowsLeft),
  };
}

/** It has a heading or a table. */
const isPagePart = (text: string): boolean => /(?:^|\n)(?:#+|\|) /.test(text);

/** Many tables of data have no header, and receipts in mail say that they are layout, so the content decides. */
function isLayout(rows: Cell[][], { hasHeader, isDeclared }: { hasHeader: boolean; isDeclared: boolean }): boolean {
  if (rows.every((row) => row.length < 2)) return true;
  if (rows.some((row) => row.some(({ text }) => text.length > HUGE_CELL && isPagePart(text)))) return true;
  if (hasHeader && rows.length > 1) return false;
  const filled = rows.map((row) => row.map(({ text }) => tidy(text)).filter(Boolean));
  const full = filled.filter((row) => row.length > 1);
  if (isDeclared && full.length > 1) return false;
  if (full.length === 0) return !isDeclared || filled.flat().length < 2;
  if (filled.flat().some((text) => text.length > LONG_CELL && isPagePart(text))) return true;
  return full.length === 1 && full.flat().some((text) => text.includes(BLOCK) || isPagePart(text));
}

/** Without the columns in which no cell starts, such as those that `colspan="100"` makes. */
function narrowed(rows: Cell[][]): Cell[][] {
  if (rows.every((row) => row.every(({ columns = 1 }) => columns === 1))) return rows;
  const coveredUntil = new Map<number, number>();
  let steps = 0;
  const placed = rows.map((row, top) => {
    let next = 0;
    return row.map(({ text, columns = 1, rows: height = 1 }) => {
      for (; (coveredUntil.get(next) ?? 0) > top; steps++) next++;
      const left = next;
      next += columns;
      if (height > 1) for (let at = left; at < next; at++, steps += 10) coveredUntil.set(at, top + height);
      if (steps > MAX_STEPS) throw new Error(t`has a table whose cells span more than can be held. Split it.`);
      return { text, left, right: next, height };
    });
  });
  const starts = [...new Set(placed.flat().map(({ left }) => left))].sort((a, b) => a - b);
  const indexes = new Map(starts.map((left, index) => [left, index]));
  return placed.map((row) =>
    row.map(({ text, left, right, height }) => {
      const first = indexes.get(left) as number;
      let columns = 1;
      while ((starts[first + columns] ?? right) < right) columns++;
      return { text, columns, rows: height };
    }),
  );
}
