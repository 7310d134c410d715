// For a file whose name says nothing of its format, or says another.

import { t } from '../../system/language.js';
import { Archive } from '../archive/zip.js';
import { identify } from '../converted/identify.js';
import { extensionOfArchive, misnamed } from '../office/kind.js';
import type { Reader } from '../reader.js';
import { signatureOf, startOf } from '../signatures.js';

const OLD_EXTENSIONS = { docx: '.doc', pptx: '.ppt', xlsx: '.xls', html: '.html' };
const WEB_PAGE = /^(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|title|meta|script|div|table|h1|p)[\s>]/i;

/** It says what the file is, where its bytes tell. */
export function refusing(claimedKind: string): Reader {
  return async (bytes) => {
    if (bytes.length === 0) throw new Error(t`is empty. Give an intact copy.`);
    const extension = await extensionOf(bytes);
    if (extension) throw misnamed(extension);
    throw new Error(t`is not the ${claimedKind} file that its name says. Correct its name, or give an intact copy.`);
  };
}

/** Throws for a file that no name would make readable. */
export async function extensionOf(bytes: Uint8Array): Promise<string | undefined> {
  const signature = signatureOf(bytes);
  if (signature === '.gz') throw new Error(t`is a compressed file or an archive. Unpack it, and give what it holds.`);
  if (signature === '.zip') {
    const extension = await extensionOfArchive(await Archive.open(bytes));
    if (!extension) throw new Error(t`is a ZIP archive. Unpack it, and give what it holds.`);
    return extension;
  }
  if (signature === '.ole') {
    const { target } = (await identify(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), 'docx')) ?? {};
    if (!target)
      throw new Error(t`is an Outlook .msg or another binary file that cannot be read. Save it as .eml or as PDF.`);
    return OLD_EXTENSIONS[target];
  }
  return signature ?? (WEB_PAGE.test(startOf(bytes)) ? '.html' : undefined);
}
