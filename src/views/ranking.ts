import { haveChangedFiles } from '../board/checked-changes.js';
import { tablesOf } from '../board/family-tables.js';
import { withoutWithdrawn } from '../board/links.js';
import { readBoard } from '../board/lookup.js';
import { readTable } from '../board/table-data.js';
import { withVerdicts } from '../board/verdicts.js';
import { wantsRanking } from '../report/answer.js';
import { tallyWithAliases } from '../report/apply-aliases.js';
import { Citations } from '../report/citations.js';
import { familiesOf, findersLast } from '../report/family-findings.js';
import { countsTable, sheetTable } from '../report/formats/markdown.js';
import type { Reference } from '../report/references.js';
import { sheetsOf } from '../report/sheets.js';
import { WORDS, withPlace } from '../report/words.js';
import type { MergedItem } from '../results/merge.js';
import { countsOf } from '../results/table.js';
import { shortNamesOf } from '../sources/short-names.js';
import { clip, type Language } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { liesIn } from './file-page.js';

const ITEMS_SHOWN = 500;
const DETAILS_SHOWN = 5;
const TABLES_SHOWN = 10;
const MAX_TABLE_LENGTH = 200_000;

interface Ranked extends Pick<MergedItem, 'name' | 'count' | 'score' | 'sources' | 'notes'> {
  /** Each is named by its source and its place there. */
  references: (Reference & { name: string })[];
  /** How many of each are left out. */
  more: Record<'sources' | 'notes' | 'references', number>;
}

export interface RankingPage {
  /** The best of them. */
  items: Ranked[];
  total: number;
  /** For subtasks with fields, their counts and first rows, in Markdown. */
  tables: { name: string; text: string }[];
  /** The subtasks with data that the ranking does not show. */
  withProse: { id: string; name: string }[];
}

/** The ranking or the tables of the data as it is now. Unlike `aggregate`, it writes nothing and calls no model. */
export function rank(workspace: Workspace, name: string, language: Language = 'en'): RankingPage {
  const { projects, subtasks } = readBoard(workspace);
  const project = projects.find((one) => one.name === name);
  const own = withVerdicts(
    withoutWithdrawn(subtasks).filter((one) => (one.project ?? '') === name && liesIn(workspace.tasks, one.files.data)),
  );
  const tables = tablesOf(
    own,
    own.map((one) => readTable(one)?.table),
  );
  const families = familiesOf(own);
  const words = WORDS[language];
  const isRanked =
    (project?.aggregate ?? 'rank') === 'rank' &&
    !haveChangedFiles(own) &&
    wantsRanking({ answer: project?.answer, tables, families });
  const citations = isRanked && project?.citations !== false ? new Citations(language) : undefined;
  const { items, shares } = tallyWithAliases(own, project, { tables, citations });
  const references = citations?.references ?? [];
  const names = shortNamesOf(references.map(({ source }) => source));
  const referenceOf = (number: number): Ranked['references'] =>
    references
      .slice(number - 1, number)
      .map((one) => ({ ...one, name: withPlace(names.get(one.source) ?? '', one, words) }));
  return {
    items: isRanked ? items.slice(0, ITEMS_SHOWN).map((item) => shortened(item, referenceOf)) : [],
    total: isRanked ? items.length : 0,
    tables: sheetsOf(
      findersLast(tables, (table) => families.finders.has(table.name)),
      own,
    )
      .filter(({ records }) => records.length > 0)
      .slice(0, TABLES_SHOWN)
      .map((sheet) => {
        const parts = [...countsOf(sheet).map((counts) => countsTable(counts, words)), sheetTable(sheet, words)];
        return { name: sheet.name, text: clip(parts.join('\n\n'), MAX_TABLE_LENGTH) };
      }),
    withProse: shares
      .filter(({ hasProse, mentions }) => hasProse || (!isRanked && mentions > 0))
      .map(({ subtask: { id, name } }) => ({ id, name })),
  };
}

function shortened(
  { name, count, score, sources, notes, references = [] }: MergedItem,
  referenceOf: (number: number) => Ranked['references'],
): Ranked {
  const few = <T>(list: T[]): T[] => list.slice(0, DETAILS_SHOWN);
  const rest = (list: unknown[]): number => Math.max(0, list.length - DETAILS_SHOWN);
  return {
    name: clip(name, 300),
    count,
    score,
    sources: few(sources),
    notes: few(notes).map((note) => clip(note, 2000)),
    references: few(references).flatMap(referenceOf),
    more: { sources: rest(sources), notes: rest(notes), references: rest(references) },
  };
}
