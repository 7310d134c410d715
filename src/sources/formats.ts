import { extname } from 'node:path';
import type { Reader } from './reader.js';

/** Readers are loaded when a file needs one, to keep start-up quick. */
export interface Format {
  /** What a person calls it. */
  kind: string;
  extensions: string[];
  /** The media types that a server or a mail gives it. */
  types?: RegExp;
  /** How its bytes start, read as Latin-1. */
  signature?: RegExp;
  /** It is written as text, which `raw` keeps as it is. */
  isText?: boolean;
  read(): Promise<Reader>;
  /** For a table. */
  readRows?(): Promise<Reader>;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a file's first bytes
const [ZIP, OLE] = [/^PK\x03\x04/, /^\xd0\xcf\x11\xe0/];

const text = async (): Promise<Reader> => (await import('./formats/text.js')).textDocument;
export const TEXT: Format = { kind: 'text', isText: true, extensions: [], read: text };

export const HTML: Format = {
  kind: 'HTML',
  isText: true,
  extensions: ['.html', '.htm', '.xhtml'],
  types: /^(text\/html|application\/xhtml)/,
  read: async () => (await import('./formats/html.js')).htmlDocument,
};

const PDF: Format = {
  kind: 'PDF',
  extensions: ['.pdf'],
  types: /^application\/pdf/,
  read: async () => (await import('./formats/pdf.js')).pdfDocument,
};

const FORMATS: Format[] = [
  HTML,
  PDF,
  {
    kind: 'CSV',
    isText: true,
    extensions: ['.csv'],
    types: /^\w+\/(x-)?csv/,
    read: async () => (await import('./formats/csv.js')).csvDocument,
    readRows: async () => (await import('./formats/csv.js')).csvRows,
  },
  {
    kind: 'TSV',
    isText: true,
    extensions: ['.tsv'],
    types: /^text\/tab-separated-values/,
    read: async () => (await import('./formats/csv.js')).tsvDocument,
    readRows: async () => (await import('./formats/csv.js')).tsvRows,
  },
  {
    kind: 'JSON Lines',
    isText: true,
    extensions: ['.jsonl', '.ndjson'],
    types: /^application\/(x-)?(ndjson|jsonl)/,
    read: text,
    readRows: async () => (await import('./formats/jsonl.js')).jsonlRows,
  },
  {
    kind: 'Word',
    extensions: ['.docx', '.docm', '.dotx'],
    types: /wordprocessingml/,
    signature: ZIP,
    read: async () => (await import('./formats/docx.js')).docxDocument,
  },
  {
    kind: 'PowerPoint',
    extensions: ['.pptx', '.pptm', '.ppsx', '.potx'],
    types: /presentationml/,
    signature: ZIP,
    read: async () => (await import('./formats/pptx.js')).pptxDocument,
  },
  {
    kind: 'Excel',
    extensions: ['.xlsx', '.xlsm', '.xltx'],
    types: /spreadsheetml/,
    signature: ZIP,
    read: async () => (await import('./formats/xlsx.js')).xlsxDocument,
    readRows: async () => (await import('./formats/xlsx.js')).xlsxRows,
  },
  {
    kind: 'OpenDocument text',
    extensions: ['.odt', '.ott'],
    types: /opendocument\.text/,
    signature: ZIP,
    read: async () => (await import('./formats/odt.js')).odtDocument,
  },
  {
    kind: 'EPUB',
    extensions: ['.epub'],
    types: /^application\/epub/,
    signature: ZIP,
    read: async () => (await import('./formats/epub.js')).epubDocument,
  },
  {
    kind: 'mail',
    isText: true,
    extensions: ['.eml'],
    types: /^message\/rfc822/,
    read: async () => (await import('./formats/eml.js')).emlDocument,
  },
  {
    kind: 'image',
    extensions: ['.png', '.jpg', '.jpeg', '.gif', '.webp', '.bmp', '.tif', '.tiff', '.heic', '.heif', '.avif'],
    types: /^image\/(?!svg)/,
    read: async () => (await import('./formats/image.js')).imageDocument,
  },
  {
    kind: 'DOC or RTF',
    extensions: ['.doc', '.dot', '.rtf', '.wps'],
    types: /^(application\/msword|\w+\/rtf)/,
    read: async () => (await import('./formats/converted.js')).convertedText,
  },
  {
    kind: 'PPT or ODP',
    extensions: ['.ppt', '.pps', '.odp'],
    types: /ms-powerpoint|opendocument\.presentation/,
    read: async () => (await import('./formats/converted.js')).convertedSlides,
  },
  {
    kind: 'XLS or ODS',
    extensions: ['.xls', '.xlsb', '.ods'],
    types: /ms-excel|opendocument\.spreadsheet/,
    read: async () => (await import('./formats/converted.js')).convertedSheets,
    readRows: async () => (await import('./formats/converted.js')).convertedRows,
  },
];

const BY_EXTENSION = new Map(FORMATS.flatMap((format) => format.extensions.map((one) => [one, format] as const)));

export function formatOfName(name: string): Format | undefined {
  return BY_EXTENSION.get(extname(name).toLowerCase());
}

export function formatOfType(type = ''): Format | undefined {
  return FORMATS.find(({ types }) => types?.test(type.toLowerCase()));
}

/** The format to read the bytes in. Throws if they are plainly not what their name says. */
export function formatOfBytes(bytes: Uint8Array, claimed: Format = TEXT): Format {
  const start = Buffer.from(bytes.subarray(0, 8)).toString('latin1');
  // Downloads often have no extension, and servers often call a PDF `application/octet-stream`.
  if (start.startsWith('%PDF-')) return PDF;
  if (claimed === TEXT && start.startsWith('{\\rtf')) return formatOfName('a.rtf') as Format;
  if (claimed === TEXT && ZIP.test(start))
    throw new Error('is a ZIP archive, or an office file with the wrong name. Unpack it, or correct its name.');
  if (!claimed.signature || claimed.signature.test(start)) return claimed;
  if (bytes.length === 0) throw new Error('is empty. Give an intact copy.');
  if (OLE.test(start))
    throw new Error(
      Buffer.from(bytes).includes('EncryptedPackage', 0, 'utf16le')
        ? 'is encrypted. Save a copy with no password.'
        : 'is in an old Office format, unlike its name. Rename it to .doc, .xls or .ppt.',
    );
  throw new Error(`is not the ${claimed.kind} file that its name says. Correct its name, or give an intact copy.`);
}
