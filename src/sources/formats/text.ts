import { isUtf8 } from 'node:buffer';
import { decode, encodingOfBom } from '../../system/decode.js';
import { t } from '../../system/language.js';
import type { Document } from '../document.js';
import type { ReadContext } from '../reader.js';

const nameIt = (): string =>
  t`Name its encoding, as with --encoding gbk or --encoding windows-1252, or save it as UTF-8.`;

export function textDocument(bytes: Uint8Array, context: ReadContext): Document {
  return { text: decodeText(bytes, context).replace(/\r\n?/g, '\n'), places: [] };
}

/** With its line ends as they are. The user's `encoding` is for the files that are not UTF-8, since a folder holds both. */
export function decodeText(
  bytes: Uint8Array,
  { charset, encoding }: Pick<ReadContext, 'charset' | 'encoding'>,
): string {
  const named = encoding && !(isUtf8(bytes) && !bytes.includes(0)) ? encoding : undefined;
  const used = encodingOfBom(bytes) ?? (/^utf-?8$/i.test(charset ?? 'utf8') ? named : charset) ?? 'utf-8';
  let text: string;
  try {
    text = decode(bytes, used);
  } catch {
    throw new Error(bytes.includes(0) ? holdsBinary() : t`is not ${used.toUpperCase()} text. ${nameIt()}`);
  }
  if (text.includes('\0')) throw new Error(nulProblem(text));
  return text;
}

/** Text with a stray NUL has few runs of them, and no other controls. UTF-16 and binary data have one or the other. */
function nulProblem(text: string): string {
  const start = text.slice(0, 65_536);
  const runs = start.match(/\0+/g)?.length ?? 0;
  if (runs * 4 >= start.length || /[^\P{Cc}\0\t\n\r\f]/u.test(start) || !/[^\0]/.test(start)) return holdsBinary();
  const before = text.slice(0, text.indexOf('\0'));
  let line = 1;
  for (const _ of before.matchAll(/\r\n?|\n/g)) line++;
  return t`has a NUL character in line ${line}, which no text holds. Remove it and any others, or give an intact copy.`;
}

const holdsBinary = (): string =>
  t`holds binary data, in no format that can be read. Convert it or, if it is UTF-16 text, give --encoding utf-16le.`;
