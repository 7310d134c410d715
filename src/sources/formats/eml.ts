import { extname } from 'node:path';
import { t } from '../../system/language.js';
import { clip } from '../../system/text.js';
import type { Document } from '../document.js';
import { DocumentWriter } from '../document-writer.js';
import { Body } from '../eml/body.js';
import { headerLines, headOf } from '../eml/headers.js';
import { type Part, partsOf } from '../eml/parts.js';
import { charsetOf } from '../html/charset.js';
import type { ReadContext } from '../reader.js';

/** Signatures, keys and the Mac's file attributes, which say nothing to a reader. */
const NO_CONTENT = /pkcs7-(signature|mime)$|pgp-(signature|keys)$|applefile$/;
const PGP_START = /^\s*-----BEGIN PGP (SIGNATURE|PUBLIC KEY|MESSAGE)/;
const MAIL_TYPE = /^message\/(rfc822|global)$/;
const NEXT_MAIL = /\n\r?\nFrom \S+ [^\n]{0,40}\d\d:\d\d[^\n]{0,40}\n[\w-]+:/;

export async function emlDocument(file: Uint8Array, context: ReadContext): Promise<Document> {
  const whole = Buffer.from(file.buffer, file.byteOffset, file.length);
  const bytes = withLineFeeds(
    whole.subarray(/^(\xef\xbb\xbf)?[\r\n]*/.exec(whole.toString('latin1', 0, 20))?.[0].length),
  );
  const head = headOf(bytes);
  if (head.startsWith('From ') && NEXT_MAIL.test(bytes.toString('latin1')))
    throw new Error(t`is a mailbox with several mails. Save each as an .eml file of its own.`);
  const mail = await partsOf(bytes);
  const writer = new DocumentWriter(context);
  const headers = headerLines(head, context.encoding, (problem) => writer.addGap(problem));
  if (mail.parts.length > 0 && !bytes.includes(`--${mail.params.boundary?.trimEnd()}--`))
    writer.addGap(t`is cut short, so its end is missing. Give an intact copy.`);
  const body = new Body(mail, writer, context.encoding);
  const files = body.files.filter(hasContent);
  const text = [headers.join('\n'), body.text].filter(Boolean).join('\n\n');
  writer.add(text, { place: files.length > 0 ? {} : undefined });
  const uniqueName = namer();
  for (const part of files) {
    const name = uniqueName(nameOf(part));
    writer.addAttachment(name, await attachmentOf(part, context));
  }
  return writer.finish();
}

/** Old Mac programs end a line with CR alone, and a file that was converted twice has CR CR LF. */
function withLineFeeds(bytes: Buffer): Buffer {
  if (!/^[^\r\n]*\r[^\n]/.test(bytes.toString('latin1', 0, 65_536))) return bytes;
  return Buffer.from(bytes.toString('latin1').replace(/\r(?:\r?\n)?/g, '\n'), 'latin1');
}

function hasContent(part: Part): boolean {
  const isSignature = /\.p7s$/i.test(part.name ?? '') || /SIGNATURE|KEY/.test(pgpKindOf(part));
  return !NO_CONTENT.test(part.type) && !isSignature && !isFiller(part);
}

/** Exchange makes a file of the empty stretch after each of Apple Mail's attachments. */
function isFiller({ name = '', bytes }: Part): boolean {
  if (!/^att\d+\.(htm|txt)$/i.test(name) || bytes.length > 10_000) return false;
  return (
    !/<img/i.test(String(bytes)) &&
    String(bytes)
      .replace(/<[^<>]*>|&nbsp;/g, '')
      .trim() === ''
  );
}

function pgpKindOf({ bytes }: Part): string {
  return PGP_START.exec(bytes.toString('latin1', 0, 100))?.[1] ?? '';
}

async function attachmentOf(part: Part, context: ReadContext): Promise<Document> {
  const { type, bytes, params } = part;
  const name = nameOf(part);
  const unread = (reason: string): Document => ({ text: '', places: [], gaps: [{ reason }] });
  if (/ms-tnef$/.test(type) || /^winmail\.dat$/i.test(name))
    return unread(
      t`is Outlook’s own wrapping of the text and the attachments. Open the mail in Outlook, and save them.`,
    );
  if (pgpKindOf(part) === 'MESSAGE' || /\.(pgp|gpg)$/i.test(name))
    return unread(t`is encrypted. Give a decrypted copy.`);
  if (type === 'message/external-body' || type === 'message/partial')
    return unread(t`is not in this file, or not all of it. Save it from your mail program, and give that file.`);
  if (bytes.length === 0) return unread(t`is empty. Download the whole mail, and save it again.`);
  // A forwarded mail is often named by its subject, which may end like the name of any file.
  const inner = { name: MAIL_TYPE.test(type) ? `${name}.eml` : name, type, charset: charsetOf(params.charset) };
  return context.readInner(bytes, inner);
}

function nameOf({ name = '', type }: Part): string {
  if (name) return name.length > 200 ? clip(name, 190) + extname(name).slice(0, 10) : name;
  if (MAIL_TYPE.test(type)) return 'forwarded.eml';
  if (type === 'text/calendar') return 'invitation.ics';
  return type.startsWith('image/') ? 'picture' : 'unnamed';
}

/** The second `a.pdf` is `a (2).pdf`. */
function namer(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const extension = extname(name);
    let [unique, count] = [name, counts.get(name) ?? 1];
    while (counts.has(unique)) unique = `${name.slice(0, name.length - extension.length)} (${++count})${extension}`;
    counts.set(unique, 1).set(name, count);
    return unique;
  };
}
