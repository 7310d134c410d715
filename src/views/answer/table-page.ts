import type { RecordKey } from '../../board/record-key.js';
import { readableHeader } from '../../report/cells.js';
import { asDelimited } from '../../report/formats/delimited.js';
import { asWorkbook, countsGrid } from '../../report/formats/workbook.js';
import { gridOf, type Sheet, sourceOf } from '../../report/sheets.js';
import { WORDS, withPlace } from '../../report/words.js';
import { own } from '../../results/records.js';
import { cellOf, cellText, countsOf, headerOf, type TableRecord } from '../../results/table.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import { clip, type Language } from '../../system/text.js';
import type { OpenAnswer } from './open-answer.js';
import { type Selection, select, textOrNull } from './selection.js';

const ROWS_A_PAGE = 50;
const CELL_LENGTH = 400;

export interface ShownValue {
  /** Null is "not stated". */
  text: string | null;
  mark?: 'corrected' | 'doubted' | 'conflict';
  /** What it was before it was corrected. */
  was?: string | null;
}

export interface TablePage {
  /** Those before the fields, with the source's if rows have to be told apart by it. */
  columns: string[];
  fields: string[];
  rows: { key: RecordKey; inputs: string[]; values: ShownValue[] }[];
  /** How many records the selection has. */
  count: number;
  page: number;
  pages: number;
}

export type TableQuery = Selection & { table: string };

export function tablePage(open: OpenAnswer, query: TableQuery & { page: number }, language: Language): TablePage {
  const sheet = sheetNamed(open, query.table);
  const records = select(sheet, query);
  const pages = Math.ceil(records.length / ROWS_A_PAGE);
  const page = Math.max(0, Math.min(query.page, pages - 1));
  const [header, fields] = [readableHeader(sheet), Object.keys(sheet.fields)];
  const hasSource = header.length > headerOf(sheet).length;
  const rows = records.slice(page * ROWS_A_PAGE, (page + 1) * ROWS_A_PAGE).map((record) => ({
    key: keyOf(open, record),
    inputs: [
      ...(hasSource ? [withPlace(sourceOf(sheet, record), record, WORDS[language])] : []),
      ...sheet.columns.map((name) => clip(cellText(cellOf(record, name)), CELL_LENGTH)),
    ],
    values: fields.map((name) => shownValue(record, name)),
  }));
  return { columns: header.slice(0, header.length - fields.length), fields, rows, count: records.length, page, pages };
}

/** The selection, as an output of that format has a table. */
export async function tableFile(open: OpenAnswer, query: TableQuery & { format: 'csv' | 'xlsx' }): Promise<Uint8Array> {
  const whole = sheetNamed(open, query.table);
  const sheet = { ...whole, records: select(whole, query) };
  const grid = gridOf(sheet);
  const chunks: Uint8Array[] = [];
  if (query.format === 'csv')
    for (const text of asDelimited(grid, ',', () => {})) chunks.push(Buffer.from(redact(text)));
  else {
    const refuse = (): never => {
      throw new InputError(t`${sheet.name} passes a limit of Excel, which would cut it. Download it as CSV.`);
    };
    const counts = countsGrid(countsOf(sheet), WORDS[open.answer.language]);
    for await (const chunk of asWorkbook([grid, ...counts], refuse)) chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function sheetNamed({ answer }: OpenAnswer, name: string): Sheet {
  const sheet = answer.sheets.find((one) => one.name === name);
  if (!sheet) throw new InputError(t`The results have no table "${name}".`);
  return sheet;
}

function keyOf({ reading }: OpenAnswer, { origin }: TableRecord): RecordKey {
  const keyed = reading.records.get(origin?.subtask ?? '');
  const record = keyed?.table.records[origin?.index ?? 0];
  if (!keyed || !record) throw new Error('A record of a table has no subtask.');
  return keyed.keyOf(record);
}

function shownValue(record: TableRecord, name: string): ShownValue {
  const short = (cell: unknown): string | null => textOrNull(typeof cell === 'string' ? clip(cell, CELL_LENGTH) : cell);
  const text = short(cellOf(record, name));
  const before = own(record.corrected, name);
  if (before) return { text, mark: 'corrected', was: short(before.value) };
  if (own(record.evidence, name)?.outcome === 'missing') return { text, mark: 'doubted' };
  return own(record.conflicts, name) ? { text, mark: 'conflict' } : { text };
}
