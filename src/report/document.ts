import { foldedViews } from '../board/folded-views.js';
import { inertMarkdown, inertPassages } from '../results/inert.js';
import { type Counts, cellText, countsOf } from '../results/table.js';
import { oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Answer } from './answer.js';
import { marksIn } from './cells.js';
import { codingBlocks } from './coding-text.js';
import { conflictLines, correctionLines, evidenceLines } from './evidence-list.js';
import { namesByFamily } from './family-findings.js';
import { cited, hasData, isRanked, laterNotesOf, shortfallOf, textsOf } from './findings.js';
import type { ReportedGap } from './gaps.js';
import { sourceName } from './passages.js';
import { rankingLines } from './ranking.js';
import { linkTo, referenceList } from './reference-list.js';
import type { Sheet } from './sheets.js';
import { inert, literal, markdownTable } from './table.js';
import type { Share } from './tally.js';
import { describeVerification, type JudgedClaim } from './verification.js';
import { WORDS, type Words, withPlace } from './words.js';

/** More than these would bury the answer, so they follow it. */
const GAPS_AT_TOP = 20;

/** Whole lines of Markdown, or what each format draws in its own way. */
export type Block = string | { sheet: Sheet } | { counts: Counts; isAnswer: boolean };

/** The report that a person reads: what is missing, the answer, the rest of the data, and then what it all rests on. */
export function* documentOf(answer: Answer, file: string): Generator<Block> {
  const { title, language, opening, sheets, shares, writers, criteria, coding } = answer;
  const words = WORDS[language];
  const shortfall = shortfallOf(answer);
  const { unfinished } = shortfallOf({ ...answer, views: foldedViews(answer.views) });
  const gaps = gapLines(shortfall.failed, words);
  const top = { gaps: gaps.slice(0, GAPS_AT_TOP), moreGaps: Math.max(0, gaps.length - GAPS_AT_TOP) };
  yield `${fillTemplate(`${language}/output.md`, { title, ...shortfall, ...top, unfinished, notices: answer.notices, isEmpty: !hasData(answer) && !coding, inert })}\n`;
  if (answer.verification) yield `\n> ${describeVerification(answer.verification, language)}\n`;

  if (coding?.is_change) yield* codingBlocks(answer);
  const parts: Record<string, Iterable<Block>> = {
    synthesis: synthesisBlocks(answer),
    text: textBlocks(answer, writers),
    table: tableBlocks(answer),
    data: rankingBlocks(answer),
  };
  const first = opening === 'counts' ? 'table' : opening;
  for (const name of new Set([first, ...Object.keys(parts)])) yield* parts[name] ?? [];
  const allGaps = top.moreGaps ? gaps.map(({ subtask, text }) => `- ${inert(subtask)}${words.colon}${text}\n`) : [];
  yield* headed(words.gaps, allGaps);
  const told = new Set(
    [...writers.map(({ subtask }) => subtask), ...(coding?.is_change ? coding.subtasks : [])].map(({ id }) => id),
  );
  yield* textBlocks(
    answer,
    shares.filter((share) => !told.has(share.subtask.id)),
  );
  if (!coding?.is_change) yield* codingBlocks(answer);
  yield* headed(words.laterNotes, noteLines(answer));
  yield* verdictBlocks(answer, file);
  yield* headed(words.conflicts, conflictLines(sheets, words, file));
  yield* headed(words.corrections, correctionLines(sheets, words, file));
  yield* headed(words.merges, mergeLines(answer, file));
  yield* headed(words.evidence, evidenceLines(sheets, words, file));
  if (answer.units.files.length > 0) yield `\n${fillTemplate(`${language}/files.md`, { ...answer.units, inert })}\n`;
  if (criteria.length > 0) yield `\n${fillTemplate(`${language}/criteria.md`, { criteria, inert })}\n`;
  if (answer.citations) yield* referenceList(answer.citations, file);
}

/** Consecutive rows with one reason are one line. */
function gapLines(gaps: ReportedGap[], words: Words): { subtask: string; text: string }[] {
  const ranges: (ReportedGap & { last?: number })[] = [];
  for (const gap of gaps) {
    const range = ranges.at(-1);
    const isAlike = range?.subtask === gap.subtask && range.source === gap.source && range.reason === gap.reason;
    if (isAlike && range.sheet === gap.sheet && range.last !== undefined && gap.row === range.last + 1) range.last++;
    else ranges.push({ ...gap, last: gap.row });
  }
  return ranges.map(({ subtask, source, sheet, row, last, reason }) => {
    const place = [source, sheet && words.sheet(sheet), row && words.rows(row, last)].filter(Boolean).join(', ');
    return { subtask, text: inert(place ? place + words.colon + reason : reason) };
  });
}

