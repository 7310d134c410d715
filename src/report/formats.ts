import { extname } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { inertMarkdown, inertPassages } from '../results/inert.js';
import { oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { cellsOf, cited, type Findings, isRanked, shortfallOf, textsOf } from './findings.js';
import { rankingLines } from './ranking.js';
import { referenceList } from './reference-list.js';
import { inert } from './table.js';

const LATER_NOTES = { zh: '其余说明', en: 'More notes' };
const CSV_COLUMNS = ['rank', 'name', 'count', 'score', 'sources', 'notes', 'kind'] as const;
const WRITE_SIZE = 64 * 1024;

/** The output file, piece by piece, in the format that its extension names. Each format holds everything. */
export function* renderOutput(findings: Findings, file: string): Generator<string> {
  const extension = extname(file).toLowerCase();
  const render = extension === '.json' ? asJson : extension === '.csv' ? asCsv : asMarkdown;
  let pending = '';
  for (const piece of render(findings, file)) {
    pending += piece;
    if (pending.length < WRITE_SIZE) continue;
    yield pending;
    pending = '';
  }
  yield pending;
}

function* asMarkdown(findings: Findings, file: string): Generator<string> {
  const { title, language, shares, criteria, synthesis } = findings;
  const isEmpty = shares.every(({ mentions, hasProse }) => mentions === 0 && !hasProse);
  yield `${fillTemplate(`${language}/output.md`, { title, ...shortfallOf(findings), isEmpty, inert })}\n`;
  if (synthesis) {
    const text = [...inertPassages([synthesis.text])].join('').trim();
    yield `\n${fillTemplate(`${language}/synthesis.md`, { ...synthesis, text, isRanked: isRanked(findings), inert })}\n`;
  }
  if (isRanked(findings)) yield* rankingLines(findings);
  for (const share of shares) yield* headed(inert(share.subtask.name), inertPassages(textsOf(findings, share)));
  yield* headed(LATER_NOTES[language], noteLines(findings));
  if (findings.units.files.length > 0)
    yield `\n${fillTemplate(`${language}/files.md`, { ...findings.units, inert })}\n`;
  if (criteria.length > 0) yield `\n${fillTemplate(`${language}/criteria.md`, { criteria, inert })}\n`;
  if (findings.citations) yield* referenceList(findings.citations, file);
}

/** A section with nothing in it has no heading either. */
function* headed(heading: string, pieces: Iterable<string>): Generator<string> {
  let start = `\n## ${heading}\n\n`;
  for (const piece of pieces) {
    yield start + piece;
    start = '';
  }
}

function* noteLines(findings: Findings): Generator<string> {
  for (const { name, note, source, references } of laterNotesOf(findings))
    yield `- ${inertMarkdown(oneLine(cited(findings, `${name}: ${note} (${source})`, references)))}\n`;
}

function* asJson(findings: Findings): Generator<string> {
  const { title, criteria, synthesis = null, citations, gaps } = findings;
  const { complete, unfinished, lost, skipped } = shortfallOf(findings);
  const head = { title, complete, unfinished, lost, skipped, criteria, synthesis, quotations: citations?.quotations };
  yield JSON.stringify(head, null, 2).slice(0, -'\n}'.length);
  const lists = {
    gaps,
    items: isRanked(findings) ? findings.items : [],
    texts: sourcedTexts(findings),
    more_notes: laterNotesOf(findings),
    ...(findings.units.files.length > 0 && { files: findings.units.files }),
    references: citations?.references ?? [],
  };
  for (const [name, entries] of Object.entries(lists)) {
    yield `,\n  "${name}": [`;
    let separator = '';
    for (const entry of entries) {
      yield `${separator}\n    ${JSON.stringify(entry)}`;
      separator = ',';
    }
    yield separator ? '\n  ]' : ']';
  }
  yield '\n}\n';
}

function* asCsv(findings: Findings): Generator<string> {
  // Without the mark, Excel reads UTF-8 as the local code page.
  yield `\ufeff${CSV_COLUMNS.join(',')}\r\n`;
  for (const row of csvRows(findings)) {
    // Text is always quoted, because some spreadsheets also split at semicolons.
    const options = { escape_formulas: true, quoted_string: true, record_delimiter: 'windows' } as const;
    yield stringify([CSV_COLUMNS.map((column) => row[column])], options);
  }
}

function* csvRows(findings: Findings): Generator<Partial<Record<(typeof CSV_COLUMNS)[number], string | number>>> {
  const { unfinished, lost, unmet, skipped } = shortfallOf(findings);
  for (const { name, mark, completed, total, problem } of unfinished)
    yield { kind: 'incomplete', sources: name, notes: `${mark} (${completed}/${total}) ${problem}`.trim() };
  for (const { subtask, source, reason } of findings.gaps)
    yield { kind: 'gap', name: source ?? '', sources: subtask, notes: reason };
  for (const name of lost) yield { kind: 'incomplete', sources: name, notes: 'Its data file has gone.' };
  for (const { criterion, reason } of unmet) yield { kind: 'incomplete', name: criterion, notes: reason };
  for (const { name, source } of skipped) yield { kind: 'skipped', sources: name, notes: source };
  for (const [index, item] of (isRanked(findings) ? findings.items : []).entries())
    yield { kind: 'item', rank: index + 1, count: item.count, score: item.score, ...cellsOf(findings, item) };
  const { synthesis, criteria, citations } = findings;
  if (synthesis) yield { kind: 'synthesis', sources: synthesis.sources.join(', '), notes: synthesis.text };
  for (const { source, text } of sourcedTexts(findings)) yield { kind: 'text', sources: source, notes: text };
  for (const { name, note, source, references } of laterNotesOf(findings))
    yield { kind: 'note', name, sources: source, notes: cited(findings, note, references) };
  for (const { file, subtask, state } of findings.units.files)
    yield { kind: 'file', name: file, sources: subtask, notes: state };
  for (const { criterion, subtask, outcome } of criteria)
    yield { kind: 'criterion', name: criterion, sources: subtask, notes: outcome };
  for (const { text, reference } of citations?.quotations.flagged ?? [])
    yield { kind: 'misquotation', sources: `[${reference}]`, notes: text };
  for (const { number, source, page } of citations?.references ?? [])
    yield { kind: 'reference', name: source, sources: `[${number}]`, notes: page && `page ${page}` };
}

function* sourcedTexts(findings: Findings): Generator<{ source: string; text: string }> {
  for (const share of findings.shares) {
    for (const text of textsOf(findings, share)) yield { source: share.subtask.name, text };
  }
}

function laterNotesOf(findings: Findings): ReturnType<Findings['laterNotes']> {
  return isRanked(findings) ? findings.laterNotes() : [];
}
