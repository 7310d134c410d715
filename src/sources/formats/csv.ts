import { t } from '../../system/language.js';
import type { Document, Span } from '../document.js';
import { tooMany } from '../limits.js';
import type { Reader } from '../reader.js';
import { delimiterName, type Layout, layoutOf } from '../rows/csv-layout.js';
import { type CsvRow, eachCsvRow, unclosedQuote } from '../rows/csv-rows.js';
import { valueInHeader, widthOf } from '../rows/header.js';
import { MAX_ROWS, RowWriter } from '../rows/row-writer.js';
import { type BodyRow, Survey } from '../rows/survey.js';
import { writeTable } from '../rows/table.js';
import { tableText } from '../rows/table-text.js';
import { textDocument } from './text.js';

type Kind = 'csv' | 'tsv';

/** A row that waits for the survey to end. One string takes far less memory than its cells. */
interface HeldRow {
  number: number;
  joined?: string;
  problem?: string;
}
/** No text holds it. */
const BETWEEN = '\0';

export const csvDocument: Reader = (bytes, context) => withPlaces(textDocument(bytes, context), 'csv');
export const tsvDocument: Reader = (bytes, context) => withPlaces(textDocument(bytes, context), 'tsv');
export const csvRows: Reader = (bytes, context) => rowsOf(tableText(bytes, context), 'csv');
export const tsvRows: Reader = (bytes, context) => rowsOf(tableText(bytes, context), 'tsv');

/** Excel's way to name the delimiter. It does not show the line as a row. */
const SEP_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)/i;

/** `bytes` are those of the text from `offset` on. */
function opened(text: string, kind: Kind): { bytes: Buffer; offset: number; layout: Layout } {
  const [sepLine = '', named] = SEP_LINE.exec(text) ?? [];
  const bytes = Buffer.from(text.slice(sepLine.length));
  const layout = layoutOf(bytes, named ?? (kind === 'tsv' && text.includes('\t') ? '\t' : undefined));
  return { bytes, offset: sepLine.length, layout };
}

/** The text stays as it was written, since patterns are run over it. */
function withPlaces({ text }: Document, kind: Kind): Document {
  try {
    return { text, places: spansOf(text, kind) };
  } catch {
    // What cannot be split into rows is still text.
    return { text, places: [] };
  }
}

function spansOf(text: string, kind: Kind): Span[] {
  const { bytes, offset, layout } = opened(text, kind);
  const { header, top } = layout;
  const headings = valueInHeader(header.names) ? [] : header.rows;
  const spans: Span[] = [];
  let [read, characters] = [0, offset];
  const characterAt = (byte: number): number => {
    characters += bytes.toString('utf8', read, byte).length;
    read = byte;
    return characters;
  };
  const add = ({ number: row, start, end }: CsvRow): void => {
    if (spans.length > MAX_ROWS) throw tooMany(MAX_ROWS, t`rows`);
    const [from, to] = [characterAt(start), characterAt(end)];
    spans.push({
      row,
      from,
      to: text[to - 1] === '\n' ? to - 1 : to,
      ...(headings.includes(row) && { heading: true }),
    });
  };
  eachCsvRow(bytes.subarray(0, top.start), layout, add);
  eachCsvRow(bytes, layout, add, top);
  return spans;
}

/** A row for each one below the header that is not blank. */
function rowsOf(text: string, kind: Kind): Document {
  const { bytes, layout } = opened(text, kind);
  const { header, top, delimiter } = layout;
  const held: HeldRow[] = [];
  const survey = new Survey(header);

  const add = (row: CsvRow): void => {
    const { number, cells } = row;
    if (header.rows.includes(number)) return;
    if (held.length === MAX_ROWS) throw tooMany(MAX_ROWS, t`rows`);
    if (!cells) held.push({ number, problem: t`the row ${unclosedQuote()}` });
    else if (widthOf(row) > header.names.length) held.push({ number, problem: tooWide(row, layout) });
    else {
      survey.see({ number, cells });
      held.push({ number, joined: cells.join(BETWEEN) });
    }
  };
  // From the header on, because the parser is several times slower on rows that are not as long as its first.
  eachCsvRow(bytes, layout, add, top);
  const writer = new RowWriter();
  writeTable(writer, { body: released(held), survey, delimiter });
  return writer.document();
}

function* released(held: HeldRow[]): Generator<BodyRow> {
  for (const { number, joined = '', problem } of held) yield { number, cells: joined.split(BETWEEN), problem };
}

function tooWide(row: CsvRow, { delimiter, header, top }: Layout): string {
  return t`the row has ${widthOf(row)} cells, and the header in row ${top.number} has ${header.names.length}. Put quotes around a cell that holds a ${delimiterName(delimiter)}, or correct the header.`;
}
