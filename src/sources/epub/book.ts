import { t } from '../../system/language.js';
import { partFrom } from '../archive/relations.js';
import { attribute, childOf, childrenOf, descendantsOf, rootOf, textOf } from '../archive/xml.js';
import { type Archive, damaged } from '../archive/zip.js';
import { extensionOfArchive, unlikeItsName } from '../office/kind.js';

const [CONTAINER, ENCRYPTION] = ['META-INF/container.xml', 'META-INF/encryption.xml'];
/** The two ways to scramble a font, which leave the text as it is. */
const FONT_OBFUSCATION = /idpf\.org\/2008\/embedding|ns\.adobe\.com\/pdf\/enc#RC/;
const COVER_NAME = /(?:^|[^a-z])(?:front|back)?(?:cover|title[-_]?page)(?:page|image)?(?![a-z])/i;

export interface Chapter {
  part: string;
  /** Its media type. */
  type: string;
  isCover: boolean;
}

/** What a book says of itself. */
export interface Book {
  title: string;
  authors: string[];
  /** In reading order. One that the manifest does not have is named by its id. */
  chapters: Chapter[];
  coverPicture?: string;
  /** Its tables of contents, of EPUB 3 and of EPUB 2. */
  nav?: string;
  ncx?: string;
}

export async function bookOf(archive: Archive): Promise<Book> {
  if (!archive.has(CONTAINER)) {
    const found = await extensionOfArchive(archive);
    throw found === '.epub' ? damaged(t`it lacks ${CONTAINER}`) : unlikeItsName('.epub', found);
  }
  const [rootFile] = descendantsOf(await rootOf(archive, CONTAINER), 'rootfile');
  const packagePart = partFrom(archive, '', attribute(rootFile, 'full-path') ?? 'content.opf');
  const root = await rootOf(archive, packagePart);
  const items = childrenOf(childOf(root, 'manifest'), 'item').map((item) => ({
    id: attribute(item, 'id'),
    part: linkedPart(archive, packagePart, attribute(item, 'href') ?? ''),
    type: attribute(item, 'media-type') ?? '',
    properties: attribute(item, 'properties')?.split(/\s+/) ?? [],
  }));
  const byId = new Map(items.map((item) => [item.id, item]));
  const covers = new Set(
    childrenOf(childOf(root, 'guide'), 'reference')
      .filter((reference) => COVER_NAME.test(attribute(reference, 'type') ?? ''))
      .map((reference) => linkedPart(archive, packagePart, attribute(reference, 'href') ?? '')),
  );
  const chapters = new Map<string, Chapter>();
  for (const reference of childrenOf(childOf(root, 'spine'), 'itemref')) {
    const id = attribute(reference, 'idref') ?? '';
    const { part = id, type = '' } = byId.get(id) ?? {};
    const isCover = covers.has(part) || COVER_NAME.test(`${id} ${part.slice(part.lastIndexOf('/') + 1)}`);
    chapters.set(part, { part, type, isCover });
  }
  if (chapters.size === 0) throw damaged(t`it lists no chapters`);
  if ((await encryptedParts(archive)).some((part) => chapters.has(part)))
    throw new Error(t`is encrypted (DRM), so that only its seller’s app can open it. Give a copy with no DRM.`);

  const metadata = (name: string) => descendantsOf(childOf(root, 'metadata'), name);
  const texts = (name: string): string[] =>
    metadata(name).flatMap((one) => textOf(one).replace(/\s+/g, ' ').trim() || []);
  const coverId = attribute(
    metadata('meta').find((meta) => attribute(meta, 'name') === 'cover'),
    'content',
  );
  return {
    title: texts('title').join(': '),
    authors: texts('creator'),
    chapters: [...chapters.values()],
    coverPicture: items.find(({ id, properties }) => properties.includes('cover-image') || id === coverId)?.part,
    nav: items.find(({ properties }) => properties.includes('nav'))?.part,
    ncx: items.find(({ type }) => type === 'application/x-dtbncx+xml')?.part,
  };
}

/** The part that a link leads to, without its fragment. */
export function linkedPart(archive: Archive, from: string, href: string): string {
  const [path] = href.split('#');
  return path ? partFrom(archive, from, path) : from;
}

async function encryptedParts(archive: Archive): Promise<string[]> {
  if (!archive.has(ENCRYPTION)) return [];
  return descendantsOf(await rootOf(archive, ENCRYPTION), 'EncryptedData')
    .filter((data) => !FONT_OBFUSCATION.test(attribute(childOf(data, 'EncryptionMethod'), 'Algorithm') ?? ''))
    .map((data) => partFrom(archive, '', attribute(childOf(data, 'CipherData', 'CipherReference'), 'URI') ?? ''));
}
