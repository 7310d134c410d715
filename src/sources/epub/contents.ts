import type { Archive } from '../archive/zip.js';
import { decodeHtml } from '../html/charset.js';
import { collapsed } from '../html/flow.js';
import { fragmentOf } from '../html/notes.js';
import {
  attribute,
  childrenOf,
  type Element,
  eachElement,
  findAll,
  nameOf,
  parseHtml,
  rolesOf,
  textOf,
} from '../html/tree.js';
import { type Book, linkedPart } from './book.js';

export interface Entry {
  name: string;
  /** Empty at the start of its part. */
  id: string;
}

type Link = [label: Element | undefined, href: string | undefined];

/** The table of contents, by part. A book with none that can be read has lost no text, and its headings will do. */
export async function contentsOf(archive: Archive, { nav, ncx }: Book): Promise<Map<string, Entry[]>> {
  const contents = new Map<string, Entry[]>();
  for (const part of [nav, ncx]) {
    if (!part || contents.size > 0) continue;
    const links = await archive
      .bytes(part)
      // The HTML parser takes the entities and stray ampersands that these files often have.
      .then((bytes) => (part === nav ? navLinks : ncxLinks)(parseHtml(decodeHtml(bytes, {}), true)))
      .catch(() => []);
    for (const [label, href] of links) {
      const name = label && collapsed(textOf(label)).trim();
      if (!name || !href) continue;
      const target = linkedPart(archive, part, href);
      const entries = contents.get(target) ?? [];
      entries.push({ name, id: fragmentOf(href) });
      contents.set(target, entries);
    }
  }
  return contents;
}

function navLinks(root: Element): Link[] {
  const toc = findAll(root, 'nav').find((nav) => rolesOf(nav).includes('toc'));
  return toc ? findAll(toc, 'a').map((link) => [link, attribute(link, 'href')]) : [];
}

function ncxLinks(root: Element): Link[] {
  const links: Link[] = [];
  eachElement(root, (point) => {
    if (nameOf(point) !== 'navpoint') return;
    const child = (name: string) => childrenOf(point).find((one) => nameOf(one) === name);
    links.push([child('navlabel'), attribute(child('content'), 'src')]);
  });
  return links;
}
