import { type Relation, relationsOf, targetOf } from '../archive/relations.js';
import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import { Archive } from '../archive/zip.js';
import { extensionOfArchive, unlikeItsName } from './kind.js';

/** A part of an Office Open XML file, with what it refers to. */
export interface Part {
  archive: Archive;
  name: string;
  relations: Map<string, Relation>;
}

export async function partOf(archive: Archive, name: string): Promise<Part> {
  return { archive, name, relations: await relationsOf(archive, name) };
}

/** The main part. Throws if the file is of another kind than `extension` says. */
export async function openOffice(bytes: Uint8Array, extension: '.docx' | '.pptx' | '.odt'): Promise<Part> {
  const archive = await Archive.open(bytes);
  const found = await extensionOfArchive(archive);
  if (found !== extension) throw unlikeItsName(extension, found);
  return partOf(archive, targetOf(await relationsOf(archive), 'officeDocument') ?? 'content.xml');
}

/** Namespaces, by their usual prefixes, whose content we read in preference to its fallback. */
const UNDERSTOOD = /^(?:wp[sgc]|wp14|w1[45]|a14|p14|cx\d*)$/;

/** An element's children, with one version of whatever is written twice for older programs. */
export function contentOf(element: Element | undefined): Element[] {
  return childrenOf(element).flatMap((child) => {
    if (child.name !== 'AlternateContent') return child;
    const choices = childrenOf(child, 'Choice');
    const known = choices.find((one) =>
      (attribute(one, 'Requires') ?? '').split(' ').every((to) => UNDERSTOOD.test(to)),
    );
    return contentOf(known ?? childOf(child, 'Fallback') ?? choices[0]);
  });
}

export const isTrue = (value: string | undefined): boolean => value === '1' || value === 'true' || value === 'on';

/** A whole number from a file, held within bounds. One that is absent or no number gives `least`. */
export function bounded(value: string | undefined, least: number, most: number): number {
  return Math.min(most, Math.max(least, Math.trunc(Number(value)) || least));
}
