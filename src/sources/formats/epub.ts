import { posix } from 'node:path';
import { clip } from '../../system/text.js';
import { Archive } from '../archive/zip.js';
import type { Document } from '../document.js';
import { DocumentWriter } from '../document-writer.js';
import { type Book, bookOf, type Chapter, linkedPart } from '../epub/book.js';
import { contentsOf, type Entry } from '../epub/contents.js';
import { pagesOf } from '../epub/pages.js';
import { ANCHOR } from '../html/flow.js';
import type { Page } from '../html/page.js';
import { PageWriter } from '../html/page-writer.js';
import { bytesIn, type PagePicture } from '../html/pictures.js';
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
  const chapters = new ChapterWriter(archive, book, pages, writer);
  for (const chapter of book.chapters) chapters.write(chapter, contents.get(chapter.part) ?? []);
  const document = await writer.finish();
  if (!chapters.hasContent && !document.gaps) throw new Error('has no text in its chapters. Give an intact copy.');
  return document;
}

class ChapterWriter {
  hasContent = false;
  /** Long chapters are split into files, and only the first has a name. */
  private section: string | undefined;

  constructor(
    private readonly archive: Archive,
    private readonly book: Book,
    private readonly pages: Map<string, Page | string>,
    private readonly writer: DocumentWriter,
  ) {}

  write({ part, isCover }: Chapter, entries: Entry[]): void {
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
    const body = new PageWriter(page, {
      anchors,
      addressOf: (href) => (URL.canParse(href) ? href : undefined),
      pageOf: (href) => {
        const linked = this.pages.get(linkedPart(this.archive, part, href));
        return typeof linked === 'object' ? linked : undefined;
      },
    });
    const text = body.write();
    if (body.characters > 0) this.writeSections(text, entries, posix.basename(part));
    else if (body.frames.length > 0)
      this.writer.addGap('shows another file, which is not read. Save the book as PDF.', { section: ownName });
    else if (!isCover && !isCoverPage(page)) this.writePictures(part, body.pictures, ownName);
  }

  /** A section starts with the line that has its anchor. */
  private writeSections(text: string, entries: Entry[], fileName: string): void {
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
      this.section = name || plain(heading) || this.section || plain(later);
      this.add(written, clip(this.section || fileName, LONGEST_NAME));
    }
  }

  private writePictures(from: string, pictures: Pick<PagePicture, 'source' | 'description'>[], section: string): void {
    const texts = pictures.flatMap(({ source, description }, index) => {
      const [part, inline] = [linkedPart(this.archive, from, source), bytesIn(source)];
      if (part === this.book.coverPicture) return [];
      if (!inline && !this.archive.has(part)) {
        this.writer.addGap('is only a picture, which the book lacks. Give an intact copy.', { section });
        return pictureMark(description);
      }
      const draw = async () =>
        (await import('../pictures/images.js')).imageOf(inline ?? (await this.archive.bytes(part)));
      const options = { place: { section }, description, isWhole: !description };
      return this.writer.picture({ id: inline ? `${from} ${index}` : part, draw }, options);
    });
    if (texts.length > 0) this.add(texts.join('\n\n'), section);
  }

  private add(text: string, section: string): void {
    this.hasContent = true;
    this.writer.add(text, { place: { section }, label: `[section "${section}"]\n` });
  }
}

/** A heading without its emphasis and its notes' marks. */
function plain(heading?: string): string | undefined {
  return heading?.replace(/\*\*|\[\^\w+\]|\b_|_\b(?!\{)/g, '').trim();
}

function isCoverPage({ root }: Page): boolean {
  const holders = ['body', 'section', 'img'].flatMap((name) => findAll(root, name));
  return holders.some((one) => rolesOf(one).some((role) => role === 'cover' || role === 'titlepage'));
}
