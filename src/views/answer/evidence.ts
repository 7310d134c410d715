import type { KeyedRecords, RecordKey } from '../../board/record-key.js';
import { recordAt } from '../../report/gather.js';
import { WORDS, withPlace } from '../../report/words.js';
import type { Field } from '../../results/fields.js';
import { excerptOf, stretchOf } from '../../results/marking.js';
import { quotationsIn } from '../../results/quotations.js';
import { own } from '../../results/records.js';
import { cellOf, cellText, type TableRecord, type ValueEvidence } from '../../results/table.js';
import { keyOfPlace, type Place } from '../../sources/place.js';
import { shortNamesOf } from '../../sources/short-names.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import { clip, type Language } from '../../system/text.js';
import type { OpenAnswer } from './open-answer.js';
import { ownSource, type Passage, passageOf, standingOf } from './passage.js';
import { idOfSource } from './references.js';
import { textOrNull } from './selection.js';

const CELL_AROUND = 2000;

/** One value, and what it rests on. Null is "not stated". */
export interface CellPage {
  /** Its source's name, and its row there. */
  name: string;
  field: Field;
  /** What the model was asked to do. */
  goal: string;
  /** As the table shows it. */
  value: string | null;
  /** As the data file has it. */
  written: string | null;
  /** A person's value, before any alias. Absent if there is none. */
  correction?: { value: string | null };
  evidence?: Pick<ValueEvidence, 'quote' | 'outcome'>;
  /** What other parts of the source gave. */
  conflicts: { value: string; quote?: string }[];
  /** Absent for a record that has no source. */
  passage?: Passage;
}

/** `quote` is marked in a row, in place of the record's own quotation. */
export async function cellPage(
  open: OpenAnswer,
  { key, field: name, quote }: { key: RecordKey; field: string; quote?: string },
  language: Language,
): Promise<CellPage> {
  const { keyed, record } = recordAt(open.reading, key);
  const field = own(keyed.table.fields, name);
  if (!field) throw new InputError(t`"${name}" is not a field of ${key.subtask}.`);
  const shown =
    open.answer.tables.map(({ records }) => records.find(({ origin }) => origin === record.origin)).find(Boolean) ??
    record;
  const { source: location } = record;
  const written = textOrNull(cellOf(record, name));
  const evidence = own(record.evidence, name);
  const conflicts = own(record.conflicts, name) ?? [];
  const quotes = [evidence, ...conflicts].flatMap((one) =>
    one?.quote && one.outcome !== 'missing' ? { ...one, quote: one.quote } : [],
  );
  const passage = async (): Promise<Passage | undefined> => {
    if (location === undefined) return undefined;
    if (isRow(keyed, record)) return rowPassage(keyed, record, quote || evidence?.quote || written);
    const source = ownSource([keyed.subtask], idOfSource(location));
    const names = written === null || field.type === 'boolean' ? [] : [written];
    const sought = { location, own: source, fileDigest: record.origin?.fileDigest, place: {}, quotes, names };
    return passageOf(open, sought, language);
  };
  return {
    name: withPlace(shortNamesOf([location ?? '']).get(location ?? '') ?? '', record, WORDS[language]),
    field,
    goal: clip(keyed.subtask.plan?.goal ?? '', 500),
    value: textOrNull(cellOf(shown, name)),
    written,
    correction: own(shown.corrected, name) && { value: own(shown.written, name) ?? textOrNull(cellOf(shown, name)) },
    evidence: evidence && { quote: evidence.quote, outcome: evidence.outcome },
    conflicts: conflicts.map(({ value, quote: words }) => ({ value: cellText(value), quote: words })),
    passage: await passage(),
  };
}

const isRow = ({ table }: KeyedRecords, { row }: TableRecord): boolean => row !== undefined && table.columns.length > 0;

/** The data file has the row as it was read, so it can be shown whatever has become of its file. */
function rowPassage({ subtask, table }: KeyedRecords, record: TableRecord, words: string | null): Passage {
  const { source: location = '', origin } = record;
  const row = table.columns.map((column) => {
    const text = cellText(cellOf(record, column));
    return { column, text: excerptOf(text, words ? stretchOf(text, words) : undefined, CELL_AROUND) };
  });
  const standing = standingOf(ownSource([subtask], idOfSource(location)), origin?.fileDigest);
  return { location, standing, row, excerpts: [], unfound: [] };
}

/** A reference's passage, with what the data quotes from that place marked: all of it, or that of one item. */
export async function referencePassage(
  open: OpenAnswer,
  { source: id, place, item }: { source: string; place: Place; item?: string },
  language: Language,
): Promise<Passage> {
  const { items, citations, renamed } = open.answer;
  const source = ownSource(open.subtasks, id);
  if (!source) return { location: '', standing: 'foreign', excerpts: [], unfound: [] };
  const location = redact(source.source.location);
  const quotes: (Place & { quote: string })[] = [];
  for (const keyed of item === undefined ? open.reading.records.values() : []) {
    for (const record of keyed.table.records.filter((one) => one.source === location)) {
      if (isRow(keyed, record) && record.row === place.row && record.sheet === place.sheet)
        return rowPassage(keyed, record, null);
      for (const evidence of Object.values(record.evidence ?? {}))
        if (evidence.outcome === 'found' && isWithin(evidence, place)) quotes.push(evidence);
    }
  }
  const { number = 0 } =
    citations?.references.find((one) => one.source === location && keyOfPlace(one) === keyOfPlace(place)) ?? {};
  const citing = items.filter(
    ({ name, references }) => references?.includes(number) && (item === undefined || clip(name, 300) === item),
  );
  for (const { notes, note_references: references } of citing)
    for (const note of notes.filter((_, index) => references?.[index]?.includes(number)))
      for (const { text } of quotationsIn(note)) quotes.push({ ...place, quote: text });
  const shown = new Set(citing.map(({ name }) => name));
  const names = [...shown, ...[...renamed].flatMap(([name, into]) => (shown.has(into) ? name : []))];
  return passageOf(open, { location, own: source, place, quotes, names }, language);
}

const isWithin = (inner: Place, outer: Place): boolean =>
  Object.entries(outer).every(([key, value]) => inner[key as keyof Place] === value);
