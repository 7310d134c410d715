import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import type { Cell } from '../markup.js';
import { type Block, joined, paragraphBlock, tableBlock } from '../office/blocks.js';
import { drawingRuns } from '../office/drawing-text.js';
import { numeral } from '../office/numerals.js';
import { bounded, contentOf, type Part } from '../office/package.js';
import { bulletOf } from '../office/symbols.js';

const LEVELS = 9;
const MAX_START = 32_767;
const MAX_SPAN = 1000;
const FORMATS = Object.entries({
  alphaLc: 'lowerLetter',
  alphaUc: 'upperLetter',
  romanLc: 'lowerRoman',
  romanUc: 'upperRoman',
});

/** A shape's or a cell's paragraphs, each on a line with its bullet or number. */
export function bodyText(body: Element | undefined, part: Part, listStyles: Element[] = []): string {
  const counts: ({ scheme: string; number: number } | undefined)[] = [];
  const inherited = Array.from({ length: LEVELS }, (_, depth) =>
    listStyles.flatMap((style) => childOf(style, `lvl${depth + 1}pPr`) ?? []),
  );
  const blocks = contentOf(body).flatMap((paragraph): Block | [] => {
    if (paragraph.name !== 'p') return [];
    const own = childOf(paragraph, 'pPr');
    const depth = bounded(attribute(own, 'lvl'), 0, LEVELS - 1);
    const levels = inherited[depth] ?? [];
    const defaults = levels.flatMap((level) => childOf(level, 'defRPr') ?? []);
    const { text } = drawingRuns(paragraph, part.relations, defaults);
    if (!text) return [];
    const settings = [own, ...levels].flatMap((level) => childrenOf(level));
    const bullet = settings.find(({ name }) => /^bu(?:None|Char|AutoNum|Blip)$/.test(name));
    const before = counts[depth];
    counts.length = depth;
    let label = '';
    if (bullet?.name === 'buAutoNum') {
      const [type, start] = [attribute(bullet, 'type') ?? '', bounded(attribute(bullet, 'startAt'), 1, MAX_START)];
      const scheme = `${type} ${start}`;
      const number = before?.scheme === scheme ? before.number + 1 : start;
      counts[depth] = { scheme, number };
      label = labelOf(number, type);
    } else if (bullet && bullet.name !== 'buNone') {
      const font = settings.find(({ name }) => name === 'buFont');
      label = bulletOf(attribute(bullet, 'char') ?? '', attribute(font, 'typeface'));
    }
    return { ...paragraphBlock({ text, label, depth }), isItem: true };
  });
  return joined(blocks);
}

/** `type` is such as `alphaLcParenR`. */
function labelOf(number: number, type: string): string {
  const text = numeral(number, FORMATS.find(([name]) => type.startsWith(name))?.[1] ?? 'decimal');
  if (type.endsWith('ParenBoth')) return `(${text})`;
  return text + (type.endsWith('ParenR') ? ')' : type.endsWith('Plain') ? '' : '.');
}

/** Every row has an element for each column, even where a spanning cell covers it. */
export function tableText(table: Element, part: Part): string {
  const coveredUntil: number[] = [];
  const rows = childrenOf(table, 'tr').map((row, top) => {
    const elements = childrenOf(row, 'tc');
    const cells = elements.flatMap((cell, left): Cell | [] => {
      if ((coveredUntil[left] ?? 0) > top) return [];
      const columns = bounded(attribute(cell, 'gridSpan'), 1, Math.min(MAX_SPAN, elements.length - left));
      const height = bounded(attribute(cell, 'rowSpan'), 1, MAX_SPAN);
      for (let right = 0; right < columns; right++) coveredUntil[left + right] = top + height;
      return { text: bodyText(childOf(cell, 'txBody'), part), columns, rows: height };
    });
    return { cells };
  });
  return tableBlock(rows).text;
}
