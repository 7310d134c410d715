import { t } from '../../system/language.js';
import { relationsOf, targetOf } from '../archive/relations.js';
import { type Archive, damaged } from '../archive/zip.js';

const KINDS: Record<string, () => string> = {
  '.docx': () => t`a Word file`,
  '.pptx': () => t`a PowerPoint file`,
  '.xlsx': () => t`an Excel file`,
  '.xlsb': () => t`a binary workbook`,
  '.doc': () => t`an old Word file`,
  '.ppt': () => t`an old PowerPoint file`,
  '.xls': () => t`an old Excel file`,
  '.rtf': () => t`an RTF file`,
  '.odt': () => t`an OpenDocument text`,
  '.ods': () => t`an OpenDocument spreadsheet`,
  '.odp': () => t`an OpenDocument presentation`,
  '.epub': () => t`an EPUB book`,
  '.html': () => t`a web page`,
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

/** `found` is the extension that the file should have, if that is known. */
export function unlikeItsName(claimed: string, found?: string): Error {
  if (found) return misnamed(found);
  return new Error(
    t`is not ${KINDS[claimed]?.() ?? claimed}, unlike its name. Correct its name, or give an intact copy.`,
  );
}

export function misnamed(extension: string): Error {
  return new Error(t`is ${KINDS[extension]?.() ?? t`a picture`}, unlike its name. Rename it to ${extension}.`);
}

/** Undefined for an archive that is no office file or book. */
export async function extensionOfArchive(archive: Archive): Promise<string | undefined> {
  const main = targetOf(await relationsOf(archive), 'officeDocument');
  return main ? extensionOfMain(archive, main) : extensionOfType(archive);
}

async function extensionOfMain(archive: Archive, main: string): Promise<string | undefined> {
  if (!archive.has(main)) throw damaged(t`it lacks ${main}`);
  if (main.endsWith('.bin')) return '.xlsb';
  // The root's tag is near the start, and the rest may be large.
  for await (const chunk of archive.chunks(main)) {
    const start = chunk.toString('latin1').replaceAll('\0', '');
    return BY_ROOT.get(/<(?:[\w.-]{1,64}:)?([a-z]+)[\s/>]/i.exec(start)?.[1] ?? '');
  }
  throw damaged(t`${main} is empty`);
}

async function extensionOfType(archive: Archive): Promise<string | undefined> {
  if (!archive.has('mimetype')) return archive.has('content.xml') ? '.odt' : undefined;
  const type = (await archive.bytes('mimetype')).toString();
  return BY_TYPE.find(([name]) => type.includes(name))?.[1];
}
