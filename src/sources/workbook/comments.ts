import { type Relation, targetOf } from '../archive/relations.js';
import { childOf, childrenOf, descendantsOf, rootOf, textOf } from '../archive/xml.js';
import { type Range, rangeOf } from './ranges.js';
import { markedText, richTextOf } from './rich-text.js';
import type { Workbook } from './workbook.js';

export interface Comment extends Range {
  text: string;
  author?: string;
}

/** A sheet's notes, and its threaded comments with their replies. Each covers one cell. */
export async function commentsOf({ archive, people }: Workbook, relations: Map<string, Relation>): Promise<Comment[]> {
  const [notes, threads] = await Promise.all(
    ['comments', 'threadedComment'].map((kind) => {
      const part = targetOf(relations, kind);
      return part ? rootOf(archive, part) : undefined;
    }),
  );
  const threaded = childrenOf(threads, 'threadedComment').map((one) => ({
    ref: one.attributes.ref,
    text: textOf(childOf(one, 'text')),
    author: people.get(one.attributes.personId),
  }));
  // Excel writes each thread as a note too, for older versions.
  const taken = new Set(threaded.map(({ ref }) => ref));
  const authors = childrenOf(childOf(notes, 'authors')).map((author) => textOf(author).trim());
  const plain = descendantsOf(notes, 'comment').flatMap((note) => {
    const { ref, authorId } = note.attributes;
    const [author, text] = [authors[Number(authorId)], markedText(richTextOf(childOf(note, 'text')))];
    return taken.has(ref)
      ? []
      : { ref, author, text: text.startsWith(`${author}:`) ? text.slice(`${author}:`.length) : text };
  });
  return [...threaded, ...plain].flatMap(({ ref, text, author }) => {
    const range = rangeOf(ref);
    return range && text.trim() ? { ...range, bottom: range.top, right: range.left, text, author } : [];
  });
}
