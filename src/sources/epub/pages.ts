import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Archive } from '../archive/zip.js';
import { decodeHtml } from '../html/charset.js';
import { Page } from '../html/page.js';
import { Styles } from '../html/styles.js';
import { tooMany } from '../limits.js';
import type { ReadContext } from '../reader.js';
import { type Chapter, linkedPart } from './book.js';

/** All chapters are held at once, since a note may be in any of them. */
const MAX_MEGABYTES = 32;
const MAX_SHEETS = 10;

/** By part: each chapter that is no picture, or why it cannot be read. */
export async function pagesOf(
  archive: Archive,
  chapters: Chapter[],
  { encoding, signal }: ReadContext,
): Promise<Map<string, Page | string>> {
  const pages = new Map<string, Page | string>();
  let size = 0;
  // Most chapters link to the same sheets, which are then compiled once.
  const linked = new Map<string, Styles>();
  const stylesOf = async (parts: string[]): Promise<Styles> => {
    const known = linked.get(parts.join());
    if (known) return known;
    const texts: string[] = [];
    for (const part of parts) if (archive.has(part)) texts.push(String(await archive.bytes(part)));
    size += texts.reduce((sum, text) => sum + text.length, 0);
    const styles = new Styles(texts);
    linked.set(parts.join(), styles);
    return styles;
  };
  for (const { part, type } of chapters) {
    signal?.throwIfAborted();
    if (!archive.has(part)) pages.set(part, t`is missing (${part}). Give an intact copy.`);
    else if (!/^image\/(?!svg)/.test(type))
      try {
        const bytes = await archive.bytes(part);
        size += bytes.length;
        const page = new Page(decodeHtml(bytes, { encoding }), true);
        page.link(await stylesOf(page.links.slice(0, MAX_SHEETS).map((href) => linkedPart(archive, part, href))));
        pages.set(part, page);
      } catch (error) {
        pages.set(part, messageOf(error));
      }
    if (size > MAX_MEGABYTES * 1024 * 1024) throw tooMany(MAX_MEGABYTES, t`MB of text`);
  }
  return pages;
}
