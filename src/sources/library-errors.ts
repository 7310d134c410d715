import { t } from '../system/language.js';

/** What the libraries say of most broken files, which is in English only. */
const USUAL = new Map([
  ['Invalid PDF structure.', () => t`Invalid PDF structure.`],
  ['The PDF file is empty, i.e. its size is zero bytes.', () => t`The PDF file is empty, i.e. its size is zero bytes.`],
  [
    'End of central directory record signature not found. Either not a zip file, or file is truncated',
    () => t`End of central directory record signature not found. Either not a zip file, or file is truncated`,
  ],
]);

/** Any other message is given back as it is. */
export function translatedDetail(message: string): string {
  return USUAL.get(message)?.() ?? message;
}
