import { t } from '../../system/language.js';
import { convert } from '../converted/convert.js';
import { identify, type Target } from '../converted/identify.js';
import type { Reader } from '../reader.js';

const READERS = {
  docx: async () => (await import('./docx.js')).docxDocument,
  pptx: async () => (await import('./pptx.js')).pptxDocument,
  xlsx: async () => (await import('./xlsx.js')).xlsxDocument,
  html: async () => (await import('./html.js')).htmlDocument,
};
const KINDS = { docx: () => t`Word or RTF file`, pptx: () => t`presentation`, xlsx: () => t`workbook` };

export const convertedText: Reader = converted('docx');
export const convertedSlides: Reader = converted('pptx');
export const convertedSheets: Reader = converted('xlsx');
export const convertedRows: Reader = converted('xlsx', true);

/** It goes by the bytes, since programs save all kinds of files under the old extensions. */
function converted(expected: Target, asRows = false): Reader {
  return async (bytes, context) => {
    if (bytes.length === 0) throw new Error(t`is empty. Give an intact copy.`);
    const { target, filter } =
      (await identify(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), expected)) ?? {};
    if (!target) {
      const hint = expected === 'xlsx' ? t` (to .csv, if it is text)` : '';
      throw new Error(
        t`is not the ${KINDS[expected]()} that its name says. Correct its name${hint}, or give an intact copy.`,
      );
    }
    if (asRows && target !== 'xlsx')
      throw new Error(
        t`is ${target === 'html' ? t`a web page` : t`no workbook`}, unlike its name, so it has no rows. Save it as .xlsx.`,
      );
    const modern =
      filter && target !== 'html' ? await convert(bytes, { filter, target, signal: context.signal }) : bytes;
    const read = asRows ? (await import('./xlsx.js')).xlsxRows : await READERS[target]();
    return read(modern, context);
  };
}
