import { type Relation, relationsOf, targetOf } from '../archive/relations.js';
import { attribute, childOf, childrenOf, type Element } from '../archive/xml.js';
import { Archive, damaged } from '../archive/zip.js';

const KINDS: Record<string, string> = {
  '.docx': 'a Word file',
  '.pptx': 'a PowerPoint file',
  '.xlsx': 'an Excel file',
  '.odt': 'an OpenDocument text',
  '.ods': 'an OpenDocument spreadsheet',
  '.odp': 'an OpenDocument presentation',
  '.epub': 'an EPUB book',
};
const BY_ROOT = new Map([
  ['document', '.docx'],
  ['presentation', '.pptx'],
  ['workbook', '.xlsx'],
]);
const BY_TYPE: [type: string, extension: string][] = [
  ['opendocument.text', '.odt'],
  ['opendocument.spreadsheet', '.ods'],
  ['opendocument.presentation', '.odp'],
  ['epub', '.epub'],
];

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
  const main = targetOf(await relationsOf(archive), 'officeDocument');
  const found = main ? await extensionOfMain(archive, main) : await extensionOfType(archive);
  if (found === extension) return partOf(archive, main ?? 'content.xml');
  if (found) throw new Error(`is ${KINDS[found]}, unlike its name. Rename it to ${found}.`);
  throw new Error(`is not ${KINDS[extension]}, unlike its name. Correct its name, or give an intact copy.`);
}

async function extensionOfMain(archive: Archive, main: string): Promise<string | undefined> {
  if (!archive.has(main)) throw damaged(`it lacks ${main}`);
  // The root's tag is near the start, and the rest may be large.
  for await (const chunk of archive.chunks(main)) {
    const start = chunk.toString('latin1').replaceAll('\0', '');
    return BY_ROOT.get(/<(?:[\w.-]{1,64}:)?([a-z]+)[\s/>]/i.exec(start)?.[1] ?? '');
  }
  throw damaged(`${main} is empty`);
}

async function extensionOfType(archive: Archive): Promise<string | undefined> {
  if (!archive.has('mimetype')) return archive.has('content.xml') ? '.odt' : undefined;
  const type = (await archive.bytes('mimetype')).toString();
  return BY_TYPE.find(([name]) => type.includes(name))?.[1];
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
