import { parse } from 'lossless-json';
import { isRecord } from '../../system/documents.js';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { fold, oneLine } from '../../system/text.js';
import type { Document } from '../document.js';
import type { ReadContext } from '../reader.js';
import { RowWriter, tidyName } from '../rows/row-writer.js';
import { Spellings } from '../rows/spellings.js';
import { tableText } from '../rows/table-text.js';

type Rewrite = (column: number, text: string) => string;

/** A row for each line that is not blank. A row has only the keys that its line has. */
export function jsonlRows(bytes: Uint8Array, context: ReadContext): Document {
  const text = tableText(bytes, context);
  const spellings = new Spellings();
  let writer = written(text, (column, value) => {
    spellings.see(column, value);
    return value;
  });
  const { rewrites, notices } = spellings.settle(writer.columns);
  if (rewrites.some(Boolean)) writer = written(text, (column, value) => rewrites[column]?.(value) ?? value);
  writer.notices.push(...notices);
  return writer.document();
}

function written(text: string, rewrite: Rewrite): RowWriter {
  const writer = new RowWriter();
  const columns = new Map<string, number>();
  let firstProblem: string | undefined;
  let row = 0;
  for (const [whole] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    row++;
    // This also drops the BOM that joining two files leaves at the start of a line.
    const line = whole.trim();
    if (!line) continue;
    const object = objectIn(line);
    if (typeof object === 'string') {
      firstProblem ??= t`Line ${row} ${object}`;
      writer.addProblem(row, t`the line ${object}`);
      continue;
    }
    const keys = Object.keys(object);
    if (keys.some((key) => !columns.has(key))) placeKeys(inWrittenOrder(keys, line), columns, writer);
    let indexes = keys.map((key) => columns.get(key) ?? 0);
    if (columns.size > writer.columns.length && new Set(indexes).size < keys.length) {
      // Two spellings that shared a column are both in this line, so they are two keys after all.
      for (const [at, key] of keys.entries()) if (indexes.indexOf(indexes[at] ?? 0) < at) columns.delete(key);
      placeKeys(keys, columns, writer);
      indexes = keys.map((key) => columns.get(key) ?? 0);
    }
    const cells = keys.map((key, at): [number, unknown] => {
      const [column, value] = [indexes[at] ?? 0, object[key]];
      return [column, typeof value === 'string' ? rewrite(column, value) : value];
    });
    cells.sort(([a], [b]) => a - b);
    writer.addRow(row, cells);
  }
  if (firstProblem && columns.size === 0) throw new Error(t`has no row. ${firstProblem}`);
  return writer;
}

/** Gives each new key of a line its column: that of the same name in another case, if the line leaves it free. */
function placeKeys(keys: string[], columns: Map<string, number>, writer: RowWriter): void {
  const taken = new Set(keys.map((key) => columns.get(key)));
  const free = new Map(writer.columns.flatMap((name, index) => (taken.has(index) ? [] : [[fold(name), index]])));
  const added: string[] = [];
  for (const key of keys.filter((one) => !columns.has(one))) {
    const name = fold(tidyName(key));
    columns.set(key, free.get(name) ?? writer.columns.length + added.push(key) - 1);
    free.delete(name);
  }
  writer.addColumns(added);
}

/** The line's object, or what is wrong with the line. */
function objectIn(line: string): Record<string, unknown> | string {
  let reason = '';
  try {
    const value = parse(line, null, { parseNumber: exactNumber });
    if (isRecord(value)) return value;
  } catch (error) {
    reason = t` (${error instanceof RangeError ? t`it nests too deeply` : oneLine(messageOf(error))})`;
  }
  return t`is not a JSON object${reason}. Write one whole object on each line.`;
}

/** A number that JSON would write with other digits, such as a long id or `1.10`, stays text. */
function exactNumber(digits: string): number | string {
  return String(Number(digits)) === digits ? Number(digits) : digits;
}

/** Sorts in place. An object lists keys such as `2024` first, wherever they stood. */
function inWrittenOrder(keys: string[], line: string): string[] {
  if (!/^\d+$/.test(keys[0] ?? '')) return keys;
  const marked = Object.keys(JSON.parse(line.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (string) => `"_${string.slice(1)}`)));
  const order = new Map(marked.map((key, index) => [key.slice(1), index]));
  return keys.sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
}
