import { posix } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { attribute, childrenOf, type Element, rootOf } from './xml.js';
import type { Archive } from './zip.js';

/** What a part of an Office Open XML file refers to. */
export interface Relation {
  /** The last word of its type, such as `slide`, `image` or `officeDocument`. */
  kind: string;
  /** A part's name, or an address if it `isExternal`. */
  target: string;
  isExternal: boolean;
}

/** By id. With no part, those of the file as a whole. */
export async function relationsOf(archive: Archive, part = ''): Promise<Map<string, Relation>> {
  const file = posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`);
  const written = archive.has(file) ? childrenOf(await rootOf(archive, file)) : [];
  return new Map(
    written.map((relation) => {
      const [id = '', type = '', target = '', mode] = ['Id', 'Type', 'Target', 'TargetMode'].map((name) =>
        attribute(relation, name),
      );
      const isExternal = mode === 'External';
      return [
        id,
        { kind: posix.basename(type), target: isExternal ? target : partFrom(archive, part, target), isExternal },
      ];
    }),
  );
}

export function targetOf(relations: Map<string, Relation>, kind: string): string | undefined {
  return [...relations.values()].find((relation) => relation.kind === kind && !relation.isExternal)?.target;
}

/** Such as `r:id`. An element may have a plain `id` too. */
export function relationId({ attributes }: Element, name = 'id'): string {
  return Object.entries(attributes).find(([key]) => key.endsWith(`:${name}`))?.[1] ?? '';
}

/** The part that a link in another part leads to. Programs differ in whether a part's own name is percent-encoded. */
export function partFrom(archive: Archive, part: string, link: string): string {
  const name = posix.resolve('/', posix.dirname(part), link).slice(1);
  return archive.has(name) ? name : percentDecoded(name);
}
