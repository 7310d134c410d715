import { setImmediate } from 'node:timers/promises';
import { t } from '../../system/language.js';
import { DocumentWriter } from '../document-writer.js';
import { tooMany } from '../limits.js';
import { NO_TEXT, NOT_READ } from '../markup.js';
import type { Annotation } from '../pdf/annotations.js';
import { damaged, hasLostStreams, survivingPrefetch } from '../pdf/damage.js';
import { LARGEST_DECODED } from '../pdf/drawing.js';
import { openPdf, type Pdf } from '../pdf/open.js';
import { itemsOf, type Output, pageText } from '../pdf/page.js';
import { Renderer } from '../pdf/render.js';
import { Unpacking } from '../pdf/unpacking.js';
import type { Reader } from '../reader.js';

const MAX_PAGES = 100_000;
/** PDF.js's codes for saving and restoring the state, which some programs put around a page's content. */
const STATE = [10, 11];
const dynamicForm = (): string =>
  t`is a dynamic XFA form, whose content cannot be read. Open it in Adobe Reader, and print it to a new PDF.`;

type Attachment = NonNullable<Annotation['file']>;

/** Each page follows a `[page N]` label, so that a model can say where it read something. */
export const pdfDocument: Reader = async (bytes, context) => {
  const writer = new DocumentWriter(context);
  const renderer = new Renderer(bytes);
  const output: Output = { writer, draw: (page, view) => renderer.draw(page, view) };
  const attachments = await survivingPrefetch(() => readFile(bytes, output, context.signal));
  for (const { filename: name, content } of attachments) {
    if (content) writer.addAttachment(name, await context.readInner(content, { name }));
    else writer.addGap(t`is not inside the PDF. Give it as a file of its own.`, { attachment: name });
  }
  return writer.finish().finally(() => renderer.close());
};

async function readFile(bytes: Uint8Array, output: Output, signal?: AbortSignal): Promise<Attachment[]> {
  const unpackings = [new Unpacking(), new Unpacking()] as const;
  const endStep = (): void => {
    for (const unpacking of unpackings) {
      unpacking.check();
      unpacking.startStep();
    }
  };
  const lenient = await openPdf(bytes, unpackings[0], { maxImageSize: LARGEST_DECODED });
  let strict: Pdf | undefined;
  try {
    endStep();
    // PDF.js passes over damage in silence unless it is told to stop there, and then it stops at a large image too.
    strict = await openPdf(bytes, unpackings[1], { stopAtErrors: true }).catch(() => undefined);
    if (lenient.numPages === 0) throw new Error(t`is a PDF with no pages. Give an intact copy.`);
    if (lenient.numPages > MAX_PAGES) throw tooMany(MAX_PAGES, t`pages`);
    const attachments: Attachment[] = [];
    let hasFields = false;
    let isTorn: boolean | undefined;
    for (let page = 1; page <= lenient.numPages; page++) {
      // PDF.js works through promises alone, which would keep timers and signals waiting.
      await setImmediate();
      signal?.throwIfAborted();
      const { text, annotations, isEmpty } = await readPage(page, lenient, strict ?? lenient, output, unpackings[1]);
      endStep();
      if (isEmpty) isTorn ??= hasLostStreams(bytes);
      if (isEmpty && isTorn) output.writer.addGap(damaged(t`its content is lost`), { page });
      const blank = isEmpty && isTorn ? NOT_READ : NO_TEXT;
      output.writer.add(text || blank, { place: { page }, label: `[page ${page}]\n` });
      for (const { file } of annotations) if (file) attachments.push(file);
      hasFields ||= annotations.some(({ fieldType }) => fieldType && fieldType !== 'Sig');
    }
    try {
      const { info } = await lenient.getMetadata();
      if ('IsXFAPresent' in info && info.IsXFAPresent && !hasFields) output.writer.addGap(dynamicForm());
      return attachments.concat(Object.values((await lenient.getAttachments()) ?? {}));
    } catch (error) {
      output.writer.addGap(damaged(error));
      return attachments;
    } finally {
      endStep();
    }
  } finally {
    await Promise.all([lenient.loadingTask.destroy(), strict?.loadingTask.destroy()]);
  }
}

async function readPage(number: number, lenient: Pdf, strict: Pdf, output: Output, strictUnpacking: Unpacking) {
  const addGap = (error: unknown): void => output.writer.addGap(damaged(error), { page: number });
  try {
    const page = await lenient.getPage(number).catch((error) => {
      // PDF.js stops counting at a page that it cannot find.
      throw number === lenient.numPages ? new Error(t`neither it nor any page after it can be found`) : error;
    });
    let isDamaged = false;
    const items = await strict
      .getPage(number)
      .then(itemsOf)
      .catch((error) => {
        strictUnpacking.check();
        addGap(error);
        isDamaged = true;
        return itemsOf(page);
      });
    strictUnpacking.check();
    const annotations: Annotation[] = await page.getAnnotations({ intent: 'any' });
    const text = await pageText(page, items, annotations, output);
    const isEmpty = !text && !isDamaged && (await page.getOperatorList()).fnArray.every((code) => STATE.includes(code));
    page.cleanup();
    return { text: text || (isDamaged ? NOT_READ : ''), annotations, isEmpty };
  } catch (error) {
    addGap(error);
    return { text: NOT_READ, annotations: [] };
  }
}
