import type { Document } from '../document.js';
import { footnote, footnoteMark } from '../markup.js';
import type { Place } from '../place.js';
import { type Block, BREAKS, joined, PAGE, SPLIT_ROW } from './blocks.js';
import { hasText, type StandIns } from './stand-ins.js';

/** No printed page has more characters, so a file that says so was not laid out to its end. */
const FULLEST_PAGE = 15_000;
const NOTE = /\0n(\d+);/g;

/** The blocks that share a place. */
interface Stretch {
  place: Place;
  blocks: Block[];
  isNextLine?: boolean;
}

/** The text of a word processor's file, which has pages only if we can trust its record of them. */
export class Flow {
  /** The last page that the blocks reach. */
  pages = 1;
  private onPage = 0;
  private fullestPage = 0;
  private readonly blocks: Block[] = [];
  private readonly notes: (string | undefined)[] = [];
  private readonly margins = { header: new Set<string>(), footer: new Set<string>() };

  constructor(private readonly standIns: StandIns) {}

  add(blocks: Block[]): void {
    for (const block of blocks) {
      this.standIns.spend(block.text.length);
      for (const [index, { length }] of block.text.split(PAGE).entries()) {
        if (index > 0) this.pages++;
        this.onPage = (index > 0 ? 0 : this.onPage) + length;
        this.fullestPage = Math.max(this.fullestPage, this.onPage);
      }
      if (block.text) this.blocks.push(block);
    }
  }

  /** Gives the note's mark. Its text will follow the block that has the mark. */
  note(name: string, text: string): string {
    this.standIns.spend(text.length);
    return `${footnoteMark(name)}\0n${this.notes.push(footnote(name, text.replace(BREAKS, ''))) - 1};`;
  }

  /** One that has only a logo or a page number is left out. */
  addMargin(kind: 'header' | 'footer', blocks: Block[]): void {
    const text = joined(blocks).replace(BREAKS, '').replace(NOTE, '');
    this.standIns.spend(text.length);
    if (hasText(text)) this.margins[kind].add(text.replace(/\s+/g, (space) => (space.includes('\n') ? ' / ' : ' ')));
  }

  async finish(areBreaksTrue: boolean): Promise<Document> {
    const { writer } = this.standIns;
    const hasPages = areBreaksTrue && this.fullestPage <= FULLEST_PAGE;
    const stretches = hasPages ? this.byPage() : this.bySection();
    const hasPlaces = stretches.some(({ place }) => place.page ?? place.section);
    const isTextFile = this.blocks.some(({ text }) => hasText(text));
    const addMargins = async (kind: 'header' | 'footer'): Promise<void> => {
      const lines = new Set<string>();
      for (const text of this.margins[kind]) lines.add(`[${kind}: ${await this.standIns.fill(text, {}, true)}]`);
      writer.add([...lines].join('\n'), { place: hasPlaces ? {} : undefined });
    };
    await addMargins('header');
    for (const { place, blocks, isNextLine } of stretches) {
      const text = joined(blocks);
      if (!text) continue;
      writer.add(await this.standIns.fill(text, place, hasPages ? hasText(text) : isTextFile), {
        place: hasPlaces ? place : undefined,
        label: place.page ? `[page ${place.page}]\n` : '',
        isNextLine,
      });
    }
    await addMargins('footer');
    return writer.finish();
  }

  private bySection(): Stretch[] {
    const stretches: Stretch[] = [{ place: {}, blocks: [] }];
    for (const block of this.blocks) {
      if (block.heading) stretches.push({ place: { section: block.heading }, blocks: [] });
      const notes: Block[] = [];
      const text = this.takeNotes(block.text.replace(BREAKS, ''), notes).trimEnd();
      append(stretches, [{ ...block, text }, ...notes]);
    }
    return stretches;
  }

  private byPage(): Stretch[] {
    let page = 1;
    const stretches: Stretch[] = [{ place: { page }, blocks: [] }];
    for (const block of this.blocks) {
      const notes: Block[] = [];
      for (const [index, piece] of block.text.split(BREAKS).entries()) {
        if (piece === PAGE) {
          // As in print, a note is on the page of its mark.
          append(stretches, notes.splice(0));
          stretches.push({ place: { page: ++page }, blocks: [] });
        } else if (piece === SPLIT_ROW) {
          // The row stays whole, so neither page is right for all of it.
          stretches.push({ place: {}, blocks: [], isNextLine: block.text.startsWith('|') });
        } else {
          const text = this.takeNotes(index === 0 ? piece.trimEnd() : piece.trim(), notes);
          append(stretches, [{ ...block, text }]);
        }
      }
      append(stretches, notes);
    }
    return stretches;
  }

  /** Moves the notes that `text` marks to `notes`. A spanning cell repeats its marks, but each note comes once. */
  private takeNotes(text: string, notes: Block[]): string {
    return text.replace(NOTE, (_, index) => {
      notes.push({ text: this.notes[Number(index)]?.replace(NOTE, '') ?? '' });
      this.notes[Number(index)] = undefined;
      return '';
    });
  }
}

function append(stretches: Stretch[], blocks: Block[]): void {
  for (const block of blocks) stretches.at(-1)?.blocks.push(block);
}

/** The characters of a text. Programs differ in whether they count deleted text, field codes and the like. */
export interface Characters {
  shown: number;
  all: number;
}

/**
 * Whether the page breaks are those of this text. A program that fills in a template keeps the template's breaks and
 * counts, so the characters must agree too. A count of 1 is what most such programs leave, and proves nothing.
 */
export function isLaidOut(stated: { pages: number; characters: number }, pages: number, found: Characters): boolean {
  const hasGrown = found.shown > stated.characters * 1.01 + 100;
  const isSameText = !hasGrown && stated.characters <= found.all * 1.15 + 200;
  return pages > 1 && stated.pages === pages && isSameText;
}
