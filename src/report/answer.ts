import { neededIn } from '../board/families.js';
import { countedFields } from '../results/fields.js';
import { findersLast, isOnlyListed } from './family-findings.js';
import { type Findings, isRanked } from './findings.js';
import { type Sheet, sheetsOf } from './sheets.js';
import type { Share } from './tally.js';

/** Findings as an output gives them. */
export interface Answer extends Findings {
  /** What comes first. `data` is the ranking, or else each subtask's text. */
  opening: 'synthesis' | 'text' | 'counts' | 'table' | 'data';
  sheets: Sheet[];
  /** Where the opening is `text`, the subtasks that wrote it. */
  writers: Share[];
}

export function wantsRanking({
  answer,
  tables,
  families,
  coding,
}: Pick<Findings, 'answer' | 'tables' | 'families' | 'coding'>): boolean {
  // The data of a change is its subagent's account of it.
  if (coding?.is_change) return false;
  return tables.every(({ name }) => families.finders.has(name)) && (answer === undefined || answer === 'counts');
}

/** Decides what was asked for. Where that is no ranking, lists are given as they were written. */
export function answerOf(findings: Findings): Answer {
  const { answer, layout, shares, synthesis, families, items } = findings;
  const isFinder = ({ name }: { name: string }): boolean => families.finders.has(name);
  const subtasks = shares.map(({ subtask }) => subtask);
  const all = layout === 'none' ? [] : sheetsOf(findersLast(findings.tables, isFinder), subtasks);
  const written = shares.filter(({ subtask, hasProse, mentions }) => (hasProse || mentions) && !isFinder(subtask));
  // A finder's table opens the answer only if there is nothing else.
  const sheets = written.length > 0 || !all.every(isFinder) ? all.filter((sheet) => !isFinder(sheet)) : all;
  const shown = { ...findings, sheets: all, layout: layout === 'rank' && !wantsRanking(findings) ? 'concat' : layout };
  const awaited = neededIn(findings.views);
  // A subtask that is only verified is still the last to write.
  const lastChecks = new Set(subtasks.filter(({ id, plan }) => plan?.verify && !awaited.has(id)).map(({ id }) => id));
  const needed = neededIn(findings.views.filter(({ id }) => !lastChecks.has(id)));
  const last = written.filter(({ subtask }) => !needed.has(subtask.id));
  const ranksOnlyListed = isRanked(shown) && items.every((item) => isOnlyListed(item, families));
  const wouldOpenWithList = families.finders.size > 0 && (ranksOnlyListed || !isRanked(shown));
  const counted = sheets.filter((sheet) => countedFields(sheet).length > 0);

  function opening(): Answer['opening'] {
    if (answer === 'counts' && counted.length > 0) return 'counts';
    if (answer === 'counts' && isRanked(shown)) return 'data';
    if (answer && answer !== 'text' && sheets.length > 0) return 'table';
    if (synthesis) return 'synthesis';
    if (findings.coding?.is_change) return 'data';
    if (answer && layout !== 'none' && last.length > 0) return 'text';
    if (counted.some(({ records }) => records.some(({ row }) => row))) return 'counts';
    if (sheets.length > 0) return 'table';
    return wouldOpenWithList && layout !== 'none' && written.length > 0 ? 'text' : 'data';
  }
  return {
    ...shown,
    opening: opening(),
    writers: opening() !== 'text' ? [] : answer && last.length > 0 ? last : written,
  };
}
