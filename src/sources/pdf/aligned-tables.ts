import { type Cell, table } from '../markup.js';
import { candidatesOf } from './candidates.js';
import { alignedIn, type Column, columnsOf, isSentence, MAX_COLUMNS, type Phrase, spanOf } from './columns.js';
import { finderOf, groupsOf, medianOf, overlapOf, shareOf, widthOf } from './geometry.js';
import type { Glyph } from './pen.js';
import { cellTextOf, isNumeric, isOnLine, linesOf, type Run, textOf, withBlocks } from './runs.js';
import { withTightCellsParted } from './tight-cells.js';

/** In ems. A space is 0.6 at most, in a typewriter font. */
const CELL_GAP = 0.7;
/** The page's order goes up by more only for another column of the page. */
const TALLEST_ROW = 10;
const LEADER = /(?:\. ?){5}/;

/** Replaces text that stands in columns, with no grid around it, with a table. */
export function withAlignedTables(runs: Run[], glyphs: Glyph[] = []): Run[] {
  const glyphsIn = finderOf(glyphs, ({ y }) => y);
  const blocks = new Map<Run, Run>();
  for (const flow of flowsOf(phrasesOf(runs)))
    for (const lines of candidatesOf(linesOf(flow).map((line) => line.sort((a, b) => a.left - b.left)))) {
      const text = tableOf(withTightCellsParted(lines, glyphsIn));
      const inside = lines.flat().flatMap((phrase) => phrase.runs);
      const block = { ...(inside[0] as Run), text: text ?? '', isBlock: true };
      if (text) for (const run of inside) blocks.set(run, block);
    }
  return withBlocks(runs, blocks);
}

function phrasesOf(runs: Run[]): Phrase[] {
  const isApart = (run: Run, last: Run, group: Run[]): boolean => {
    if (!isOnLine(run, last)) return true;
    // Accounts set the currency sign at the far left of its amount.
    if (/^\p{Sc}$/u.test(run.text) && run.left - last.right > 0.3 * run.size && /[\d)]$/.test(last.text))
      return runs[(order.get(run) as number) + 1]?.before === ' ' || run.left - last.right > CELL_GAP * run.size;
    if (group.length === 1 && /^\p{Sc}$/u.test(last.text) && /^[\d(–—-]/.test(run.text)) return false;
    return -overlapOf(run, last) > CELL_GAP * Math.max(run.size, last.size);
  };
  const order = new Map(runs.map((run, index) => [run, index]));
  const upright = runs.filter(({ isTurned, isBlock }) => !isTurned && !isBlock);
  return groupsOf(upright, isApart).map((group, index) => {
    const { y, size } = group[0] as Run;
    const left = group.reduce((least, run) => Math.min(least, run.left), Infinity);
    const right = group.reduce((most, run) => Math.max(most, run.right), -Infinity);
    return { runs: group, text: textOf(group), left, right, y, size, index };
  });
}

/** The columns of a page are looked at apart, but not those of a table that is drawn column by column. */
function flowsOf(phrases: Phrase[]): Phrase[][] {
  const stretches = groupsOf(phrases, (phrase, last) => last.y - phrase.y > TALLEST_ROW * last.size);
  return groupsOf(stretches, (stretch, last, [first = last]) => {
    const before = first === last ? last : [...first, ...last];
    const phrasesIn = finderOf(before, ({ y }) => y);
    const bottom = before.reduce((most, { y }) => Math.max(most, y), 0);
    const beside = stretch.filter(({ y }) => y <= bottom + 1);
    const isInRow = ({ y, size, left }: Phrase): boolean =>
      phrasesIn(y - 0.3 * size, y + 0.3 * size).some((one) => one.right < left && !isSentence(one));
    if (shareOf(beside, isInRow) < 0.7 || shareOf(beside, isSentence) > 0.3) return true;
    // Two long lists of words are an index.
    return beside.length > 20 && [beside, last].every((one) => shareOf(one, ({ text }) => isNumeric(text)) < 0.6);
  }).map((group) => group.flat());
}

