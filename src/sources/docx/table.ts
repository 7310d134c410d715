import { attribute, childOf, childrenOf, descendantsOf, type Element, textOf } from '../archive/xml.js';
import type { Cell } from '../markup.js';
import { type Block, joined, type Row, tableBlock } from '../office/blocks.js';
import { bounded, contentOf } from '../office/package.js';
import type { Look } from '../office/runs.js';
import { unwrapped } from './fields.js';
import { changed, settingOf } from './styles.js';

const MAX_SPAN = 256;

/** Takes its rows one at a time, so that a long table is never held as XML. */
export class Table {
  private readonly rows: Row[] = [];
  /** The cells of the last row, by their first column. */
  private above = new Map<number, Required<Cell>>();
  private first: Block[] = [];
  private count = 0;

  constructor(
    private readonly readCell: (cell: Element, look: Look) => Block[],
    private readonly look: Look,
  ) {}

  add(elements: Element[], look: Look = this.look): void {
    for (const element of unwrapped(elements)) {
      if (element.name === 'tr') this.addRow(element, changedBy(childOf(element, 'trPr'), look));
      else if (!element.name.startsWith('tbl')) this.add(contentOf(element), changed(element.name, look));
    }
  }

  /** A table of one cell is only a frame around its text. */
  finish(): Block[] {
    return this.count === 1 ? this.first : [tableBlock(this.rows)];
  }

  private addRow(row: Element, look: Look): void {
    let column = bounded(settingOf(row, 'trPr', 'gridBefore'), 0, MAX_SPAN);
    const cells: Cell[] = column > 0 ? [{ text: '', columns: column }] : [];
    const here: typeof this.above = new Map();
    let left: Required<Cell> | undefined;
    let isOnNewPage = false;
    for (const element of unwrapped(contentOf(row)).filter(({ name }) => name === 'tc')) {
      const properties = childOf(element, 'tcPr');
      const columns = bounded(settingOf(properties, 'gridSpan'), 1, MAX_SPAN);
      const continues = (name: string): boolean => {
        const merge = childOf(properties, name);
        // Text in a merged cell is kept, though Word does not show it.
        return merge !== undefined && attribute(merge, 'val') !== 'restart' && !hasWords(element);
      };
      const over = this.above.get(column);
      if (over?.columns === columns && continues('vMerge')) {
        // Word records a row's page break in its first cell, even if that is merged away.
        isOnNewPage ||= column === 0 && descendantsOf(element, 'lastRenderedPageBreak').length > 0;
        over.rows++;
        here.set(column, over);
        left = undefined;
      } else if (left && continues('hMerge')) {
        left.columns += columns;
      } else {
        const blocks = this.readCell(element, changedBy(properties, look));
        if (++this.count === 1) this.first = blocks;
        left = { text: joined(blocks), columns, rows: 1 };
        cells.push(left);
        here.set(column, left);
      }
      column += columns;
    }
    this.rows.push({ cells, isOnNewPage });
    this.above = here;
  }
}

const changedBy = (properties: Element | undefined, look: Look): Look =>
  childrenOf(properties).reduce((own, { name }) => changed(name, own), look);

const hasWords = (cell: Element): boolean => descendantsOf(cell, 't').some((text) => textOf(text).trim());
