import stringWidth from 'fast-string-width';
import { countsOf } from '../results/table.js';
import { shortNamesOf } from '../sources/short-names.js';
import { clip, oneLine } from '../system/text.js';
import type { Answer } from './answer.js';
import { countRows, readableHeader, readableRows } from './cells.js';
import { textsOf } from './findings.js';
import { numbersCited } from './marks.js';
import type { Sheet } from './sheets.js';
import { fit, markdownTable } from './table.js';
import { WORDS, type Words, withPlace } from './words.js';

const ROWS = 10;
/** Of a table whose counts follow it. */
const ROWS_BEFORE_COUNTS = 5;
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
  if (opening === 'synthesis') return withReferences(textStart([synthesis?.text ?? '']), answer);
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

/** A number such as [2] means nothing in a terminal without the source that it stands for. */
function withReferences(text: string, { citations, language }: Answer): string {
  const all = citations?.references ?? [];
  const numbers = new Set(numbersCited(text));
  const cited = all.filter(({ number }) => numbers.has(number));
  if (cited.length === 0) return text;
  const names = shortNamesOf(all.map(({ source }) => source));
  const lines = cited.slice(0, ROWS).map((one) => {
    const name = clip(oneLine(names.get(one.source) ?? one.source), WIDTH);
    return `[${one.number}] ${withPlace(name, one, WORDS[language])}`;
  });
  return [text, '', ...lines, ...(cited.length > ROWS ? ['…'] : [])].join('\n');
}

/** Of a wide table, the first column and then the fields, which are what was asked for, as `count_by` is. */
function tableStart(sheet: Sheet, words: Words): string {
  const header = readableHeader(sheet);
  const from = Math.max(1, header.length - Math.max(COLUMNS - 1, Object.keys(sheet.fields).length));
  const kept = (row: string[]): string[] =>
    row.length > COLUMNS ? [row[0] as string, ...row.slice(from, from + COLUMNS - 1), '…'] : row;
  const counts = sheet.count_by ? countsOf(sheet).slice(0, TABLES) : [];
  const rows = counts.length > 0 ? ROWS_BEFORE_COUNTS : ROWS;
  const more = sheet.records.length - rows;
  const table = narrow([kept(header), ...Array.from(readableRows(sheet, words, rows), kept)]);
  const start = more > 0 ? `${table}\n${words.moreRows(more)}` : table;
  return [start, ...counts.map((one) => narrow(countRows(one, words, ROWS)))].join('\n\n');
}

/** A cell that is cut keeps its marks. */
function narrow([header, ...rows]: [string[], ...string[][]]): string {
  const width = widestCell([header, ...rows]);
  return markdownTable(header, rows, (cell) => fit(cell.replace(MARKS, ''), width) + MARKS.exec(cell)?.[0]);
}

/** The room that the narrow columns leave is shared among the wide ones. */
function widestCell(rows: [string[], ...string[][]]): number {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => stringWidth(fit(row[column] ?? '', WIDTH)))));
  let room = WIDTH;
  for (const [index, width] of widths.sort((a, b) => a - b).entries()) {
    const share = Math.floor(room / (widths.length - index));
    if (width > share) return share;
    room -= width;
  }
  return WIDTH;
}
