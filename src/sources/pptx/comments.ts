import { attribute, childOf, childrenOf, type Element, rootOf, textOf } from '../archive/xml.js';
import { comment } from '../markup.js';
import { drawingText } from '../office/drawing-text.js';
import type { Part } from '../office/package.js';

export type Authors = Map<string | undefined, string | undefined>;

/** Of the old kind of comment and the modern one, whose ids do not clash. */
export async function authorsOf(presentation: Part): Promise<Authors> {
  const authors = await childrenOfParts(presentation, /^(?:commentAuthors|authors)$/);
  return new Map(authors.map((author) => [attribute(author, 'id'), attribute(author, 'name')]));
}

/** A slide's comments, each followed by its replies. */
export async function commentsOf(slide: Part, authors: Authors): Promise<string> {
  const threads = await childrenOfParts(slide, /^comments$/);
  return threads
    .flatMap((thread) => [thread, ...childrenOf(childOf(thread, 'replyLst'))])
    .flatMap((one) => {
      const text = textOf(childOf(one, 'text')) || drawingText(childOf(one, 'txBody'));
      return text ? comment(text, authors.get(attribute(one, 'authorId'))?.slice(0, 200)) : [];
    })
    .join('\n');
}

async function childrenOfParts({ archive, relations }: Part, kinds: RegExp): Promise<Element[]> {
  const names = [...relations.values()].flatMap(({ kind, target }) => (kinds.test(kind) ? target : []));
  const roots: Element[] = [];
  for (const name of new Set(names)) roots.push(await rootOf(archive, name));
  return roots.flatMap((root) => childrenOf(root));
}