function* synthesisBlocks({ synthesis, language, families }: Answer): Generator<string> {
  if (!synthesis) return;
  const words = WORDS[language];
  const text = [...inertPassages([synthesis.text])].join('').trim();
  yield `\n${fillTemplate(`${language}/synthesis.md`, { ...synthesis, sources: namesByFamily(synthesis.sources, families), text, inert })}\n`;
  for (const [index, { sql, columns, rows, more }] of (synthesis.queries ?? []).entries()) {
    if (index === 0) yield `\n## ${words.queries}\n`;
    // Indented, because no text can end such code.
    yield `\n${sql.trim().replace(/^|\r\n?|\n/g, (end) => `${end && '\n'}    `)}\n`;
    const cells = rows.map((row) => row.map((cell) => cellText(cell ?? 'NULL')));
    yield `\n${markdownTable(columns, cells, literal)}\n${more ? `\n${words.moreRows(more)}\n` : ''}`;
  }
}

/** Counts that were asked for come before all the tables. Any others follow their own. */
function* tableBlocks({ sheets, opening, language, synthesis }: Answer): Generator<Block> {
  const words = WORDS[language];
  const filled = sheets.filter(({ records }) => records.length > 0);
  const isAnswer = opening === 'counts';
  const isAlone = filled.length === 1 && opening === 'table' && !synthesis;
  for (const sheet of isAnswer ? filled : []) {
    const heading = filled.length > 1 ? words.counts + words.colon + inert(sheet.name) : words.counts;
    yield* headed(
      heading,
      countsOf(sheet).map((counts) => ({ counts, isAnswer })),
    );
  }
  for (const sheet of filled) {
    if (!isAlone) yield `\n## ${inert(sheet.name)}\n`;
    yield { sheet };
    const { doubted, conflicts } = marksIn([sheet]);
    if (doubted) yield `\n${words.doubtLegend}\n`;
    if (conflicts) yield `\n${words.conflictLegend}\n`;
    if (!isAnswer) yield* countsOf(sheet).map((counts) => ({ counts, isAnswer }));
  }
}

function* rankingBlocks(answer: Answer): Generator<string> {
  if (!isRanked(answer)) return;
  if (answer.opening !== 'data') yield `\n## ${WORDS[answer.language].ranking}\n`;
  yield* rankingLines(answer);
}

function* textBlocks(answer: Answer, shares: Share[]): Generator<Block> {
  for (const share of shares) yield* headed(inert(share.subtask.name), inertPassages(textsOf(answer, share)));
}

function* noteLines(answer: Answer): Generator<string> {
  for (const { name, note, source, references } of laterNotesOf(answer))
    yield `- ${inertMarkdown(oneLine(cited(answer, `${name}: ${note} (${source})`, references)))}\n`;
}

function* verdictBlocks(answer: Answer, output: string): Generator<Block> {
  const { claims = [], files = [] } = answer.verification ?? {};
  const words = WORDS[answer.language];
  const headings = { refuted: words.refuted, unclear: words.unclear, unchecked: words.notChecked };
  const lineOf = ({ claim, reason, subtask, source, sheet, row }: JudgedClaim): string => {
    const place = withPlace(source ? sourceName(answer, source) : subtask, { sheet, row }, words);
    return `- **${literal(claim)}** (${literal(place)})${reason && words.colon}${literal(reason)}\n`;
  };
  for (const [outcome, heading] of Object.entries(headings))
    yield* headed(heading, claims.filter(({ verdict }) => verdict === outcome).map(lineOf));
  const links = files.map((source) => linkTo({ source }, output)).join(words.comma);
  if (claims.length > 0) yield `\n${words.toOverrule(links)}\n`;
}

function* mergeLines({ merges, language }: Answer, output: string): Generator<string> {
  if (merges?.problem) yield `⚠️ ${WORDS[language].notMerged}${inert(merges.problem)}\n\n`;
  if (!merges?.groups.length) return;
  yield `${WORDS[language].toCorrect(linkTo({ source: merges.file }, output))}\n\n`;
  for (const { into, names, field, table } of merges.groups) {
    const others = names.filter((name) => name !== into).map(literal);
    const column = field ? ` (${literal(table ? `${table}.${field}` : field)})` : '';
    yield `- **${literal(into)}** ← ${others.join('; ')}${column}\n`;
  }
}

/** A section with nothing in it has no heading either. */
function* headed(heading: string, blocks: Iterable<Block>): Generator<Block> {
  let isFirst = true;
  for (const block of blocks) {
    if (isFirst) yield `\n## ${heading}\n${typeof block === 'string' ? '\n' : ''}`;
    isFirst = false;
    yield block;
  }
}
