import { withAlignedTables } from '../pdf/aligned-tables.js';
import { groupsOf, medianOf, shareOf } from '../pdf/geometry.js';
import { type Run, textOf } from '../pdf/runs.js';

/** Out of 100. Print in a known language scores over 85, and print in another script under 55. */
const SURE = 60;
const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\u3000-\\u303f\\u30fc\\uff00-\\uffef]';
const [ENDS_UNSPACED, STARTS_UNSPACED] = [new RegExp(`${UNSPACED}$`, 'u'), new RegExp(`^${UNSPACED}`, 'u')];

export interface Word {
  text: string;
  line: string;
  left: number;
  top: number;
  width: number;
  height: number;
  confidence: number;
}

/** What tesseract made of an image. */
export interface Reading {
  lines: Word[][];
  /** The characters in lines that it is sure of, and in those that look like text but are not read well. */
  sure: number;
  unsure: number;
  /** The share of all words, specks too, that it is not sure of. */
  doubt: number;
  /** Most words stand on end. tesseract reads them, but their boxes give no rows. */
  isSideways: boolean;
  /** Its lines run across columns of prose. */
  hasColumns: boolean;
}

export function readingOf(tsv: string): Reading {
  const words = tsv.split(/\r?\n/).flatMap((row): Word | [] => {
    const fields = row.split('\t');
    const [left = 0, top = 0, width = 0, height = 0, confidence = 0] = fields.slice(6, 11).map(Number);
    const text = fields[11]?.trim();
    if (fields[0] !== '5' || !text) return [];
    return { text, line: fields.slice(2, 5).join(), left, top, width, height, confidence };
  });
  // A few doubtful letters are specks, or the shapes in a photograph.
  const lines = groupsOf(words, (word, last) => word.line !== last.line).filter(
    (line) => confidenceOf(line) >= SURE || lettersIn(line) >= 8 || line.some(({ text }) => /\d\d/.test(text)),
  );
  const count = (isSure: boolean): number =>
    lettersIn(lines.filter((one) => confidenceOf(one) >= SURE === isSure).flat());
  const long = words.filter(({ text }) => text.length > 3);
  return {
    lines,
    hasColumns: lines.filter(crossesGutter).length > 3,
    doubt: shareOf(words, ({ confidence }) => confidence < SURE),
    sure: count(true),
    unsure: count(false),
    isSideways: shareOf(long, (one) => one.height > one.width) > 0.5,
  };
}

function crossesGutter(line: Word[]): boolean {
  const height = medianOf(line.map((word) => word.height));
  const phrases = groupsOf(line, (word, last) => word.left - last.left - last.width > 1.2 * height);
  return phrases.filter((words) => words.length > 3).length > 1;
}

function lettersIn(words: Word[]): number {
  return words.reduce((sum, { text }) => sum + text.replace(/[^\p{L}\p{N}]/gu, '').length, 0);
}

function confidenceOf(words: Word[]): number {
  const length = words.reduce((sum, { text }) => sum + text.length, 0);
  return words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) / length;
}

export function textOfReading({ lines, isSideways }: Reading): string {
  const slope = slopeOf(lines);
  const sizeOf = (line: Word[]): number => 1.2 * medianOf(line.map(({ height }) => height));
  const usual = medianOf(lines.map(sizeOf));
  const runs = lines.flatMap((all) => {
    // A table's borders are read as bars.
    const line = all.filter(({ text }) => !/^[|_]+$/.test(text));
    const size = Math.max(usual, sizeOf(line));
    const y = medianOf(line.map((word) => word.top + word.height / 2 - slope * word.left));
    const isUnsure = confidenceOf(all) < SURE;
    return line.map((word, index): Run => {
      const last = line[index - 1];
      const isJoined = last && ENDS_UNSPACED.test(last.text) && STARTS_UNSPACED.test(word.text);
      const isNear = last && word.left - last.left - last.width < size;
      const text = `${isUnsure && !last ? '[unclear: ' : ''}${word.text}${isUnsure && word === line.at(-1) ? ']' : ''}`;
      const left = word.left + slope * word.top;
      const before = !last ? '\n' : isJoined && isNear ? '' : ' ';
      return { text, left, right: left + word.width, y, size, before, isTurned: isSideways };
    });
  });
  return textOf(withAlignedTables(runs));
}

/** Of a page that lay askew on the glass. Without it, the two ends of a row would be on different lines. */
function slopeOf(lines: Word[][]): number {
  const middleOf = (word: Word): number => word.top + word.height / 2;
  const slopes = lines.flatMap((line) => {
    const [first, last] = [line[0] as Word, line.at(-1) as Word];
    return last.left - first.left > 10 * first.height
      ? (middleOf(last) - middleOf(first)) / (last.left - first.left)
      : [];
  });
  return medianOf(slopes);
}
