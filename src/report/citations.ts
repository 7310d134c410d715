import type { Unit } from '../board/data-file.js';
import type { Subtask } from '../board/subtask.js';
import type { Item } from '../results/items.js';
import { clip, detached, type Language } from '../system/text.js';
import { citedText, flaggedNote } from './marks.js';
import { type Origin, type Reference, References } from './references.js';

const MISSING_LISTED = 100;
const LISTED_LENGTH = 300;

export interface QuotationCount {
  found: number;
  missing: number;
  unchecked: number;
  /** The first of those that are missing. */
  flagged: { text: string; reference: number }[];
}

/** The references of one report, and how its quotations fared. */
export class Citations {
  readonly quotations: QuotationCount = { found: 0, missing: 0, unchecked: 0, flagged: [] };
  private readonly numbering = new References();

  constructor(readonly language: Language) {}

  get references(): Reference[] {
    return this.numbering.list;
  }

  originOf(subtask: Subtask, unit: Unit): Origin | undefined {
    return this.numbering.originOf(subtask, unit);
  }

  /** An item's note with its flags, and the numbers of the places that it rests on. */
  noteOf(item: Item, origin: Origin): { note: string; references: number[] } {
    const quotations = origin.quotationsIn(item.written);
    return {
      note: flaggedNote(item, quotations, this.language),
      references: origin.numbersFor(quotations, item),
    };
  }

  /** A report with no references leaves its texts as they are. */
  textOf(subtask: Subtask, unit: Unit): string {
    return this.references.length > 0 ? citedText(unit.text, this.originOf(subtask, unit), this.language) : unit.text;
  }

  /** Once for each unit. Prose is numbered now too, so that the list is whole before anything is printed. */
  count({ text, hasProse }: { text: string; hasProse: boolean }, origin: Origin): void {
    const { quotations } = this;
    if (hasProse) citedText(text, origin, this.language);
    for (const { outcome, text: words } of origin.quotationsIn(text)) {
      quotations[outcome]++;
      if (outcome === 'missing' && quotations.missing <= MISSING_LISTED)
        quotations.flagged.push({ text: detached(clip(words, LISTED_LENGTH)), reference: origin.numberOf() });
    }
  }
}
