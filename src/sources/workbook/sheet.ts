import { t } from '../../system/language.js';
import { type Relation, relationId, relationsOf } from '../archive/relations.js';
import { childrenOf, type Element, eachElement, rootOf, textOf } from '../archive/xml.js';
import { damaged } from '../archive/zip.js';
import { MAX_CHARACTERS, tooMany } from '../limits.js';
import { isTrue } from '../office/package.js';
import { cellValue, type Kind } from './cell.js';
import { type Comment, commentsOf } from './comments.js';
import { columnOf, MAX_COLUMNS, type Range, rangeOf } from './ranges.js';
import { RowStore } from './row-store.js';
import type { SheetEntry, Workbook } from './workbook.js';

/** Excel's own limit. */
const MAX_ROWS = 1_048_576;
const MAX_RANGES = 1_000_000;
const PRINTED = /^(?:odd|even|first)(?:Header|Footer)$/;

/** The kind is left out for text, and the formula unless the value is in doubt. */
type StoredCell = [column: number, text: string, kind?: Kind, formula?: string];
type StoredRow = [number: number, cells: StoredCell[]];

export interface Link extends Range {
  url: string;
}

/** What a sheet's part holds. Rows are kept until its end, since merged cells and links are listed after them. */
export class Sheet {
  readonly rows = new RowStore<StoredRow>();
  readonly merges: Range[] = [];
  readonly links: Link[] = [];
  /** The ranges that were formatted as a table with a header. */
  readonly tables: Range[] = [];
  /** The texts at the top and bottom of its printed pages. */
  readonly margins = new Set<string>();
  /** The columns that have a value or a comment. */
  readonly used = new Set<number>();
  /** Of those that have a value. */
  readonly hiddenRows: number[] = [];
  /** The rows in which a formula has the value zero. */
  readonly zeroRows: number[] = [];
  private readonly isHiddenColumn = new Uint8Array(MAX_COLUMNS);
  /** A formula has a value other than zero. */
  private hasResults = false;
  private lastRow = 0;
  private length = 0;
  /** The rows that have a comment and are still to come, last first. */
  private readonly commented: number[];

  private constructor(
    private readonly workbook: Workbook,
    readonly name: string,
    readonly relations: Map<string, Relation>,
    readonly comments: Comment[],
  ) {
    this.commented = [...new Set(comments.map(({ top }) => top))].sort((a, b) => b - a);
    for (const { left } of comments) this.used.add(left);
  }

  static async read(workbook: Workbook, { name, part }: SheetEntry): Promise<Sheet> {
    const relations = await relationsOf(workbook.archive, part);
    const sheet = new Sheet(workbook, name, relations, await commentsOf(workbook, relations));
    const isWanted = ({ name }: Element, parents: string[]): boolean =>
      name === 'row'
        ? parents.at(-1) === 'sheetData'
        : name === 'col' || name === 'mergeCell' || name === 'hyperlink' || PRINTED.test(name);
    await eachElement(workbook.archive, part, isWanted, (element) => sheet.add(element));
    sheet.addCommentedRows(Number.POSITIVE_INFINITY);
    for (const { kind, target } of relations.values()) {
      if (kind !== 'table' || !workbook.archive.has(target)) continue;
      const { ref, headerRowCount } = (await rootOf(workbook.archive, target)).attributes;
      const range = rangeOf(ref);
      if (range && headerRowCount !== '0') sheet.tables.push(range);
    }
    return sheet;
  }

  /** Whether its formulas' zeros are values, or stand in for them. A program may give values to only some formulas. */
  get zeros(): 'real' | 'doubtful' | 'false' {
    const { isUncomputed, wasComputed } = this.workbook;
    if (!isUncomputed) return 'real';
    if (!this.hasResults) return 'false';
    return wasComputed ? 'real' : 'doubtful';
  }

  /** Of those that have a value. */
  get hiddenColumns(): number[] {
    return [...this.used].filter((column) => this.isHiddenColumn[column]).sort((a, b) => a - b);
  }

  private add(element: Element): void {
    this.workbook.signal?.throwIfAborted();
    const range = element.name === 'row' ? undefined : rangeOf(element.attributes.ref);
    if (element.name === 'row') this.addRow(element);
    else if (element.name === 'col') this.addColumns(element);
    else if (PRINTED.test(element.name)) this.margins.add(textOf(element));
    else if (range && element.name === 'mergeCell') this.merges.push(range);
    else if (range) {
      const { target, isExternal } = this.relations.get(relationId(element)) ?? {};
      const { location } = element.attributes;
      if (isExternal) this.links.push({ ...range, url: target + (location ? `#${location}` : '') });
    }
    if (this.merges.length + this.links.length + this.margins.size > MAX_RANGES)
      throw tooMany(MAX_RANGES, t`merged cells and links in a sheet`);
  }

  private addColumns({ attributes: { min, max = min, hidden, width } }: Element): void {
    if (isTrue(hidden) || width === '0')
      this.isHiddenColumn.fill(1, Math.max(0, Number(min) - 1), Math.max(0, Number(max)));
  }

  private addRow(row: Element): void {
    const written = childrenOf(row, 'c');
    const number = Number(
      row.attributes.r ?? /\d+$/.exec(written[0]?.attributes.r?.slice(0, 12) ?? '')?.[0] ?? this.lastRow + 1,
    );
    const cells: StoredCell[] = [];
    let column = -1;
    for (const cell of written) {
      column = cell.attributes.r ? columnOf(cell.attributes.r) : column + 1;
      if (cell.children.length === 0) continue;
      if (!(column >= 0 && column < MAX_COLUMNS)) throw damaged(t`sheet "${this.name}" has a cell in no column`);
      const { text, kind, formula } = cellValue(cell, this.workbook);
      if (formula !== undefined && kind !== 'zero' && kind !== 'uncomputed') this.hasResults = true;
      this.length += text.length + 1;
      if (this.length > MAX_CHARACTERS) throw tooMany(MAX_CHARACTERS, t`characters in a sheet`);
      if (text.trim() === '') continue;
      const url = formula && /^HYPERLINK\("([^"#][^"]*)"\s*[,)]/i.exec(formula)?.[1];
      if (url) this.links.push({ top: number, bottom: number, left: column, right: column, url });
      this.used.add(column);
      cells.push(
        kind === 'text'
          ? [column, text]
          : kind === 'zero'
            ? [column, text, kind, formula?.slice(0, 201)]
            : [column, text, kind],
      );
    }
    const isInOrder = Number.isInteger(number) && number > this.lastRow && number <= MAX_ROWS;
    if (!isInOrder && cells.length > 0) throw damaged(t`the rows of sheet "${this.name}" are out of order`);
    if (isInOrder) this.lastRow = number;
    if (cells.length === 0) return;
    if (isTrue(row.attributes.hidden) || row.attributes.ht === '0') this.hiddenRows.push(number);
    if (cells.some(([, , kind]) => kind === 'zero')) this.zeroRows.push(number);
    this.addCommentedRows(number);
    this.rows.add([number, cells]);
  }

  /** Those above a row that has values. */
  private addCommentedRows(next: number): void {
    while (this.commented.length > 0 && (this.commented.at(-1) ?? 0) <= next) {
      const number = this.commented.pop() as number;
      if (number < next) this.rows.add([number, []]);
    }
  }
}
