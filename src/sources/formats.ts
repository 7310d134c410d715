import { join } from 'node:path';
import { Fault, messageOf } from '../system/errors.js';
import { PACKAGE_ROOT } from '../workspace/paths.js';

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

/** Text with LF line ends. What cannot be read is a permanent `Fault`, and is never passed on as noise. */
export async function textOf(bytes: Uint8Array, origin: Origin): Promise<string> {
  try {
    // Downloads often have no extension, and servers often call a PDF `application/octet-stream`.
    if (origin.format === 'pdf' || Buffer.from(bytes.subarray(0, 5)).toString() === '%PDF-')
      return await pdfText(bytes);
    const text = decode(bytes, origin.charset);
    if (origin.format !== 'html' || origin.raw) return text;
    const { htmlText } = await import('./html.js');
    const readable = htmlText(text, origin.baseUrl);
    if (readable.trim() === '') throw new Error('has no text. It may need a browser to show any.');
    return readable;
  } catch (error) {
    throw new Fault('permanent', `${origin.location}: ${messageOf(error)}`, { cause: error });
  }
}

function decode(bytes: Uint8Array, charset = 'utf-8'): string {
  let text: string;
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    // Without `stream`, some releases of Node read windows-1252 as Latin-1 and lose its quotes and dashes.
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new Error(`is not ${charset.toUpperCase()} text, HTML or a PDF. Convert it, or save it as UTF-8.`);
  }
  if (text.includes('\0')) throw new Error('holds binary data, not text, HTML or a PDF. Convert it to UTF-8 text.');
  return text.replace(/\r\n?/g, '\n');
}

async function pdfText(bytes: Uint8Array): Promise<string> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  // Without these maps, Chinese or Japanese in a font that is not embedded is dropped without a word.
  const cMapUrl = join(PACKAGE_ROOT, 'dist/cmaps/');
  let pages: string[];
  try {
    // PDF.js prints its warnings on stdout, which may be carrying JSON.
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, cMapUrl, cMapPacked: true });
    const { text } = await extractText(pdf).finally(() => pdf.loadingTask.destroy());
    pages = text.map((page) => page.trim());
  } catch (error) {
    throw new Error(`cannot be read as a PDF (${messageOf(error)}). Give an intact copy with no password.`);
  }
  if (!pages.some(Boolean)) throw new Error('is a PDF with no text, such as a scan. Run OCR on it first.');
  return pages.map((page, index) => `[page ${index + 1}]\n${page || '(no text on this page)'}`).join('\n\n');
}
