import { t } from '../../system/language.js';
import { Archive, damaged, encrypted } from '../archive/zip.js';
import { signatureOf } from '../signatures.js';

export type Target = 'docx' | 'pptx' | 'xlsx';

/** What a file is by its bytes. With no `filter`, it needs no conversion. */
interface Identity {
  target: Target | 'html';
  /** LibreOffice's name for the format. Left to choose, it opens whatever it does not know as plain text. */
  filter?: string;
}

/** By the name of a stream in an OLE file. Where one is embedded in another, the file's name decides. */
const OLE_STREAMS: [stream: string, Target, filter: string][] = [
  ['WordDocument', 'docx', 'MS Word 97'],
  ['PowerPoint Document', 'pptx', 'MS PowerPoint 97'],
  ['Workbook', 'xlsx', 'MS Excel 97'],
  ['WORKBOOK', 'xlsx', 'MS Excel 97'],
  ['Book', 'xlsx', 'MS Excel 95'],
  ['MN0', 'docx', 'MS_Works'],
  ['CONTENTS', 'docx', 'MS_Works'],
];
const ZIP_PARTS: [part: string, Identity][] = [
  ['xl/workbook.bin', { target: 'xlsx', filter: 'Calc MS Excel 2007 Binary' }],
  ['xl/workbook.xml', { target: 'xlsx' }],
  ['word/document.xml', { target: 'docx' }],
  ['ppt/presentation.xml', { target: 'pptx' }],
];
const OPEN_DOCUMENTS: [type: string, Identity][] = [
  ['opendocument.spreadsheet', { target: 'xlsx', filter: 'calc8' }],
  ['opendocument.presentation', { target: 'pptx', filter: 'impress8' }],
  ['opendocument.text', { target: 'docx', filter: 'writer8' }],
];

/** Undefined for a file of no known kind. Throws for one that is encrypted or cut short. */
export async function identify(bytes: Buffer, expected: Target): Promise<Identity | undefined> {
  const start = bytes.toString('latin1', 0, 4096).replace(/^\xef\xbb\xbf/, '');
  const signature = signatureOf(bytes);
  if (signature === '.ole') return identifyOle(bytes, expected);
  if (signature === '.zip') return identifyZip(await Archive.open(bytes));
  if (/^\s*\{\\rtf/.test(start)) {
    if (!isWholeRtf(bytes)) throw damaged(t`it is cut short`);
    return { target: 'docx', filter: 'Rich Text Format' };
  }
  // Web applications export these under the old extensions.
  if (!/^\s*</.test(start)) return undefined;
  if (/<(\w+:)?Workbook\s/.test(start)) return { target: 'xlsx', filter: 'MS Excel 2003 XML Orcus' };
  if (/<w:wordDocument\s/.test(start)) return { target: 'docx', filter: 'MS Word 2003 XML' };
  return /<(!doctype html|html|table)\b/i.test(start) ? { target: 'html' } : undefined;
}

function identifyOle(bytes: Buffer, expected: Target): Identity | undefined {
  if (!isWholeOle(bytes)) throw damaged(t`it is cut short`);
  const has = (stream: string): boolean => hasStream(bytes, stream);
  if (has('EncryptedPackage') || has('EncryptedSummary')) throw new Error(encrypted());
  if (has('__properties_version1.0')) return undefined;
  const found = OLE_STREAMS.filter(([stream]) => has(stream));
  const [stream, target, filter] = found.find(([, kind]) => kind === expected) ?? found[0] ?? [];
  const isWord95 = stream === 'WordDocument' && !has('0Table') && !has('1Table');
  return target && { target, filter: isWord95 ? 'MS Word 95' : filter };
}

/** Whether it has every sector that its allocation table uses, as far as the header lists that table. */
function isWholeOle(bytes: Buffer): boolean {
  if (bytes.length < 512) return false;
  const size = bytes[30] === 12 ? 4096 : 512;
  const startOf = (sector: number): number => (sector + 1) * size;
  for (let index = 0; index < Math.min(bytes.readUInt32LE(44), 109); index++) {
    const table = startOf(bytes.readUInt32LE(76 + 4 * index));
    if (table >= bytes.length) return false;
    for (let at = table; at + 4 <= Math.min(table + size, bytes.length); at += 4) {
      // Some programs fill the table's end with zeros or end marks, so only a link to a further sector counts.
      const next = bytes.readInt32LE(at);
      if (next > 0 && startOf(next) >= bytes.length) return false;
    }
  }
  return true;
}

/** An entry of the directory starts at a multiple of 128 with its name, and has the name's length at 64. */
function hasStream(bytes: Buffer, stream: string): boolean {
  const name = Buffer.from(`${stream}\0`, 'utf16le');
  for (let at = bytes.indexOf(name); at >= 0; at = bytes.indexOf(name, at + 1))
    if (at % 128 === 0 && bytes[at + 64] === name.length) return true;
  return false;
}

async function identifyZip(archive: Archive): Promise<Identity | undefined> {
  const manifest = 'META-INF/manifest.xml';
  if (!archive.has(manifest)) return ZIP_PARTS.find(([part]) => archive.has(part))?.[1];
  const listed = await archive.bytes(manifest);
  if (listed.includes('encryption-data')) throw new Error(encrypted());
  const type = archive.has('mimetype') ? await archive.bytes('mimetype') : listed;
  return OPEN_DOCUMENTS.find(([name]) => type.includes(name))?.[1];
}

/** Whether the group that it opens is closed. */
function isWholeRtf(bytes: Buffer): boolean {
  const [open, close, backslash] = Buffer.from('{}\\');
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === open) depth++;
    else if (bytes[at] === close && --depth === 0) return true;
    else if (bytes[at] === backslash) {
      const raw = bytes[at + 1] === 0x62 && /^bin(\d+) ?/.exec(bytes.toString('latin1', at + 1, at + 16));
      at += raw ? raw[0].length + Number(raw[1]) : 1;
    }
  }
  return false;
}
