import { decodeWords } from 'postal-mime';
import { decode } from '../../system/decode.js';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { decodeText } from '../formats/text.js';
import { charsetOf } from '../html/charset.js';
import { NOT_READ } from '../markup.js';

const SHOWN = ['From', 'To', 'Cc', 'Bcc', 'Date', 'Subject'];
const MAX_HEADER_BYTES = 2 * 1024 * 1024;
const FIRST_LINE = /^(?:From |[!-9;-~]+[ \t]*:)/;
const MAIL_FIELD = /^(?:from|to|subject|received|message-id|mime-version|content-type)[ \t]*:/im;

/** The lines before the first empty one, each byte as one character. Throws if they are not those of a mail. */
export function headOf(bytes: Buffer): string {
  const [head = ''] = bytes.toString('latin1', 0, MAX_HEADER_BYTES).split(/\n\r?\n/, 1);
  if (FIRST_LINE.test(head) && MAIL_FIELD.test(head)) return head;
  throw new Error(t`is not the mail that its name says. Correct its name, or save the mail again as .eml.`);
}

/** As they are written, so that the date keeps its time zone. */
export function headerLines(head: string, encoding: string | undefined, addGap: (problem: string) => void): string[] {
  const fields = head.replace(/\r?\n(?=[ \t])/g, '').split(/\r?\n/);
  return SHOWN.flatMap((name) => {
    const start = new RegExp(`^${name}[ \\t]*:`, 'i');
    const value = fields
      .filter((field) => start.test(field))
      .map((field) => field.replace(start, ''))
      .join(',');
    try {
      const text = decoded(value, encoding).trim();
      return text ? `${name}: ${text}` : [];
    } catch (error) {
      addGap(t`has a ${name} line that ${messageOf(error)}`);
      return `${name}: ${NOT_READ}`;
    }
  });
}

function decoded(value: string, encoding: string | undefined): string {
  const written = decodeText(Buffer.from(value, 'latin1'), { encoding });
  // The library would guess for a word whose charset says nothing.
  const declared = written.replace(
    /=\?([^?\s*]{1,40})[^?\s]{0,20}(?=\?[qb]\?)/gi,
    (_, label) => `=?${charsetOf(label) ?? encoding ?? 'utf-8'}`,
  );
  const text = decodeWords(declared);
  if (text.includes('\ufffd') && !written.includes('\ufffd'))
    throw new Error(t`is not in the charset that it declares. Name its encoding, as with --encoding gbk.`);
  // Some releases of Node give the library controls for the quotes and dashes of windows-1252.
  return text
    .replace(/[\x80-\x9f]/g, (control) => decode(Buffer.from(control, 'latin1'), 'windows-1252'))
    .replace(/\s+/g, ' ');
}
