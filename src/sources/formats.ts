import { Fault, messageOf } from '../system/errors.js';
import type { Document } from './document.js';
import { decodeText } from './formats/text.js';

export const MAX_SOURCE_BYTES: number = 64 * 1024 * 1024;
export const TOO_LARGE: string = `is larger than ${MAX_SOURCE_BYTES / 1024 / 1024} MB, which is the limit. Split it.`;

export type Format = 'text' | 'html' | 'pdf';
export type TableFormat = 'csv' | 'tsv' | 'jsonl';

interface Origin {
  /** The path or URL, for messages. */
  location: string;
  format: Format;
  charset?: string;
  /** What a page's relative links start from. */
  baseUrl?: string;
  raw?: boolean;
  rows?: boolean;
  /** What its name or its server says that it is, if a table. */
  table?: TableFormat;
}

/** Throws a permanent `Fault` for what cannot be read. Readers are loaded on demand, to keep start-up quick. */
export async function documentOf(bytes: Uint8Array, origin: Origin): Promise<Document> {
  try {
    if (origin.rows) return await tableDocument(bytes, origin);
    // Downloads often have no extension, and servers often call a PDF `application/octet-stream`.
    if (origin.format === 'pdf' || Buffer.from(bytes.subarray(0, 5)).toString() === '%PDF-') {
      const { pdfDocument } = await import('./formats/pdf.js');
      return await pdfDocument(bytes);
    }
    const text = decodeText(bytes, origin.charset).replace(/\r\n?/g, '\n');
    if (origin.format !== 'html' || origin.raw) return { text, places: [] };
    const { htmlDocument } = await import('./formats/html.js');
    return htmlDocument(text, origin.baseUrl);
  } catch (error) {
    throw new Fault('permanent', `${origin.location}: ${messageOf(error)}`, { cause: error });
  }
}

async function tableDocument(bytes: Uint8Array, { table, charset }: Origin): Promise<Document> {
  if (!table) throw new Error('is not a table, so it has no rows. Give a .csv, .tsv, .jsonl or .ndjson file.');
  const text = withoutFence(decodeText(bytes, charset));
  if (/^\s*<(!doctype html|html)/i.test(text)) throw new Error('is a web page, not a table. Give the raw file.');
  if (table === 'jsonl') return (await import('./formats/jsonl.js')).jsonlDocument(text);
  return (await import('./formats/csv.js')).csvDocument(text, table);
}

/** A table that was copied from a chat may be in a code fence. Its first line is left blank, so the rows keep their numbers. */
function withoutFence(text: string): string {
  return text.startsWith('```') ? text.replace(/^```\w*(?=[\r\n])/, '').replace(/[\r\n]```\s*$/, '') : text;
}
