import { countsOf } from '../results/table.js';
import { clip, oneLine } from '../system/text.js';
import type { Answer } from './answer.js';
import { countRows, readableHeader, readableRows } from './cells.js';
import { textsOf } from './findings.js';
import type { Sheet } from './sheets.js';
import { fit, markdownTable } from './table.js';
import { WORDS, type Words } from './words.js';

const ROWS = 10;
const COLUMNS = 6;
const TABLES = 3;
const WIDTH = 110;
const TEXT_LENGTH = 800;
const MARKS = /(?: ⚠️)?(?: ‡)?$/;

/** The start of the answer, small enough for a terminal or an agent. It is indented, so no line can pass for ours. */
export function glimpseOf(answer: Answer): string {
  return startOf(answer).replace(/^(?=.)/gm, '  ');
}

function startOf(answer: Answer): string {
  const { opening, synthesis, language } = answer;
  const words = WORDS[language];
  const sheets = answer.sheets.filter(({ records }) => records.length > 0);
  const few = (tables: { name: string; text: string }[]): string =>
    tables.map(({ name, text }) => (sheets.length > 1 ? `${oneLine(name)}\n${text}` : text)).join('\n\n');
  if (opening === 'synthesis') return textStart([synthesis?.text ?? '']);
  if (opening === 'text') return textStart(startingTexts(answer));
  if (opening === 'table')
    return few(sheets.slice(0, TABLES).map((sheet) => ({ name: sheet.name, text: tableStart(sheet, words) })));
  const counts = opening === 'counts' ? sheets.flatMap(countsOf).slice(0, TABLES) : [];
  return few(counts.map((one) => ({ name: one.table, text: narrow(countRows(one, words, ROWS)) })));
}

/** The first writer's text or, if that is a member of a family, the family's. */
function* startingTexts(answer: Answer): Generator<string> {
  const [first] = answer.writers;
  const head = first?.subtask.plan?.family?.head;
  for (const share of answer.writers)
    if (share === first || (head && share.subtask.plan?.family?.head === head)) yield* textsOf(answer, share);
}

function textStart(texts: Iterable<string>): string {
  let start = '';
  for (const text of texts) {
    start += `${text.slice(0, 2 * TEXT_LENGTH)}\n`;
    if (start.length > TEXT_LENGTH) break;
  }
  const lines = clip(start.trim(), TEXT_LENGTH).split('\n').map(oneLine);
  return (lines.length > 2 * ROWS ? [...lines.slice(0, 2 * ROWS), '…'] : lines).join('\n');
}

/** Of a wide table, the first column and then the fields, which are what was asked for. */
function tableStart(sheet: Sheet, words: Words): string {
  const header = readableHeader(sheet);
  const from = Math.max(1, header.length - Math.max(COLUMNS - 1, Object.keys(sheet.fields).length));
  const kept = (row: string[]): string[] =>
    row.length > COLUMNS ? [row[0] as string, ...row.slice(from, from + COLUMNS - 1), '…'] : row;
  const more = sheet.records.length - ROWS;
  const table = narrow([kept(header), ...Array.from(readableRows(sheet, words, ROWS), kept)]);
  return more > 0 ? `${table}\n${words.moreRows(more)}` : table;
}

/** A cell that is cut keeps its marks. */
function narrow([header, ...rows]: [string[], ...string[][]]): string {
  const width = Math.floor(WIDTH / header.length);
  return markdownTable(header, rows, (cell) => fit(cell.replace(MARKS, ''), width) + MARKS.exec(cell)?.[0]);
}