function tableOf(lines: Phrase[][]): string | undefined {
  const columns = columnsOf(lines);
  const full = lines.filter((line) => line.length > 1);
  if (columns.length < 2 || columns.length > MAX_COLUMNS || full.length < (columns.length > 2 ? 2 : 3))
    return undefined;
  if (columns.every(isProse)) return proseOf(lines, columns);
  // The wide spaces of justified text line up only at the margins.
  const counted = full.length > 2 ? full.slice(1).flat().length : full.flat().length / 2;
  const aligned = columns.map(alignedIn);
  if (aligned.filter((count) => count > 1).length < 2 || aligned.reduce((a, b) => a + b) < 0.7 * counted)
    return undefined;
  const body = lines.slice(2).flat();
  if (shareOf(body, (phrase) => new Set(spanOf(phrase, columns)).size > 1) > 0.15) return undefined;
  if (full.length < 4 && isJustified(full)) return undefined;
  // Labels with their values, and a table of contents, read well as lines.
  if (columns.length === 2 && shareOf(full, ([first]) => /[:：]$/.test(first?.text ?? '')) > 0.5) return undefined;
  const isEntry = (line: Phrase[]): boolean =>
    line.some(({ text }) => LEADER.test(text)) && line.slice(1).filter(({ text }) => isNumeric(text)).length < 2;
  if (shareOf(full, isEntry) > 0.5) return undefined;
  const rows = rowsOf(lines, columns);
  // The boxes of a diagram, and the columns of a page, are each drawn whole, and so make one tall row.
  if (rows.length < 2 || rows.some((row) => linesOf(row).length > TALLEST_ROW)) return undefined;
  if (columns.length === 2 && shareOf(rows, (row) => row.length === 1) > 0.25) return undefined;
  return table(rows.map((row, index) => cellsOf(row, columns, index < 3)));
}

function isJustified(lines: Phrase[][]): boolean {
  return lines.every((line) => {
    const gaps = line.slice(1).map((phrase, index) => (phrase.left - (line[index] as Phrase).right) / phrase.size);
    const isEven = Math.max(...gaps) < 1.3 || (gaps.length > 1 && Math.max(...gaps) - Math.min(...gaps) < 0.05);
    return isEven && shareOf(line, ({ text }) => isNumeric(text)) < 0.5;
  });
}

/** Its lines fill it, and go on in the middle of a sentence. */
function isProse(column: Column): boolean {
  const { phrases } = column;
  const isFilled = medianOf(phrases.map(widthOf)) > 0.75 * widthOf(column) && shareOf(phrases, isSentence) > 0.5;
  return isFilled && shareOf(phrases, ({ text }) => /^[\p{Ll}\p{Lo}]/u.test(text)) > 0.3;
}

/** Columns of prose that are drawn a line at a time across the page. Any others are in order already. */
function proseOf(lines: Phrase[][], columns: Column[]): string | undefined {
  if (shareOf(lines, ([a, b]) => a && b && b.index === a.index + 1) < 0.5) return undefined;
  const phrases = lines.flat().map((phrase) => ({ ...phrase, column: spanOf(phrase, columns)[0] }));
  return phrases
    .sort((a, b) => a.column - b.column)
    .map(({ text }) => text)
    .join('\n');
}

/** A page draws a wrapped cell to its end before the next, so lines that are drawn in turns are one row. */
function rowsOf(lines: Phrase[][], columns: Column[]): Phrase[][] {
  let drawn = -1;
  const rows = groupsOf(lines, (line, last) => {
    drawn = Math.max(drawn, ...last.map(({ index }) => index));
    const [first] = line as [Phrase];
    const above = last.find(({ index }) => index === first.index - 1);
    const isWrapped =
      line.length === 1 &&
      above &&
      spanOf(first, columns)[0] > 0 &&
      overlapOf(above, first) > 0 &&
      first.y - above.y < 1.5 * first.size &&
      !isNumeric(above.text) &&
      above.text.includes(' ');
    return !isWrapped && line.every(({ index }) => index > drawn);
  });
  // A table that is drawn column by column has lines in turns too. There, numbers stand under each other.
  return rows.flatMap((row) => {
    const numbered = row.filter((line) => line.length > 1 && line.some(({ text }) => isNumeric(text)));
    const isShort = row.length > 2 && row.every((line) => line.length > 1) && shareOf(row.flat(), isSentence) < 0.1;
    return numbered.length > Math.max(1, row.length / 2) || isShort ? row : [row.flat()];
  });
}

function cellsOf(row: Phrase[], columns: Column[], isHeader: boolean): Cell[] {
  const cells = columns.map((_, index) => ({ runs: [] as Run[], last: index }));
  for (const phrase of row) {
    const [first, last] = spanOf(phrase, columns);
    const cell = cells[first] as (typeof cells)[number];
    const above = cell.runs.at(-1);
    const before = above && isOnLine(above, phrase.runs[0] as Run) ? ' ' : '\n';
    for (const [index, run] of phrase.runs.entries()) cell.runs.push(index === 0 ? { ...run, before } : run);
    // An amount that reaches under two columns would count twice.
    if (isHeader && (!isNumeric(phrase.text) || /\p{L}|^\d{4}$/u.test(phrase.text)))
      cell.last = Math.max(cell.last, last);
  }
  const written: Cell[] = [];
  let covered = -1;
  for (const [index, { runs, last }] of cells.entries()) {
    const previous = written.at(-1);
    if (previous && index <= covered && runs.length === 0) previous.columns = (previous.columns ?? 1) + 1;
    else {
      written.push({ text: cellTextOf(runs) });
      covered = last;
    }
  }
  return written;
}
