import { isRanked, textsOf } from '../../report/findings.js';
import type { ReportedGap } from '../../report/gaps.js';
import { keptSynthesis } from '../../report/kept-synthesis.js';
import { numbersCited } from '../../report/marks.js';
import type { Sheet } from '../../report/sheets.js';
import type { Share } from '../../report/tally.js';
import { WORDS, withPlace } from '../../report/words.js';
import { namedFields } from '../../results/aliases.js';
import type { MergedItem } from '../../results/merge.js';
import { type Counts, cellText, countsOf } from '../../results/table.js';
import { shortNamesOf } from '../../sources/short-names.js';
import { clip, type Language } from '../../system/text.js';
import type { OpenAnswer } from './open-answer.js';
import { referencesIn, type ShownReference } from './references.js';

const SHOWN = { items: 500, notes: 5, references: 8, values: 500, gaps: 50, merges: 200, texts: 20, notices: 10 };
const TEXT_LENGTH = 20_000;

export interface Ranked extends Pick<MergedItem, 'name' | 'count' | 'score' | 'sources' | 'notes'> {
  references: ShownReference[];
  /** How many of each are left out. */
  more: Record<'sources' | 'notes' | 'references', number>;
}

/** Markdown, and the references that its numbers stand for. */
export interface CitedText {
  text: string;
  references: ShownReference[];
}

export interface ShownCounts extends Pick<Counts, 'field' | 'total'> {
  /** The most frequent. Null is "not stated". */
  values: { value: string | null; count: number }[];
  /** Its values are free text, so they may be joined. */
  isNamed: boolean;
}

export interface AnswerPage {
  synthesis?: CitedText & { model: string };
  tables: { name: string; records: number; counts: ShownCounts[] }[];
  /** The best of them. */
  items: Ranked[];
  itemCount: number;
  /** The start of each subtask's data that is neither ranked nor a table. */
  texts: (CitedText & { id: string; name: string; isCut: boolean })[];
  moreTexts: number;
  /** The texts are what was asked for, so they go first. */
  opensWithText: boolean;
  merges: { into: string; names: string[]; field?: string }[];
  gaps: (Pick<ReportedGap, 'subtask' | 'reason'> & { place: string })[];
  gapCount: number;
  /** The subtasks that have gaps and can be retried. */
  retriable: { id: string; name: string; hop: number; state: string }[];
  notices: string[];
}

/** All of a result but its tables' rows. Its size does not grow with the data. */
export function answerPage(open: OpenAnswer, language: Language): AnswerPage {
  const { answer, workspace } = open;
  const { project } = open.reading;
  const items = isRanked(answer) ? answer.items : [];
  const writers = answer.shares.filter(
    ({ hasProse, mentions }) => answer.layout !== 'none' && (hasProse || (answer.layout === 'concat' && mentions > 0)),
  );
  const first = [...new Set([...answer.writers, ...writers])];
  // Reading a text may number more references, so they are listed afterwards.
  const texts = first.slice(0, SHOWN.texts).map((share) => startOf(open, share));
  const shown = referencesIn(answer.citations?.references ?? [], language);
  const synthesis = project && keptSynthesis(workspace, project);
  const gaps = answer.gaps.filter(({ state }) => state !== 'unread');
  const names = shortNamesOf([...gaps, ...answer.notices].flatMap(({ source }) => source ?? []));
  const merges = new Map(answer.merges?.groups.map(({ table, ...group }) => [JSON.stringify(group), group]));
  return {
    synthesis: synthesis && {
      ...synthesis,
      references: referencesIn(synthesis.references, language)(numbersCited(synthesis.text)),
    },
    tables: answer.sheets
      .filter(({ records }) => records.length > 0)
      .map((sheet) => ({ name: sheet.name, records: sheet.records.length, counts: shownCounts(sheet) })),
    items: items.slice(0, SHOWN.items).map((item) => shortened(item, shown)),
    itemCount: items.length,
    texts: texts.map((one) => ({ ...one, references: shown(numbersCited(one.text)) })),
    moreTexts: first.length - texts.length,
    opensWithText: answer.opening === 'text',
    merges: [...merges.values()].slice(0, SHOWN.merges),
    gaps: gaps.slice(0, SHOWN.gaps).map(({ subtask, source, reason, pages, sheet, row }) => ({
      subtask,
      reason: clip(reason, 500),
      place: withPlace(names.get(source ?? '') ?? subtask, { sheet, row, page: pages?.[0] }, WORDS[language]),
    })),
    gapCount: gaps.length,
    retriable: answer.views
      .filter(({ state, gaps: own }) => own.length > 0 && !['running', 'waiting', 'done'].includes(state))
      .slice(0, SHOWN.notices)
      .map(({ id, name, hop, state }) => ({ id, name, hop, state })),
    notices: answer.notices
      .slice(-SHOWN.notices)
      .map(({ source, reason }) => clip(`${names.get(source) ?? source}: ${reason}`, 500)),
  };
}

function startOf({ answer }: OpenAnswer, share: Share): Omit<AnswerPage['texts'][number], 'references'> {
  let text = '';
  for (const unit of textsOf(answer, share)) {
    text += `${unit}\n\n`;
    if (text.length > TEXT_LENGTH) break;
  }
  const { id, name } = share.subtask;
  return { id, name, text: clip(text, TEXT_LENGTH), isCut: text.length > TEXT_LENGTH };
}

function shownCounts(sheet: Sheet): ShownCounts[] {
  return countsOf(sheet).map(({ field, total, values }) => ({
    field,
    total,
    isNamed: namedFields(sheet).includes(field),
    values: values
      .filter(({ value }, index) => index < SHOWN.values || value === null)
      .map(({ value, count }) => ({ value: value === null ? null : cellText(value), count })),
  }));
}

function shortened(
  { name, count, score, sources, notes, references = [] }: MergedItem,
  shown: (numbers: number[]) => ShownReference[],
): Ranked {
  const rest = (list: unknown[], most: number): number => Math.max(0, list.length - most);
  return {
    name: clip(name, 300),
    count,
    score,
    sources: sources.slice(0, SHOWN.notes),
    notes: notes.slice(0, SHOWN.notes).map((note) => clip(note, 2000)),
    references: shown(references.slice(0, SHOWN.references)),
    more: {
      sources: rest(sources, SHOWN.notes),
      notes: rest(notes, SHOWN.notes),
      references: rest(references, SHOWN.references),
    },
  };
}
