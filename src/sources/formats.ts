import { Fault, messageOf } from '../system/errors.js';
import type { Document } from './document.js';
import { decodeText } from './formats/text.js';

export const MAX_SOURCE_BYTES: number = 64 * 1024 * 1024;
export const TOO_LARGE: string = `is larger than ${MAX_SOURCE_BYTES / 1024 / 1024} MB, which is the limit. Split it.`;

export type Format = 'text' | 'html' | 'pdf';

interface Origin {
  /** The path or URL, for messages. */
  location: string;
  format: Format;
  charset?: string;
  /** What a page's relative links start from. */
  baseUrl?: string;
  raw?: boolean;
}

/** Throws a permanent `Fault` for what cannot be read. Readers are loaded on demand, to keep start-up quick. */
export async function documentOf(bytes: Uint8Array, origin: Origin): Promise<Document> {
  try {
    // Downloads often have no extension, and servers often call a PDF `application/octet-stream`.
    if (origin.format === 'pdf' || Buffer.from(bytes.subarray(0, 5)).toString() === '%PDF-') {
      const { pdfDocument } = await import('./formats/pdf.js');
      return await pdfDocument(bytes);
    }
    const text = decodeText(bytes, origin.charset);
    if (origin.format !== 'html' || origin.raw) return { text, places: [] };
    const { htmlDocument } = await import('./formats/html.js');
    return htmlDocument(text, origin.baseUrl);
  } catch (error) {
    throw new Fault('permanent', `${origin.location}: ${messageOf(error)}`, { cause: error });
  }
}
