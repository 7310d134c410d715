import type { Phrase } from './columns.js';
import { finderOf } from './geometry.js';
import type { Glyph } from './pen.js';
import { isNumeric, type Run } from './runs.js';

/** In points. */
const SAME_START = 0.15;
const NUMBER_FIRST = /^(\S*\d[%)]?) (?=\S)/;

export type GlyphFinder = (from: number, to: number) => Glyph[];

/**
 * In a spreadsheet, a number at the right of its cell almost touches the text in the next. They are two cells if no space
 * is drawn between them, and the text starts just where other words do.
 */
export function withTightCellsParted(lines: Phrase[][], glyphsIn: GlyphFinder): Phrase[][] {
  const words = lines.flatMap((line) => (line.length > 1 ? line.filter(({ text }) => !isNumeric(text)) : []));
  const wordsAt = finderOf(words, ({ left }) => left);
  const parted = (phrase: Phrase): Phrase[] => {
    const [, number] = NUMBER_FIRST.exec(phrase.text) ?? [];
    const { left, right, y, size } = phrase;
    if (!number || !isNumeric(number) || wordsAt(left + 1, right).length === 0) return [phrase];
    const glyphs = glyphsIn(y - 0.3 * size, y + 0.3 * size)
      .filter((glyph) => glyph.left > left - SAME_START && glyph.left < right)
      .sort((a, b) => a.left - b.left);
    const [last, next] = glyphs.slice(number.length - 1);
    const isFound = [...number].every((character, index) => glyphs[index]?.text === character);
    if (!isFound || !last || !next?.text.trim()) return [phrase];
    if (wordsAt(next.left - SAME_START, next.left + SAME_START).length === 0) return [phrase];
    const part = (text: string, from: number, to: number): Phrase => {
      const ends = { text, left: from, right: to };
      return { ...phrase, ...ends, runs: [{ ...(phrase.runs[0] as Run), ...ends }] };
    };
    return [part(number, left, last.right), part(phrase.text.slice(number.length + 1), next.left, right)];
  };
  // At the start of a line, it is the number of a heading or of an item.
  return lines.map((line) => line.flatMap((phrase, index) => (index === 0 ? phrase : parted(phrase))));
}
