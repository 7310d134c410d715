import { isSentence, MAX_COLUMNS, type Phrase } from './columns.js';
import { groupsOf, overlapOf, shareOf } from './geometry.js';
import { isNumeric } from './runs.js';

/** In ems. */
const ROW_GAP = 3.6;
const LIST_MARK =
  /^(?:[^\p{L}\p{N}]|o|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\d+(?:\.\d+)+\.?|\[[\w ]{1,8}\]|\^\{.*\})$/iu;
/** How many lines a new one is compared with. */
const REMEMBERED = 30;

/** Stretches of lines that may each be one table. */
export function candidatesOf(lines: Phrase[][]): Phrase[][][] {
  return stretchesOf(lines).flatMap((stretch) => {
    const parts = partedFromProse(stretch);
    return parts.length > 1 ? parts.flatMap(stretchesOf) : [stretch];
  });
}

/** Stretches of lines that start and end with a line of several phrases. */
function stretchesOf(lines: Phrase[][]): Phrase[][][] {
  const candidates: Phrase[][][] = [];
  let [open, single]: [Phrase[][], Phrase[][]] = [[], []];
  const close = (): void => {
    // The last row's wrapped lines, and a total that stands alone, are indented.
    const start = open.at(-1)?.[0];
    const end = single.findIndex(([one]) => !one || !start || one.left < start.right);
    if (open.length > 1) candidates.push([...open, ...(end < 0 ? single : single.slice(0, end))]);
    [open, single] = [[], []];
  };
  for (const [at, line] of lines.entries()) {
    const [first, above] = [line[0] as Phrase, (single.at(-1) ?? open.at(-1))?.[0]];
    if (above && first.y - above.y > ROW_GAP * Math.max(first.size, above.size)) close();
    const full = open.at(-1) ?? [];
    const isAcross = (phrase: Phrase): boolean =>
      isSentence(phrase) && full.filter((one) => overlapOf(one, phrase) > 0).length > 1;
    const isListItem = line.length === 2 && LIST_MARK.test(first.text) && !isNumeric(line[1]?.text ?? '');
    const isRow = line.length > 1 && line.length <= MAX_COLUMNS && !isListItem;
    // A few headings may stand between rows. A wrapped cell's lines are drawn before the rest of its row.
    const isHeading = ([one]: Phrase[]): boolean =>
      !!one && one.left < (full[0]?.right ?? 0) && full.every(({ index }) => index < one.index);
    const headings = single.filter(isHeading);
    if (isAcross(first) || (!isRow && line.length > 1) || headings.length > 3 || single.length > 12) close();
    else if (isRow && isForeign(line, open.slice(-REMEMBERED), headings)) close();
    if (isRow) {
      const previous = lines[at - 1];
      if (open.length === 0 && previous && isTopOf(previous, line, lines[at - 2])) open.push(previous);
      open.push(...single, line);
      single = [];
    } else if (open.length > 0) single.push(line);
  }
  close();
  return candidates;
}

/** The upper line of a header stands over a later column, and is drawn in the middle of its row. */
function isTopOf([top, second]: Phrase[], row: Phrase[], above: Phrase[] = []): boolean {
  const first = row[0] as Phrase;
  if (!top || second || isSentence(top) || top.left < first.right || first.y - top.y > 1.6 * first.size) return false;
  if (row.length < 3 || row.some(({ text }) => text.length > 30 || isNumeric(text))) return false;
  if (!row.some((one) => overlapOf(one, top) > 0)) return false;
  const isBetween = top.index > first.index && row.some(({ index }) => index > top.index);
  return isBetween && above.every(({ y }) => top.y - y > 1.6 * top.size);
}

/** A line of words whose gaps have nothing to do with the table above it, as in a form. */
function isForeign(line: Phrase[], open: Phrase[][], headings: Phrase[][]): boolean {
  const rows = open.filter((one) => one.length > 1);
  if (rows.length < 3 || line.some(({ text }) => isNumeric(text))) return false;
  const cells = rows.flat();
  const isAligned = (phrase: Phrase): boolean =>
    cells.some(
      (one) =>
        one !== phrase &&
        [
          one.left - phrase.left,
          one.right - phrase.right,
          (one.left + one.right - phrase.left - phrase.right) / 2,
        ].some((off) => Math.abs(off) < 0.25 * phrase.size),
    );
  const later = line.slice(1);
  const isOutside = (phrase: Phrase): boolean => cells.every((one) => one.right < phrase.left);
  if (headings.length > 0 ? shareOf(later, isAligned) >= 0.5 : shareOf(later, isOutside) <= 0.5) return false;
  // Only what is plainly a table has an end. The boxes of a diagram line up here and there.
  const last = rows.slice(-2);
  const isRegular = last.every(
    (row) => row.length === rows[0]?.length || row.slice(1).some(({ text }) => isNumeric(text)),
  );
  return isRegular && last.flat().every(isAligned);
}

/** Columns of prose just above or below a table look like more of its rows, but do not keep to its columns. */
function partedFromProse(lines: Phrase[][]): Phrase[][][] {
  let drawn = -1;
  const bands = groupsOf(lines, (line, last) => {
    drawn = Math.max(drawn, ...last.map(({ index }) => index));
    return line.every(({ index }) => index > drawn);
  });
  const isWordy = (band: Phrase[][]): boolean => shareOf(band.flat(), isSentence) > 0.7;
  const parts = groupsOf(bands, (band, last) => isWordy(band) !== isWordy(last)).map((part) => part.flat());
  const rows = parts.flatMap((part) => (isWordy(part) ? [] : part.filter((line) => line.length > 1)));
  if (rows.length < 2) return [lines];
  const fullest = rows.reduce((most, row) => (row.length > most.length ? row : most));
  const isAstray = (phrase: Phrase): boolean =>
    fullest.filter((one) => overlapOf(one, phrase) > 0).length > 1 ||
    rows.slice(0, REMEMBERED).every((row) => row.every(({ left }) => Math.abs(left - phrase.left) > phrase.size));
  const isProse = (part: Phrase[][]): boolean => {
    const pairs = part.filter((line) => line.length > 1 && line.every(isSentence));
    return isWordy(part) && pairs.length > 1 && shareOf(pairs, (line) => line.some(isAstray)) > 0.7;
  };
  const prose = new Set(parts.filter(isProse));
  return groupsOf(parts, (part, last) => prose.has(part) || prose.has(last)).map((group) => group.flat());
}
