import { posix } from 'node:path';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import { Archive } from '../archive/zip.js';
import type { Document } from '../document.js';
import { DocumentWriter } from '../document-writer.js';
import { bookOf, type Chapter, linkedPart } from '../epub/book.js';
import { contentsOf, type Entry } from '../epub/contents.js';
import { pagesOf } from '../epub/pages.js';
import { BookPictures } from '../epub/pictures.js';
import { ANCHOR } from '../html/flow.js';
import type { Page } from '../html/page.js';
import { PageWriter } from '../html/page-writer.js';
import { HeldPictures, isDescribed, markOf, type PagePicture } from '../html/pictures.js';
import { type Element, findAll, rolesOf } from '../html/tree.js';
import { pictureMark } from '../markup.js';
import type { ReadContext } from '../reader.js';

const LONGEST_NAME = 120;
const ANCHORS = new RegExp(`${ANCHOR}(\\d+)${ANCHOR}`, 'g');

export async function epubDocument(bytes: Uint8Array, context: ReadContext): Promise<Document> {
  const archive = await Archive.open(bytes);
  const book = await bookOf(archive);
  const contents = await contentsOf(archive, book);
  const pages = await pagesOf(archive, book.chapters, context);
  const writer = new DocumentWriter(context);
  const { title, authors } = book;
  const about = [title && `Title: ${title}`, authors.length > 0 && `Author: ${authors.join(', ')}`];
  writer.add(about.filter(Boolean).join('\n'), { place: {} });
  const chapters = new ChapterWriter(archive, new BookPictures(archive, book.coverPicture), pages, writer);
  for (const chapter of book.chapters) await chapters.write(chapter, contents.get(chapter.part) ?? []);
  const document = await writer.finish();
  if (!chapters.hasContent && !document.gaps) throw new Error(t`has no text in its chapters. Give an intact copy.`);
  return document;
}

class ChapterWriter {
  hasContent = false;
  /** Long chapters are split into files, and only the first has a name. */
  private section: string | undefined;
  private readonly held = new HeldPictures();

  constructor(
    private readonly archive: Archive,
    private readonly pictures: BookPictures,
    private readonly pages: Map<string, Page | string>,
    private readonly writer: DocumentWriter,
  ) {}

  async write({ part, isCover }: Chapter, entries: Entry[]): Promise<void> {
    const page = this.pages.get(part);
    const ownName = clip(entries[0]?.name ?? posix.basename(part), LONGEST_NAME);
    if (typeof page !== 'object') {
      this.section = undefined;
      if (page) this.writer.addGap(page, { section: ownName });
      else if (!isCover) this.writePictures(part, [{ source: posix.basename(part), description: '' }], ownName);
      return;
    }
    const anchors = new Map<Element, number>();
    for (const [index, { id }] of entries.entries()) {
      // If the first entry's id is missing, the start of the file is the best that is known.
      const element = page.ids.get(id) ?? (id && index > 0 ? undefined : page.root);
      if (element && !anchors.has(element)) anchors.set(element, index);
    }
    const isFront = isCover || isCoverPage(page);
    const large = isFront ? undefined : await this.pictures.largeIn(part, page);
    const body = new PageWriter(page, {
      anchors,
      picture: (picture) => (large?.has(picture.element) ? this.held.hold(picture) : markOf(picture)),
      addressOf: (href) => (URL.canParse(href) ? href : undefined),
      pageOf: (href) => {
        const linked = this.pages.get(linkedPart(this.archive, part, href));
        return typeof linked === 'object' ? linked : undefined;
      },
    });
    const text = body.write();
    if (body.characters > 0) this.writeSections(text, entries, part);
    else if (body.frames.length > 0)
      this.writer.addGap(t`shows another file, which is not read. Save the book as PDF.`, { section: ownName });
    else if (!isFront) this.writePictures(part, body.pictures, ownName);
  }

  /** A section starts with the line that has its anchor. */
  private writeSections(text: string, entries: Entry[], part: string): void {
    const sections: { name?: string; lines: string[] }[] = [{ lines: [] }];
    for (const line of text.split('\n')) {
      const [, index] = line.split(ANCHOR, 2);
      if (index !== undefined) sections.push({ name: entries[Number(index)]?.name, lines: [] });
      sections.at(-1)?.lines.push(line.replace(ANCHORS, ''));
    }
    for (const { name, lines } of sections) {
      const written = lines.join('\n').trim();
      if (!written) continue;
      // A heading further down may be that of a subsection.
      const heading = /^#{1,6} (.+)/.exec(lines.slice(0, 6).find((line) => /^#{1,6} /.test(line)) ?? '')?.[1];
      const later = /^#{1,6} (.+)/m.exec(written)?.[1];
      const nameIn = (line = ''): string => plain(this.held.fill(line, markOf));
      this.section = name || nameIn(heading) || this.section || nameIn(later);
      const section = clip(this.section || posix.basename(part), LONGEST_NAME);
      this.add(
        this.held.fill(written, (picture) => this.figure(part, picture, section)),
        section,
      );
    }
  }

  /** A large picture beside text. */
  private figure(from: string, shown: PagePicture, section: string): string {
    const picture = this.pictures.find(from, shown.source);
    const options = { place: { section }, description: shown.description, isOptional: isDescribed(shown) };
    return picture ? this.writer.picture(picture, options) : markOf(shown);
  }

  private writePictures(from: string, pictures: Pick<PagePicture, 'source' | 'description'>[], section: string): void {
    const texts = pictures.flatMap(({ source, description }) => {
      if (this.pictures.isCover(from, source)) return [];
      const picture = this.pictures.find(from, source);
      if (picture) return this.writer.picture(picture, { place: { section }, description, isWhole: !description });
      this.writer.addGap(t`is only a picture, which the book lacks. Give an intact copy.`, { section });
      return pictureMark(description);
    });
    if (texts.length > 0) this.add(texts.join('\n\n'), section);
  }

  private add(text: string, section: string): void {
    this.hasContent = true;
    this.writer.add(text, { place: { section }, label: `[section "${section}"]\n` });
  }
}

/** A heading without its emphasis and its notes' marks. */
function plain(heading: string): string {
  return heading.replace(/\*\*|\[\^\w+\]|\b_|_\b(?!\{)/g, '').trim();
}

function isCoverPage({ root }: Page): boolean {
  const holders = ['body', 'section', 'img'].flatMap((name) => findAll(root, name));
  return holders.some((one) => rolesOf(one).some((role) => role === 'cover' || role === 'titlepage'));
}
