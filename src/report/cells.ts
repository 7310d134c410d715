import type { Value } from '../results/fields.js';
import { own } from '../results/records.js';
import { type Counts, cellOf, cellText, headerOf, type TableRecord } from '../results/table.js';
import { type Sheet, sourceColumn, sourceOf } from './sheets.js';
import { figure, type Words, withPlace } from './words.js';

const DOUBT = ' ⚠️';
const CONFLICT = ' ‡';

/** The first records as a person reads them: under their source, with "not stated" and with the marks of doubt. */
export function* readableRows(sheet: Sheet, words: Words, limit = Number.POSITIVE_INFINITY): Generator<string[]> {
  const fields = Object.keys(sheet.fields);
  for (const [index, record] of sheet.records.entries()) {
    if (index >= limit) return;
    yield [
      ...(namesSources(sheet) ? [withPlace(sourceOf(sheet, record), record, words)] : []),
      ...sheet.columns.map((name) => cellText(cellOf(record, name))),
      ...fields.map((name) => {
        const marks = (isDoubted(record, name) ? DOUBT : '') + (own(record.conflicts, name) ? CONFLICT : '');
        return valueText(cellOf(record, name), words) + marks;
      }),
    ];
  }
}

export function readableHeader(sheet: Sheet): string[] {
  return [...(namesSources(sheet) ? [sourceColumn(sheet)] : []), ...headerOf(sheet)];
}

export function valueText(value: unknown, words: Words): string {
  return value === null ? `(${words.notStated})` : cellText(value);
}

/** How many cells have each mark. */
export function marksIn(sheets: Sheet[]): { doubted: number; conflicts: number } {
  const marks = { doubted: 0, conflicts: 0 };
  for (const { records } of sheets) {
    for (const record of records) {
      for (const name in record.evidence) marks.doubted += Number(isDoubted(record, name));
      for (const _ in record.conflicts) marks.conflicts++;
    }
  }
  return marks;
}

/** At most `limit` values and one entry for the rest, so that the counts still add up to the total. */
export function countedValues({ values }: Counts, words: Words, limit: number): { label: string; count: number }[] {
  const entry = ({ value, count }: { value: Value; count: number }) => ({ label: valueText(value, words), count });
  const stated = values.filter(({ value }) => value !== null);
  if (stated.length <= limit + 1) return values.map(entry);
  const rest = stated.slice(limit);
  return [
    ...stated.slice(0, limit).map(entry),
    { label: `(${words.otherValues(rest.length)})`, count: rest.reduce((sum, { count }) => sum + count, 0) },
    ...values.slice(stated.length).map(entry),
  ];
}

/** With the header first and the total last. */
export function countRows(counts: Counts, words: Words, limit: number): [string[], ...string[][]] {
  const { field, total } = counts;
  const share = (count: number): string => (total ? `${((100 * count) / total).toFixed(1)}%` : '');
  return [
    [field, words.count, words.share],
    ...countedValues(counts, words, limit).map(({ label, count }) => [label, figure(count), share(count)]),
    [words.total, figure(total), ''],
  ];
}

const isDoubted = ({ evidence }: TableRecord, name: string): boolean => own(evidence, name)?.outcome === 'missing';
const namesSources = ({ isOfDocuments, names, hasSheets }: Sheet): boolean =>
  isOfDocuments || names.size > 1 || hasSheets;
