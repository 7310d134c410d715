import { zipSync } from 'fflate';
import { Archive } from '../archive/zip.js';

const HREF = /(:href\s*=\s*)(?:"([^"]*)"|'([^']*)')/g;
/** A tag that is no hyperlink, with the text after it. */
const TAG = /<(?![\w.-]+:a\s)[^<]*/g;

const PICTURE_FIELD = /(\\fldinst.{0,300}?)INCLUDEPICTURE/gis;

/**
 * A file without its links to pictures outside itself. Whatever its settings say, LibreOffice would copy such a
 * picture from this computer into the result, and it would go to the model.
 */
export async function withoutOutsideLinks(bytes: Uint8Array, filter: string): Promise<Uint8Array> {
  if (/^(calc|impress|writer)8$/.test(filter)) return unlinkedOpenDocument(bytes);
  if (filter !== 'Rich Text Format') return bytes;
  // A field of no known kind keeps the result that was saved with it.
  return Buffer.from(Buffer.from(bytes).toString('latin1').replace(PICTURE_FIELD, '$1UNLINKEDFIGURE'), 'latin1');
}

async function unlinkedOpenDocument(bytes: Uint8Array): Promise<Uint8Array> {
  const archive = await Archive.open(bytes);
  const inside = new Set(archive.names.flatMap((name) => [name, name.split('/')[0]]));
  const isInside = (href: string): boolean => /^(#|$)/.test(href) || inside.has(href.replace(/^\.\/|\/$/g, ''));
  const isLink = (double?: string, single?: string): boolean => !isInside(double ?? single ?? '');
  const changed = new Map<string, Buffer>();
  for (const name of archive.names.filter((one) => /(^|\/)(content|styles)\.xml$/.test(one))) {
    // Most have no address at all, and a large sheet is then never held whole.
    let [end, hasAddress] = ['', false];
    for await (const chunk of archive.chunks(name)) {
      const text = end + chunk.toString('latin1');
      hasAddress ||= text.includes(':href');
      end = text.slice(-5);
    }
    if (!hasAddress) continue;
    const xml = String(await archive.bytes(name));
    const clean = xml.replace(TAG, (tag) =>
      tag.replace(HREF, (all, start, double, single) => (isLink(double, single) ? `${start}""` : all)),
    );
    if (clean !== xml) changed.set(name, Buffer.from(clean));
  }
  if (changed.size === 0) return bytes;
  const parts: [string, Uint8Array][] = [];
  for (const name of archive.names)
    if (!name.endsWith('/')) parts.push([name, changed.get(name) ?? (await archive.bytes(name))]);
  return zipSync(Object.fromEntries(parts), { level: 0 });
}
