import { t } from '../../system/language.js';
import type { Unread } from '../document.js';
import { comment } from '../markup.js';
import { describePlaces } from '../place.js';
import { type Header, isValue } from '../rows/header.js';
import { type BodyRow, Survey } from '../rows/survey.js';
import type { Table } from '../rows/table.js';
import { doubtsOf } from './doubts.js';
import { drawingsOf } from './drawings.js';
import { Grid, type GridRow, isBanner, spreadOut } from './grid.js';
import { columnName, type Range } from './ranges.js';
import { Sheet } from './sheet.js';
import { headerOf } from './sheet-header.js';
import { hasEmbeddedFile, noSavedValue, objectInCell, unreadEmbedded } from './unread.js';
import type { SheetEntry, Workbook } from './workbook.js';

const readAsText = (): string => t`To read it, leave out "each: row".`;

interface SheetTable {
  /** Undefined if no cell has a value. */
  table?: Table;
  hasRows: boolean;
  gaps: Unread[];
  notices: string[];
}

export async function sheetTable(workbook: Workbook, entry: SheetEntry): Promise<SheetTable> {
  const sheet = await Sheet.read(workbook, entry);
  const grid = new Grid(sheet);
  const header = headerOf(grid);
  const at = (sentence: string, row?: number): string =>
    t`${describePlaces([{ sheet: entry.name, row }])}: ${sentence}`;
  const [gaps, notices]: [string[], string[]] = [[], doubtsOf(sheet)];
  let hasRows = false;
  for (const row of header ? grid : []) {
    const isBody = row.number > (header?.rows.at(-1) ?? 0);
    if (header?.rows.includes(row.number) && row.unread[0]) gaps.push(at(problemOf(row.unread[0]), row.number));
    hasRows ||= isBody;
    const shared =
      isBody && !isBanner(row) && row.spreads.find((one) => !one.isTop && one.isTyped && isAmount(one.text));
    if (shared)
      notices.push(
        at(
          t`repeats "${shared.text}" from a merged cell, so a sum counts it again. If it is an amount, unmerge it.`,
          row.number,
        ),
      );
    if (shared || (hasRows && sheet.merges.length === 0)) break;
  }
  const drawings = await drawingsOf(workbook.archive, sheet.relations);
  if (drawings.some((one) => one.kind === 'picture' && (!header || (one.isLarge && !one.description.trim()))))
    gaps.push(at(t`has a picture, which is in no row. ${readAsText()}`));
  if (drawings.some(({ kind }) => kind === 'text'))
    notices.push(at(t`has a text box, which is in no row. ${readAsText()}`));
  if (hasEmbeddedFile(sheet)) gaps.push(at(unreadEmbedded()));
  if (entry.isHidden && hasRows)
    notices.push(at(t`is hidden, and its rows are read too. To leave it out, name the sheet to read.`));
  return { table: header && tableOf(grid, header), hasRows, gaps: gaps.map((reason) => ({ reason })), notices };
}

/** A cell's link and comments get columns of their own, so that its value can still be summed and compared. */
function tableOf(grid: Grid, header: Header): Table {
  const { sheet } = grid;
  const columnsWith = (ranges: Range[]): number[] => {
    const has = new Uint8Array(grid.width);
    for (const [from, to] of ranges.map((range) => grid.columnsOf(range))) has.fill(1, from, to + 1);
    return [...has.keys()].filter((at) => has[at]);
  };
  const [linked, commented] = [columnsWith(sheet.links), columnsWith(sheet.comments)];
  const named = (word: string) => (at: number) => `${header.names[at] ?? ''} ${word}`;
  const bodyRow = (row: GridRow): BodyRow => {
    const {
      number,
      typed,
      unread: [unread],
    } = row;
    if (unread)
      return { number, cells: [], problem: t`cell ${columnName(unread.column)}${number} ${problemOf(unread)}` };
    for (const { from, to, isTyped } of row.spreads) for (let at = from; at <= to; at++) typed[at] = isTyped;
    const links = linked.map((at) => row.links[at] ?? '');
    const comments = commented.map(
      (at) => row.comments[at]?.map((one) => comment(one.text, one.author)).join(' ') ?? '',
    );
    return { number, typed, cells: spreadOut(row).concat(links, comments) };
  };
  const body = {
    *[Symbol.iterator]() {
      for (const row of grid) if (row.number > (header.rows.at(-1) ?? 0)) yield bodyRow(row);
    },
  };
  const survey = new Survey(header, [...linked.map(named('link')), ...commented.map(named('comment'))]);
  for (const row of body) survey.see(row);
  return { sheet: sheet.name, body, survey };
}

function problemOf({ isFormula }: { isFormula: boolean }): string {
  return isFormula ? noSavedValue() : objectInCell();
}

function isAmount(text: string): boolean {
  return isValue(text) && !/\d[-:]\d/.test(text);
}
