import { clip } from '../../system/text.js';
import type { Document } from '../document.js';
import { DocumentWriter } from '../document-writer.js';
import { decodeHtml } from '../html/charset.js';
import { Page } from '../html/page.js';
import { PageWriter } from '../html/page-writer.js';
import { bytesIn, markOf, type PagePicture } from '../html/pictures.js';
import type { ReadContext } from '../reader.js';

/** A page with less text of its own than this is there to show its frames. */
const FRAME_PAGE_CHARACTERS = 200;
const NEEDS_BROWSER = 'It may need a browser to show any.';

export async function htmlDocument(bytes: Uint8Array, context: ReadContext): Promise<Document> {
  const page = new Page(decodeHtml(bytes, context), /\.xhtml$/i.test(context.name));
  const body = writerOf(page, context.baseUrl);
  const text = body.write();
  const { characters, frames, pictures } = body;
  const writer = new DocumentWriter(context);
  const refuse = (problem: string): void => {
    if (!page.title && !text) throw new Error(problem);
    writer.addGap(problem);
  };
  const picture = (one: PagePicture, index: number): string => {
    const image = bytesIn(one.source);
    if (!image) return markOf(one);
    const draw = async () => (await import('../pictures/images.js')).imageOf(image);
    return writer.picture({ id: String(index), draw }, { description: one.description });
  };
  const isPictures = characters === 0 && pictures.length > 0;
  const linked = pictures.map(({ source }) => source).filter((source) => !bytesIn(source));
  if (frames.length > 0 && characters < FRAME_PAGE_CHARACTERS)
    refuse(`shows other files in frames (${listed(frames)}), which are not read. Give those files.`);
  else if (isPictures && linked.length > 0)
    refuse(`has no text, only pictures (${listed(linked)}), which are not read. Give those files.`);
  else if (!text && !page.title && !isPictures) refuse(`has no text. ${NEEDS_BROWSER}`);
  else if (!text && page.hasScripts && !isPictures) refuse(`has no text but its title. ${NEEDS_BROWSER}`);
  writer.add(page.title);
  writer.add(isPictures && linked.length < pictures.length ? pictures.map(picture).join('\n\n') : text);
  return writer.finish();
}

/** A page as Markdown, without what a reader would not see. Links are made absolute from `baseUrl`. */
export function htmlText(html: string, baseUrl?: string): string {
  const page = new Page(html);
  return [page.title, writerOf(page, baseUrl).write()].filter(Boolean).join('\n\n');
}

function writerOf(page: Page, baseUrl?: string): PageWriter {
  const base = (page.base && URL.parse(page.base, baseUrl)?.href) || baseUrl;
  return new PageWriter(page, { addressOf: (href) => URL.parse(href, base)?.href ?? href });
}

function listed(sources: string[]): string {
  return clip(sources.slice(0, 5).join(', '), 200);
}
