import { readStanding } from '../board/claims.js';
import { isMet } from '../board/links.js';
import type { Project } from '../board/project.js';
import { markOf } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import { parseResult, resultText } from '../results/items.js';
import type { MergedItem } from '../results/merge.js';
import type { Table } from '../results/table.js';
import { type Language, oneLine } from '../system/text.js';
import { asUnfinished, type Child } from './children.js';
import type { Coding } from './coding.js';
import { namesByFamily } from './family-findings.js';
import type { ReportedGap, SkippedSource } from './gaps.js';
import { withNumbers, withoutNumbers } from './marks.js';
import type { Share, Tally } from './tally.js';
import type { UnitAccount } from './unit-account.js';
import type { Verification } from './verification.js';

const REDO_PENDING = { en: 'A redo is pending, so this has its earlier result.', zh: '待重做，这里是原结果。' };

export interface CheckedCriterion {
  criterion: string;
  /** Absent for one of the project's own. */
  subtask?: string;
  outcome: 'met' | 'unmet' | 'unchecked';
  reason?: string;
}

/** All that an output says, in whichever format. The data's text is not in it, and is streamed by `textsOf`. */
export interface Findings extends Tally {
  title: string;
  language: Language;
  /** `concat` gives each subtask's data whole, in plan order, and ranks nothing. `none` gives no data. */
  layout: 'rank' | 'concat' | 'none';
  /** What the output opens with, if the plan says. */
  answer?: Project['answer'];
  /** One for each subtask with fields, in plan order. */
  tables: Table[];
  units: UnitAccount;
  views: SubtaskView[];
  /** Those that are unfinished. */
  children?: Child[];
  /** The subtasks whose data file has gone. */
  lost: string[];
  gaps: ReportedGap[];
  skipped: SkippedSource[];
  /** What was read, but maybe not as it was meant, and how a family ended. */
  notices: { source: string; reason: string; about?: 'family' | 'agent' }[];
  criteria: CheckedCriterion[];
  coding?: Coding;
  synthesis?: Synthesis;
  /** Why there is none, though one was wanted. */
  noSynthesis?: string;
  /** What was refuted is here, and nowhere else in the findings. */
  verification?: Verification;
  /** The names that were merged by meaning, and the aliases file in which a person can correct them. */
  merges?: {
    file: string;
    groups: { into: string; names: string[]; field?: string; table?: string }[];
    /** Why some names have not been compared. */
    problem?: string;
  };
}

export interface Synthesis {
  text: string;
  model: string;
  /** The subtasks whose data the model was given. */
  sources: string[];
  /** How many of its claims, quotations and numbers are flagged. */
  flags?: number;
  /** The queries that the text's numbers came from. `more` counts the rows that are left out. */
  queries?: { sql: string; columns: string[]; rows: unknown[][]; more?: number }[];
}

export interface Shortfall {
  complete: boolean;
  unfinished: { name: string; state: string; mark: string; completed: number; total: number; problem: string }[];
  /** The gaps that were tried and given up, or are out of date. */
  failed: ReportedGap[];
  lost: string[];
  /** The project's criteria that are not known to be met. */
  unmet: CheckedCriterion[];
  /** A person chose to go on without these, so they do not make the output incomplete. */
  skipped: SkippedSource[];
  skippedSubtasks: string[];
  /** The subtasks whose earlier result is given, as their redo is not done. */
  redos: string[];
  /** The unfinished subtasks that are only proposed. */
  proposals: string[];
  /** The plan wants one merged branch, and there is none yet. */
  isUnmerged: boolean;
  /** All that is unfinished has only paused after a sample, or waits for what has. */
  isSample: boolean;
}

/** What is missing from an output, which it names first. */
export function shortfallOf({
  views,
  language,
  lost,
  criteria,
  gaps,
  skipped,
  children = [],
  coding,
}: Findings): Shortfall {
  const namesOf = (isMeant: (view: SubtaskView) => unknown): string[] => views.filter(isMeant).map(({ name }) => name);
  const unfinished = views
    .filter((view) => !isMet(view))
    .map(({ name, state, completed, total, problem, cause, gaps, redo }) => ({
      name,
      state,
      mark: markOf(state, language),
      completed,
      total,
      // The gaps have entries of their own.
      problem:
        cause === 'sources' && gaps.length > 0 ? '' : oneLine(`${redo ? REDO_PENDING[language] : ''} ${problem ?? ''}`),
    }))
    .concat(children.map((child) => asUnfinished(child, language)));
  const unmet = criteria.filter(({ subtask, outcome }) => subtask === undefined && outcome !== 'met');
  const isUnmerged = Boolean(coding?.merged.is_owed);
  return {
    complete: unfinished.length + lost.length + unmet.length + gaps.length === 0 && !isUnmerged,
    isUnmerged,
    isSample:
      views.some(({ cause }) => cause === 'sample') &&
      views.every((view) => isMet(view) || view.cause === 'sample' || view.state === 'waiting'),
    unfinished,
    failed: gaps.filter(({ state }) => state !== 'unread'),
    lost,
    unmet,
    skipped,
    skippedSubtasks: namesOf(({ left_out }) => left_out === 'skipped'),
    redos: namesOf(({ redo }) => redo),
    proposals: namesOf(({ cause }) => cause === 'proposal'),
  };
}

export function hasData({ shares, tables }: Findings): boolean {
  return shares.some((share) => share.mentions || share.hasProse) || tables.some(({ records }) => records.length > 0);
}

export function isRanked({ layout, items }: Findings): boolean {
  return layout === 'rank' && items.length > 0;
}

export function isCited({ citations }: Findings): boolean {
  return Boolean(citations?.references.length);
}

/** Words from the data, followed by their references. */
export function cited(findings: Findings, text: string, references?: number[]): string {
  return isCited(findings) ? withNumbers(withoutNumbers(text), references) : text;
}

/** An item as text, with its references after its subtasks and after each note. */
export function cellsOf(findings: Findings, item: MergedItem): { name: string; sources: string; notes: string } {
  return {
    name: cited(findings, item.name),
    sources: withNumbers(
      namesByFamily(item.sources, findings.families).join(', '),
      item.references,
      item.more_references,
    ),
    notes: item.notes.map((note, index) => cited(findings, note, item.note_references?.[index])).join('; '),
  };
}

/** The units that the ranking does not stand for. A unit with prose comes whole, its lists included. */
export function* unitsOf(
  { layout, citations }: Findings,
  { subtask, hasProse }: Share,
): Generator<{ text: string; source?: string }> {
  if (layout === 'none' || subtask.plan?.fields || (layout === 'rank' && !hasProse)) return;
  for (const unit of readStanding(subtask)) {
    const text = resultText(unit.text);
    if (text.trim() && (layout === 'concat' || parseResult(text).hasProse))
      yield { text: citations?.textOf(subtask, { ...unit, text }) ?? text, source: unit.header?.source };
  }
}

export function* sourcedTexts(findings: Findings): Generator<{ source: string; text: string }> {
  for (const share of findings.shares) {
    for (const text of textsOf(findings, share)) yield { source: share.subtask.name, text };
  }
}

export function laterNotesOf(findings: Findings): ReturnType<Findings['laterNotes']> {
  return isRanked(findings) ? findings.laterNotes() : [];
}

export function* textsOf(findings: Findings, share: Share): Generator<string> {
  for (const { text } of unitsOf(findings, share)) yield text;
}
