import { describeFlag, describeStranded } from '../board/checked-changes.js';
import { describePlaces } from '../sources/place.js';
import { t } from '../system/language.js';
import { describeFile } from './coding-text.js';
import { cellsOf, cited, type Findings, isRanked, laterNotesOf, shortfallOf, sourcedTexts } from './findings.js';
import type { Grid } from './sheets.js';

const COLUMNS = ['rank', 'name', 'count', 'score', 'sources', 'notes', 'kind'] as const;

export function listingGrid(findings: Findings): Grid {
  return {
    name: 'results',
    header: [...COLUMNS],
    quotesText: true,
    *rows() {
      for (const entry of listingOf(findings)) yield COLUMNS.map((column) => entry[column]);
    },
  };
}

/** Findings that have no table, as rows. They hold everything, and `kind` says what each is. */
export function* listingOf(findings: Findings): Generator<Partial<Record<(typeof COLUMNS)[number], string | number>>> {
  const { unfinished, lost, unmet, skipped, skippedSubtasks } = shortfallOf(findings);
  for (const { name, mark, completed, total, problem } of unfinished)
    yield { kind: 'incomplete', sources: name, notes: `${mark} (${completed}/${total}) ${problem}`.trim() };
  for (const { subtask, source, reason } of findings.gaps)
    yield { kind: 'gap', name: source ?? '', sources: subtask, notes: reason };
  for (const name of lost) yield { kind: 'incomplete', sources: name, notes: t`Its data file has gone.` };
  for (const { criterion, reason } of unmet) yield { kind: 'incomplete', name: criterion, notes: reason };
  for (const name of skippedSubtasks) yield { kind: 'skipped', sources: name, notes: t`Skipped by the user.` };
  for (const { name, source } of skipped) yield { kind: 'skipped', sources: name, notes: source };
  for (const { source, reason, about } of findings.notices)
    if (about) yield { kind: about, sources: source, notes: reason };
  const { coding, language } = findings;
  if (coding?.merged.is_owed) yield { kind: 'incomplete', name: coding.merged.branch, notes: t`It is not merged yet.` };
  for (const { name: sources, branch, outcome, files, flags, stranded } of coding?.subtasks ?? []) {
    yield { kind: 'branch', name: branch, sources, notes: files.map(describeFile).join(', ') || outcome };
    for (const flag of flags) yield { kind: 'flag', name: flag.path, sources, notes: describeFlag(flag, language) };
    for (const one of stranded)
      yield { kind: 'stranded', name: one.name, sources, notes: describeStranded(one, language) };
  }
  for (const [index, item] of (isRanked(findings) ? findings.items : []).entries())
    yield { kind: 'item', rank: index + 1, count: item.count, score: item.score, ...cellsOf(findings, item) };
  const { synthesis, criteria, citations } = findings;
  if (synthesis) yield { kind: 'synthesis', sources: synthesis.sources.join(', '), notes: synthesis.text };
  for (const { source, text } of sourcedTexts(findings)) yield { kind: 'text', sources: source, notes: text };
  for (const { name, note, source, references } of laterNotesOf(findings))
    yield { kind: 'note', name, sources: source, notes: cited(findings, note, references) };
  for (const { verdict, claim, subtask, source, sheet, row, reason } of findings.verification?.claims ?? []) {
    const sources = [subtask, source, describePlaces([{ sheet, row }])].filter(Boolean).join(', ');
    yield { kind: verdict, name: claim, sources, notes: reason };
  }
  for (const { file, subtask, state } of findings.units.files)
    yield { kind: 'file', name: file, sources: subtask, notes: state };
  for (const { criterion, subtask, outcome } of criteria)
    yield { kind: 'criterion', name: criterion, sources: subtask, notes: outcome };
  for (const { text, reference } of citations?.quotations.flagged ?? [])
    yield { kind: 'misquotation', sources: `[${reference}]`, notes: text };
  for (const { number, source, ...place } of citations?.references ?? [])
    yield { kind: 'reference', name: source, sources: `[${number}]`, notes: describePlaces([place]) || undefined };
}
