import { countedFields } from '../results/fields.js';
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

export function wantsRanking({ answer, tables }: Pick<Findings, 'answer' | 'tables'>): boolean {
  return tables.length === 0 && (answer === undefined || answer === 'counts');
}

/** Decides what was asked for. Where that is no ranking, lists are given as they were written. */
export function answerOf(findings: Findings): Answer {
  const { answer, layout, shares, synthesis } = findings;
  const subtasks = shares.map(({ subtask }) => subtask);
  const sheets = layout === 'none' ? [] : sheetsOf(findings.tables, subtasks);
  const shown = { ...findings, sheets, layout: layout === 'rank' && !wantsRanking(findings) ? 'concat' : layout };
  const needed = new Set(findings.views.flatMap((view) => view.depends_on));
  const last = shares.filter(({ subtask, hasProse, mentions }) => (hasProse || mentions) && !needed.has(subtask.id));
  const counted = sheets.filter((sheet) => countedFields(sheet).length > 0);

  function opening(): Answer['opening'] {
    if (answer === 'counts' && counted.length > 0) return 'counts';
    if (answer === 'counts' && isRanked(shown)) return 'data';
    if (answer && answer !== 'text' && sheets.length > 0) return 'table';
    if (synthesis) return 'synthesis';
    if (answer && layout !== 'none' && last.length > 0) return 'text';
    if (counted.some(({ records }) => records.some(({ row }) => row))) return 'counts';
    return sheets.length > 0 ? 'table' : 'data';
  }
  return { ...shown, opening: opening(), writers: opening() === 'text' ? last : [] };
}
