import { isEncoding } from '../../system/decode.js';
import { decodeText } from '../formats/text.js';
import type { ReadContext } from '../reader.js';
import { attribute, findAll, parseHtml } from './tree.js';

type Encodings = Pick<ReadContext, 'charset' | 'encoding'>;

/** Browsers obey a `meta` that comes after the 1,024 bytes that the standard allows. */
const HEAD_BYTES = 65_536;
/** Names that mail programs write and `TextDecoder` does not know. */
const ALIASES = new Map(Object.entries({ cp932: 'shift_jis', cp936: 'gbk', cp949: 'euc-kr', cp950: 'big5' }));

/** What a declaration is worth. ASCII, like `unknown-8bit`, says nothing about the bytes that it does not have. */
export function charsetOf(label = ''): string | undefined {
  const name = label.trim().toLowerCase();
  if (/ascii|^ansi_x3/.test(name)) return undefined;
  // These cannot be decoded, and would pass for UTF-8.
  if (/utf-?7|2022|^hz/.test(name)) return name;
  return ALIASES.get(name) ?? (isEncoding(name) ? name : undefined);
}

/** The user's `encoding` is meant for the files in a folder that declare none, or that are not what they declare. */
export function decodeDeclared(bytes: Uint8Array, { charset, encoding }: Encodings): string {
  try {
    return decodeText(bytes, charset ? { charset } : { encoding });
  } catch (error) {
    if (charset && encoding) return decodeText(bytes, { encoding });
    throw error;
  }
}

export function decodeHtml(bytes: Uint8Array, { charset, encoding }: Encodings): string {
  return decodeDeclared(bytes, { charset: charsetOf(charset) ?? declaredIn(bytes), encoding });
}

function declaredIn(bytes: Uint8Array): string | undefined {
  const head = Buffer.from(bytes.subarray(0, HEAD_BYTES)).toString('latin1');
  const inXml = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)/.exec(head)?.[1];
  const last = head.toLowerCase().lastIndexOf('charset');
  const metas = inXml || last < 0 ? [] : findAll(parseHtml(head.slice(0, last + 200)), 'meta');
  const labels = metas.map((meta) => {
    const type = /content-type/i.test(attribute(meta, 'http-equiv') ?? '') ? attribute(meta, 'content') : '';
    return attribute(meta, 'charset') ?? /charset\s*=\s*["']?([\w:.-]+)/i.exec(type ?? '')?.[1];
  });
  const charset = [inXml, ...labels].map((label) => charsetOf(label)).find(Boolean);
  // A declaration that could be read as ASCII is not in UTF-16.
  return charset && /^(utf-16|unicode|ucs-2)/.test(charset) ? 'utf-8' : charset;
}
