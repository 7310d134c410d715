import type { Counts } from '../../results/table.js';
import type { Answer } from '../answer.js';
import { countedValues, countRows, readableHeader, readableRows } from '../cells.js';
import { documentOf } from '../document.js';
import { linkTo } from '../reference-list.js';
import type { Sheet } from '../sheets.js';
import { literal, markdownTable } from '../table.js';
import { figure, WORDS, type Words } from '../words.js';

const MAX_ROWS = 200;
/** Of a table that has more. */
const FIRST_ROWS = 20;

export function isTooLong({ records }: Sheet): boolean {
  return records.length > MAX_ROWS;
}

/** `homes` gives the file that holds each long table whole. */
export function* asMarkdown(answer: Answer, file: string, homes: Map<Sheet, string>): Generator<string> {
  const words = WORDS[answer.language];
  for (const block of documentOf(answer, file)) {
    if (typeof block === 'string') yield block;
    else if ('counts' in block) yield `\n${(block.isAnswer ? countsTable : countsLine)(block.counts, words)}\n`;
    else {
      const home = isTooLong(block.sheet) && homes.get(block.sheet);
      yield `\n${sheetTable(block.sheet, words)}${home ? ` ${words.wholeTable(linkTo({ source: home }, file))}` : ''}\n`;
    }
  }
}

export function sheetTable(sheet: Sheet, words: Words): string {
  const rows = [...readableRows(sheet, words, isTooLong(sheet) ? FIRST_ROWS : MAX_ROWS)];
  const table = markdownTable(readableHeader(sheet), rows, literal);
  return isTooLong(sheet) ? `${table}\n\n${words.firstRows(rows.length, sheet.records.length)}` : table;
}

export function countsTable(counts: Counts, words: Words): string {
  const [header, ...rows] = countRows(counts, words, MAX_ROWS);
  return markdownTable(header, rows, literal);
}

function countsLine(counts: Counts, words: Words): string {
  const values = countedValues(counts, words, FIRST_ROWS).map(({ label, count }) => `${label} ×${figure(count)}`);
  return `**${literal(counts.field)}**${words.colon}${literal(values.join(', '))}`;
}
