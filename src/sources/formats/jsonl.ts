import { parse } from 'lossless-json';
import { isRecord } from '../../system/documents.js';
import { messageOf } from '../../system/errors.js';
import { oneLine } from '../../system/text.js';
import type { Document } from '../document.js';
import type { ReadContext } from '../reader.js';
import { RowWriter } from '../rows/row-writer.js';
import { tableText } from '../rows/table-text.js';

/** A row for each line that is not blank. A row has only the keys that its line has. */
export function jsonlRows(bytes: Uint8Array, context: ReadContext): Document {
  const text = tableText(bytes, context);
  const writer = new RowWriter();
  const columns = new Map<string, number>();
  let firstProblem: string | undefined;
  let number = 0;
  for (const [written] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    number++;
    // This also drops the BOM that joining two files leaves at the start of a line.
    const line = written.trim();
    if (!line) continue;
    const object = objectIn(line);
    if (typeof object === 'string') {
      firstProblem ??= `Line ${number} ${object}`;
      writer.addProblem(number, `the line ${object}`);
      continue;
    }
    const keys = Object.keys(object);
    const added = keys.filter((key) => !columns.has(key));
    if (added.length > 0) writer.addColumns(inWrittenOrder(added, line));
    for (const key of added) columns.set(key, columns.size);
    const cells = keys.map((key): [number, unknown] => [columns.get(key) ?? 0, object[key]]);
    cells.sort(([a], [b]) => a - b);
    writer.addRow(number, cells);
  }
  if (firstProblem && columns.size === 0) throw new Error(`has no row. ${firstProblem}`);
  return writer.document();
}

/** The line's object, or what is wrong with the line. */
function objectIn(line: string): Record<string, unknown> | string {
  let reason = '';
  try {
    const value = parse(line, null, { parseNumber: exactNumber });
    if (isRecord(value)) return value;
  } catch (error) {
    reason = ` (${error instanceof RangeError ? 'it nests too deeply' : oneLine(messageOf(error))})`;
  }
  return `is not a JSON object${reason}. Write one whole object on each line.`;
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
