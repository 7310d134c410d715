import { type Sheet, sourceOf } from '../../report/sheets.js';
import { cellOf, cellText, headerOf, type TableRecord } from '../../results/table.js';

/** Which records of a table, and in what order. */
export interface Selection {
  /** Each of its words must be in one of the record's cells. */
  find?: string;
  /** By column, the cell's text. Null is "not stated". */
  only?: [column: string, text: string | null][];
  marked?: 'corrected' | 'doubted';
  /** A column. Any other name sorts by source. */
  sort?: string;
  order?: 'up' | 'down';
}

const NUMBER = /^\s*(-?)\p{Sc}?([-+]?(?:\d+|\d{1,3}(?:,\d{3})+)?(?:\.\d+)?(?:e[-+]?\d+)?)%?\s*$/iu;
const collator = new Intl.Collator(undefined, { numeric: true });
const searchable = new WeakMap<TableRecord, string>();
/** Of each table, its latest order and selection, so that turning a page repeats neither. */
const latest = new WeakMap<Sheet, { sorted?: Kept; selected?: Kept }>();
type Kept = { by: string; records: TableRecord[] };

export function select(sheet: Sheet, { find = '', only = [], marked, sort, order }: Selection): TableRecord[] {
  const kept = latest.get(sheet) ?? {};
  latest.set(sheet, kept);
  const [byOrder, byAll] = [JSON.stringify([sort, order]), JSON.stringify([sort, order, find, only, marked])];
  if (kept.sorted?.by !== byOrder)
    kept.sorted = { by: byOrder, records: sort === undefined ? sheet.records : sorted(sheet, sort, order === 'down') };
  if (kept.selected?.by === byAll) return kept.selected.records;
  const words = find.toLowerCase().split(/\s+/).filter(Boolean);
  const records = kept.sorted.records.filter(
    (record) =>
      (marked === undefined || (marked === 'corrected' ? record.corrected : isDoubted(record))) &&
      only.every(([column, text]) => textOrNull(cellOf(record, column)) === text) &&
      words.every((word) => textToSearch(sheet, record).includes(word)),
  );
  kept.selected = { by: byAll, records };
  return records;
}

export const textOrNull = (cell: unknown): string | null => (cell === null ? null : cellText(cell));

const isDoubted = ({ evidence = {}, conflicts }: TableRecord): boolean =>
  conflicts !== undefined || Object.values(evidence).some(({ outcome }) => outcome === 'missing');

function textToSearch(sheet: Sheet, record: TableRecord): string {
  let text = searchable.get(record);
  if (text === undefined) {
    const source = sheet.isOfDocuments || sheet.names.size > 1 ? sourceOf(sheet, record) : '';
    text = [source, ...Object.values(record.cells).map(cellText)].join('\n').toLowerCase();
    searchable.set(record, text);
  }
  return text;
}

/** Numbers go by their value and before text, empty cells last, and equal cells keep their order. */
function sorted(sheet: Sheet, column: string, isDown: boolean): TableRecord[] {
  const isColumn = headerOf(sheet).includes(column);
  const groups = new Map<string, TableRecord[]>();
  for (const record of sheet.records) {
    const text = isColumn ? cellText(cellOf(record, column)) : sourceOf(sheet, record);
    if (!groups.get(text)?.push(record)) groups.set(text, [record]);
  }
  const keys = [...groups.keys()].filter(Boolean).map((text) => ({ text, number: numberIn(text) }));
  keys.sort((a, b) => {
    if (a.number !== undefined && b.number !== undefined) return a.number - b.number;
    return Number(a.number === undefined) - Number(b.number === undefined) || collator.compare(a.text, b.text);
  });
  if (isDown) keys.reverse();
  return [...keys.map(({ text }) => text), ''].flatMap((text) => groups.get(text) ?? []);
}

function numberIn(text: string): number | undefined {
  const [, sign, digits] = NUMBER.exec(text) ?? [];
  const number = digits ? Number(sign + digits.replaceAll(',', '')) : Number.NaN;
  return Number.isNaN(number) ? undefined : number;
}
