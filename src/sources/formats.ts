import { extname } from 'node:path';
import { t } from '../system/language.js';
import type { Reader } from './reader.js';
import { signatureOf, startOf } from './signatures.js';

/** Readers are loaded when a file needs one, to keep start-up quick. */
export interface Format {
  /** What a person calls it. */
  kind: string;
  extensions: string[];
  /** The media types that a server or a mail gives it. */
  types?: RegExp;
  /** It is a ZIP archive. */
  isZip?: boolean;
  /** It is written as text, which `raw` keeps as it is. */
  isText?: boolean;
  read(): Promise<Reader>;
  /** For a table. */
  readRows?(): Promise<Reader>;
}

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
    isZip: true,
    read: async () => (await import('./formats/docx.js')).docxDocument,
  },
  {
    kind: 'PowerPoint',
    extensions: ['.pptx', '.pptm', '.ppsx', '.potx'],
    types: /presentationml/,
    isZip: true,
    read: async () => (await import('./formats/pptx.js')).pptxDocument,
  },
  {
    kind: 'Excel',
    extensions: ['.xlsx', '.xlsm', '.xltx'],
    types: /spreadsheetml/,
    isZip: true,
    read: async () => (await import('./formats/xlsx.js')).xlsxDocument,
    readRows: async () => (await import('./formats/xlsx.js')).xlsxRows,
  },
  {
    kind: 'OpenDocument text',
    extensions: ['.odt', '.ott'],
    types: /opendocument\.text/,
    isZip: true,
    read: async () => (await import('./formats/odt.js')).odtDocument,
  },
  {
    kind: 'EPUB',
    extensions: ['.epub'],
    types: /^application\/epub/,
    isZip: true,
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

export const notATable = (): string => t`is not a table, so it has no rows. Give a .csv, .tsv, .xlsx or .jsonl file.`;

const BY_EXTENSION = new Map(FORMATS.flatMap((format) => format.extensions.map((one) => [one, format] as const)));

export function formatOfName(name: string): Format | undefined {
  return BY_EXTENSION.get(extname(name).toLowerCase());
}

export function formatOfType(type = ''): Format | undefined {
  return FORMATS.find(({ types }) => types?.test(type.toLowerCase()));
}

/** The format to read the bytes in. If they are plainly not what their name says, its readers throw. */
export function formatOfBytes(bytes: Uint8Array, claimed: Format = TEXT): Format {
  const signature = signatureOf(bytes);
  // Downloads often have no extension, and servers often call any file `application/octet-stream`.
  if (signature === '.pdf') return PDF;
  if (claimed === TEXT) return signature ? (BY_EXTENSION.get(signature) ?? UNNAMED) : TEXT;
  if (fits(claimed, bytes, signature)) return claimed;
  const refuse = async (): Promise<Reader> => (await import('./formats/by-bytes.js')).refusing(claimed.kind);
  return { ...claimed, read: refuse, readRows: refuse };
}

/** An archive or an old Office file, whose format is known only once it is opened. */
const UNNAMED: Format = {
  kind: 'office',
  extensions: [],
  read: async () => byContent('read'),
  readRows: async () => byContent('readRows'),
};

function byContent(way: 'read' | 'readRows'): Reader {
  return async (bytes, context) => {
    const extension = await (await import('./formats/by-bytes.js')).extensionOf(bytes);
    const load = BY_EXTENSION.get(extension ?? '')?.[way];
    if (!load) throw new Error(notATable());
    return (await load())(bytes, context);
  };
}

/** The readers of images and of the old formats look at the bytes themselves. */
function fits(claimed: Format, bytes: Uint8Array, signature?: string): boolean {
  if (claimed.isZip) return signature === '.zip';
  if (claimed !== PDF) return !(claimed.isText && signature);
  // One whose header is lost may still be read from its end.
  return !signature && (startOf(bytes).includes('%PDF-') || Buffer.from(bytes.subarray(-1024)).includes('startxref'));
}
