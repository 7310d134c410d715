import { digestOf } from '../../system/digest.js';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import type { Document } from '../document.js';
import { DocumentWriter } from '../document-writer.js';
import { decodeHtml } from '../html/charset.js';
import { Page } from '../html/page.js';
import { type PageOptions, PageWriter } from '../html/page-writer.js';
import { coversQuarterPage, sizeOf } from '../html/picture-size.js';
import { bytesIn, HeldPictures, isDescribed, markOf, type PagePicture } from '../html/pictures.js';
import { imageOf } from '../pictures/images.js';
import type { ReadContext } from '../reader.js';

/** A page with less text of its own than this is there to show its frames. */
const FRAME_PAGE_CHARACTERS = 200;
const needsBrowser = (): string => t`It may need a browser to show any.`;

export async function htmlDocument(bytes: Uint8Array, context: ReadContext): Promise<Document> {
  const page = new Page(decodeHtml(bytes, context), /\.xhtml$/i.test(context.name));
  const held = new HeldPictures();
  const body = writerOf(page, context.baseUrl, (picture) => {
    const image = picture.isIcon ? undefined : bytesIn(picture.source);
    return image && coversQuarterPage(sizeOf(image), picture) ? held.hold(picture) : markOf(picture);
  });
  const text = body.write();
  const { characters, frames, pictures } = body;
  const writer = new DocumentWriter(context);
  const refuse = (problem: string): void => {
    if (!page.title && !text) throw new Error(problem);
    writer.addGap(problem);
  };
  const picture = (one: PagePicture): string => {
    const image = bytesIn(one.source);
    if (!image) return markOf(one);
    const options = { description: one.description, isOptional: characters > 0 && isDescribed(one) };
    return writer.picture({ id: digestOf(image), draw: () => imageOf(image) }, options);
  };
  const isPictures = characters === 0 && pictures.length > 0;
  const linked = pictures.map(({ source }) => source).filter((source) => !bytesIn(source));
  if (frames.length > 0 && characters < FRAME_PAGE_CHARACTERS)
    refuse(t`shows other files in frames (${listed(frames)}), which are not read. Give those files.`);
  else if (isPictures && linked.length > 0)
    refuse(t`has no text, only pictures (${listed(linked)}), which are not read. Give those files.`);
  else if (!text && !page.title && !isPictures) refuse(t`has no text. ${needsBrowser()}`);
  else if (!text && page.hasScripts && !isPictures) refuse(t`has no text but its title. ${needsBrowser()}`);
  writer.add(page.title);
  writer.add(
    isPictures && linked.length < pictures.length ? pictures.map(picture).join('\n\n') : held.fill(text, picture),
  );
  return writer.finish();
}

/** A page as Markdown, without what a reader would not see. Links are made absolute from `baseUrl`. */
export function htmlText(html: string, baseUrl?: string): string {
  const page = new Page(html);
  return [page.title, writerOf(page, baseUrl).write()].filter(Boolean).join('\n\n');
}

function writerOf(page: Page, baseUrl?: string, picture?: PageOptions['picture']): PageWriter {
  const base = (page.base && URL.parse(page.base, baseUrl)?.href) || baseUrl;
  return new PageWriter(page, { addressOf: (href) => URL.parse(href, base)?.href ?? href, picture });
}

function listed(sources: string[]): string {
  return clip(sources.slice(0, 5).join(', '), 200);
}
