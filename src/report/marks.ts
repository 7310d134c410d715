import { mapBlocks } from '../results/blocks.js';
import { type Item, parseResult } from '../results/items.js';
import { clip, type Language } from '../system/text.js';
import type { CheckedQuotation, Origin } from './references.js';

export const FLAGS = {
  en: {
    missing: '⚠️ (not in the source)',
    unchecked: '(quotation not checked)',
    unconfirmed: '⚠️ (not a checked quotation)',
    uncited: '⚠️ (no source)',
    uncomputed: '⚠️ (number not in the data)',
  },
  zh: {
    missing: '⚠️（来源中无此引文）',
    unchecked: '（引文未核对）',
    unconfirmed: '⚠️（并非已核对的引文）',
    uncited: '⚠️（无来源）',
    uncomputed: '⚠️（数据中无此数字）',
  },
} satisfies Record<Language, object>;

/** `text [1, 4]`. */
export function withNumbers(text: string, numbers: number[] = [], hasMore = false): string {
  if (numbers.length === 0) return text;
  return `${text} [${numbers.toSorted((a, b) => a - b).join(', ')}${hasMore ? ', …' : ''}]`.trimStart();
}

/** The numbers that `withNumbers` put into a text. */
export function numbersCited(text: string): number[] {
  const marks = text.match(/\[\d+(?:, ?\d+)*(?:, …)?\]/g) ?? [];
  return [...new Set(marks.join().match(/\d+/g)?.map(Number))];
}

const FOREIGN_NUMBER = /`[^`\n]*`|(?<![\w\\])(?:\[\d+(?:[-–,] ?\d+)*\](?!\())+/g;

/** A page's own footnote number would pass for one of ours, so `[12]` becomes `⟨12⟩`. */
export function withoutNumbers(text: string): string {
  if (!text.includes('[')) return text;
  return text.replace(FOREIGN_NUMBER, (match) =>
    match.startsWith('`') ? match : match.replaceAll('[', '⟨').replaceAll(']', '⟩'),
  );
}

/** The text with a flag after each quotation that `flagOf` has one for. */
export function withFlags<T extends { end: number }>(
  text: string,
  quotations: T[],
  flagOf: (one: T) => string,
): string {
  let [marked, from] = ['', 0];
  for (const quotation of quotations) {
    const flag = flagOf(quotation);
    marked += text.slice(from, quotation.end) + (flag && ` ${flag}`);
    from = quotation.end;
  }
  return marked + text.slice(from);
}

const flagIn = (language: Language) => (quotation: CheckedQuotation) =>
  quotation.outcome === 'found' ? '' : FLAGS[language][quotation.outcome];

/** An item's name must stay as it is, to merge. So a quotation there is flagged in the note. */
export function flaggedNote(item: Item, quotations: CheckedQuotation[], language: Language): string {
  const flagOf = flagIn(language);
  let { note } = item;
  for (const quotation of quotations.filter(flagOf)) {
    const ending = `${quotation.text}${item.written[quotation.end - 1]}`;
    const isInNote = note.includes(ending);
    note = isInNote
      ? note.replace(ending, () => `${ending} ${flagOf(quotation)}`)
      : `${note} “${clip(quotation.text, 40)}” ${flagOf(quotation)}`.trimStart();
  }
  return note;
}

/** A unit's text with its flags, and with references after each paragraph, item and table row. */
export function citedText(text: string, origin: Origin | undefined, language: Language): string {
  return mapBlocks(text, (block, kind) => {
    if (kind === 'code') return block;
    if (!origin) return withoutNumbers(block);
    const quotations = origin.quotationsIn(block);
    // The brackets keep their length, so the quotations keep their places.
    const flagged = withFlags(withoutNumbers(block), quotations, flagIn(language));
    if (kind === 'heading') return flagged;
    return atEnd(
      flagged,
      withNumbers('', origin.numbersFor(quotations, kind === 'item' ? parseResult(block).items[0] : undefined)),
    );
  });
}

/** In a table, within the last cell. */
export function atEnd(block: string, mark: string): string {
  const text = block.trimEnd();
  return text.startsWith('|') && text.endsWith('|') ? `${text.slice(0, -1).trimEnd()} ${mark} |` : `${text} ${mark}`;
}
