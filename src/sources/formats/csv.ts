import type { Document } from '../document.js';
import { DELIMITERS, type Layout, layoutOf, widthOf } from '../rows/csv-layout.js';
import { eachCsvRow, isFilled } from '../rows/csv-rows.js';
import { RowWriter } from '../rows/row-writer.js';

/** Excel's way to name the delimiter. It does not show the line as a row. */
const SEP_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)/i;
const UNCLOSED = 'opens a quote that is not closed. Close it, and write a quote inside a cell as "".';

/** A row for each one below the header that is not blank. Cells stay text, and those that a row lacks are empty. */
export function csvDocument(text: string, format: 'csv' | 'tsv'): Document {
  const [sepLine = '', named] = SEP_LINE.exec(text) ?? [];
  const bytes = Buffer.from(text.slice(sepLine.length));
  const layout = layoutOf(bytes, named ?? (format === 'tsv' && text.includes('\t') ? '\t' : undefined));
  const { delimiter, header } = layout;
  const kept = usedColumns(bytes, layout);
  const writer = new RowWriter();
  writer.addColumns(kept.map((index) => header.cells[index] ?? ''));
  eachCsvRow(bytes, delimiter, ({ number, cells }) => {
    if (number <= header.number) {
      // That row may be the real header.
      if (!cells) throw new Error(`row ${number} ${UNCLOSED}`);
      return;
    }
    if (!cells) return writer.addProblem(number, `the row ${UNCLOSED}`);
    const width = widthOf({ number, cells });
    if (width > header.cells.length) return writer.addProblem(number, tooWide(width, layout));
    writer.addRow(
      number,
      kept.map((index, column) => [column, cells[index] ?? '']),
    );
  });
  return writer.document();
}

/** The indexes of the columns that have a name or a value. Spreadsheets save empty ones too. */
function usedColumns(bytes: Buffer, { delimiter, header }: Layout): number[] {
  const used = header.cells.map(isFilled);
  if (used.includes(false)) {
    eachCsvRow(bytes, delimiter, ({ number, cells = [] }) => {
      if (number <= header.number || widthOf({ number, cells }) > used.length) return;
      for (const [index, cell] of cells.entries()) if (isFilled(cell)) used[index] = true;
    });
  }
  return used.flatMap((isUsed, index) => (isUsed ? [index] : []));
}

function tooWide(width: number, { delimiter, header }: Layout): string {
  return `the row has ${width} cells, and the header in row ${header.number} has ${header.cells.length}. Put quotes around a cell that holds a ${DELIMITERS[delimiter] ?? delimiter}, or correct the header.`;
}
