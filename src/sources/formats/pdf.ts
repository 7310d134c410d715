import { join } from 'node:path';
import { extractText, getDocumentProxy } from 'unpdf';
import { messageOf } from '../../system/errors.js';
import { PACKAGE_ROOT } from '../../workspace/paths.js';
import type { Document, Span } from '../document.js';

/** Each page follows a `[page N]` label, so that a model can say where it read something. */
export async function pdfDocument(bytes: Uint8Array): Promise<Document> {
  const pages = await pagesOf(bytes);
  if (!pages.some(Boolean)) throw new Error('is a PDF with no text, such as a scan. Run OCR on it first.');
  let text = '';
  const places = pages.map((page, index): Span => {
    text += `${index > 0 ? '\n\n' : ''}[page ${index + 1}]\n`;
    const from = text.length;
    text += page || '(no text on this page)';
    return { page: index + 1, from, to: text.length };
  });
  return { text, places };
}

async function pagesOf(bytes: Uint8Array): Promise<string[]> {
  // Without these maps, Chinese or Japanese in a font that is not embedded is silently dropped.
  const cMapUrl = join(PACKAGE_ROOT, 'dist/cmaps/');
  try {
    // PDF.js prints its warnings on stdout, which may be carrying JSON.
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, cMapUrl, cMapPacked: true });
    const { text } = await extractText(pdf).finally(() => pdf.loadingTask.destroy());
    return text.map((page) => page.trim());
  } catch (error) {
    throw new Error(`cannot be read as a PDF (${messageOf(error)}). Give an intact copy with no password.`);
  }
}
