import { relationsOf, targetOf } from '../archive/relations.js';
import { childOf, rootOf, textOf } from '../archive/xml.js';
import type { Archive } from '../archive/zip.js';
import { type Characters, isLaidOut } from '../office/flow.js';

/** Watches whether the page breaks that Word recorded fit the text. */
export class Layout {
  private readonly characters: Characters = { shown: 0, all: 0 };
  private isPageEmpty = true;
  private isBreakDue = false;
  private isStale = false;

  sawRecordedBreak(): void {
    this.isPageEmpty = true;
    this.isBreakDue = false;
  }

  /** The author asked for a new page, so a recorded break must come before more text. */
  sawForcedBreak(): void {
    this.isBreakDue ||= !this.isPageEmpty;
  }

  sawText(text: string): void {
    this.characters.shown += text.length;
    this.characters.all += text.length;
    if (!text.trim()) return;
    this.isStale ||= this.isBreakDue;
    this.isPageEmpty = false;
  }

  /** Field codes, deleted or hidden text, and the ends of paragraphs. */
  sawUnshown(characters: number): void {
    this.characters.all += characters;
  }

  async hasPages(archive: Archive, pages: number): Promise<boolean> {
    const relations = await relationsOf(archive);
    const part = targetOf(relations, 'extended-properties') ?? targetOf(relations, 'extendedProperties');
    if (!part || pages === 1 || this.isStale) return false;
    // The text does not depend on this part.
    const root = await rootOf(archive, part).catch(() => undefined);
    const stated = (name: string): number => Number(textOf(childOf(root, name)));
    return isLaidOut({ pages: stated('Pages'), characters: stated('CharactersWithSpaces') }, pages, this.characters);
  }
}
