import { attribute, childrenOf, type Element } from '../archive/xml.js';
import type { Cell } from '../markup.js';
import { type Block, BREAKS, joined, type Row, tableBlock } from '../office/blocks.js';
import { bounded } from '../office/package.js';

const MAX_COLUMNS = 16_384;
const MAX_ROWS = 1_048_576;
/** What a cell costs beside its text. */
const CELL_CHARACTERS = 30;
/** A repeated row costs the file nothing to ask for, so it counts for more. */
const ROW_CHARACTERS = 1000;

/** `spend` is told of the text that repeats make, and throws if that is too much. */
export function readTable(
  table: Element,
  readCell: (cell: Element) => Block[],
  spend: (characters: number) => void,
): Block[] {
  const rows: Row[] = [];
  const read: Block[][] = [];
  /** By column, the row before which a cell from above covers it. */
  const coveredUntil: number[] = [];
  let lastCovered = 0;
  let isOnNewPage = false;
  for (const row of rowsOf(table)) {
    if (row.name === 'soft-page-break') {
      isOnNewPage = true;
      continue;
    }
    const cells: Cell[] = [];
    let [column, empty] = [0, 0];
    for (const element of childrenOf(row).filter(({ name }) => name.endsWith('table-cell'))) {
      const isCovered = element.name === 'covered-table-cell';
      const blocks = isCovered ? [] : readCell(element);
      if (!isCovered) read.push(blocks);
      const text = joined(blocks);
      const columns = bounded(attribute(element, 'number-columns-spanned'), 1, MAX_COLUMNS);
      const height = bounded(attribute(element, 'number-rows-spanned'), 1, MAX_ROWS);
      const repeats = bounded(attribute(element, 'number-columns-repeated'), 1, MAX_COLUMNS);
      spend(repeats * columns * (text ? text.length + CELL_CHARACTERS : 1));
      for (let repeat = 0; repeat < repeats; repeat++, column++) {
        if (isCovered && (coveredUntil[column] ?? 0) > rows.length) continue;
        // A row often ends with thousands of empty cells, so they wait for one that is not.
        if (!text && columns === 1 && height === 1) {
          empty++;
          continue;
        }
        spend(empty * CELL_CHARACTERS);
        for (; empty > 0; empty--) cells.push({ text: '' });
        cells.push({ text, columns, rows: height });
        lastCovered = Math.max(lastCovered, rows.length + height);
        for (let right = 0; right < columns; right++) coveredUntil[column + right] = rows.length + height;
      }
    }
    rows.push({ cells, isOnNewPage });
    isOnNewPage = false;
    const again = cells.map((cell) => ({ ...cell, text: cell.text.replace(BREAKS, '') }));
    const asked = bounded(attribute(row, 'number-rows-repeated'), 1, MAX_ROWS) - 1;
    // Empty rows matter only while a cell from above spans them.
    const repeats = cells.length > 0 ? asked : Math.min(asked, Math.max(0, lastCovered - rows.length));
    spend(repeats * cells.reduce((sum, { text }) => sum + text.length + CELL_CHARACTERS, ROW_CHARACTERS));
    for (let repeat = 0; repeat < repeats; repeat++) rows.push({ cells: again });
  }
  // A table of one cell is only a frame around its text.
  const isFrame = read.length === 1 && rows.length === 1 && rows[0]?.cells.length === 1 && !rows[0].isOnNewPage;
  return isFrame ? (read[0] as Block[]) : [tableBlock(rows)];
}

function rowsOf(holder: Element): Element[] {
  return childrenOf(holder).flatMap((child) => {
    if (child.name === 'table-row' || child.name === 'soft-page-break') return child;
    return /^table-(?:header-rows|rows|row-group)$/.test(child.name) ? rowsOf(child) : [];
  });
}
