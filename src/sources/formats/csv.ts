import type { Document } from '../document.js';
import type { Reader } from '../reader.js';
import { DELIMITERS, type Layout, layoutOf } from '../rows/csv-layout.js';
import { type CsvRow, eachCsvRow, isFilled, UNCLOSED_QUOTE, widthOf } from '../rows/csv-rows.js';
import { RowWriter } from '../rows/row-writer.js';
import { tableText } from '../rows/table-text.js';
import { textDocument } from './text.js';

export const csvDocument = textDocument;
export const tsvDocument = textDocument;
export const csvRows: Reader = (bytes, context) => rowsOf(tableText(bytes, context), 'csv');
export const tsvRows: Reader = (bytes, context) => rowsOf(tableText(bytes, context), 'tsv');

/** Excel's way to name the delimiter. It does not show the line as a row. */
const SEP_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)/i;

/** A row for each one below the header that is not blank. Cells stay text, and those that a row lacks are empty. */
function rowsOf(text: string, format: 'csv' | 'tsv'): Document {
  const [sepLine = '', named] = SEP_LINE.exec(text) ?? [];
  const bytes = Buffer.from(text.slice(sepLine.length));
  const layout = layoutOf(bytes, named ?? (format === 'tsv' && text.includes('\t') ? '\t' : undefined));
  const names = layout.header.cells;
  const kept = usedColumns(bytes, layout);
  const writer = new RowWriter();
  writer.addColumns(kept.map((index) => names[index] ?? ''));
  eachBodyRow(bytes, layout, (row) => {
    const { number, cells } = row;
    if (!cells) return writer.addProblem(number, `the row ${UNCLOSED_QUOTE}`);
    if (widthOf(row) > names.length) return writer.addProblem(number, tooWide(row, layout));
    const values = kept.map((index, column): [number, string] => [column, cells[index] ?? '']);
    writer.addRow(number, values);
  });
  return writer.document();
}

/** Starts at the header, because the parser is several times slower on rows that are not as long as its first. */
function eachBodyRow(bytes: Buffer, { delimiter, header }: Layout, visit: (row: CsvRow) => void): void {
  eachCsvRow(bytes, delimiter, (row) => row.number === header.number || visit(row), header);
}

/** The indexes of the columns that have a name or a value. Spreadsheets save empty ones too. */
function usedColumns(bytes: Buffer, layout: Layout): number[] {
  const used = layout.header.cells.map(isFilled);
  if (used.includes(false)) {
    eachBodyRow(bytes, layout, (row) => {
      if (widthOf(row) > used.length) return;
      for (const [index, cell] of row.cells?.entries() ?? []) if (isFilled(cell)) used[index] = true;
    });
  }
  return used.flatMap((isUsed, index) => (isUsed ? [index] : []));
}

function tooWide(row: CsvRow, { delimiter, header }: Layout): string {
  return `the row has ${widthOf(row)} cells, and the header in row ${header.number} has ${header.cells.length}. Put quotes around a cell that holds a ${DELIMITERS[delimiter] ?? delimiter}, or correct the header.`;
}
