import PostalMime, { decodeWords } from 'postal-mime';
import { messageOf } from '../../system/errors.js';
import { damaged } from '../archive/zip.js';

interface Field {
  parsed: { value: string; params: Record<string, string | undefined> };
}

/**
 * postal-mime's own tree. Its public result guesses windows-1252 for undeclared bytes, and leaves out an attachment's
 * charset. The tree is not public, so package.json pins the version.
 */
interface MimeNode {
  childNodes: MimeNode[];
  contentType: Field;
  contentDisposition: Field;
  contentTransferEncoding: { encoding: string };
  contentId?: string;
  content: ArrayBuffer | null;
  decodeFlowedText(text: string, deletesSpace: boolean): string;
}

/** A mail, or a piece of one. */
export interface Part {
  /** Its media type, in lower case. */
  type: string;
  params: Record<string, string | undefined>;
  name?: string;
  /** What a `cid:` address calls it. */
  id?: string;
  /** It is marked as an attachment, and not to be shown in the text. */
  isAttached: boolean;
  /** Its transfer encoding, if that could not be undone. */
  packing?: string;
  bytes: Buffer;
  parts: Part[];
  /** Joins the lines that the sender's program wrapped. */
  unwrap(text: string): string;
}

export async function partsOf(bytes: Uint8Array): Promise<Part> {
  const parser = new PostalMime({ forceRfc822Attachments: true });
  await parser.parse(bytes).catch((error) => {
    throw damaged(messageOf(error));
  });
  return partOf((parser as unknown as { root: MimeNode }).root);
}

function partOf(node: MimeNode): Part {
  const { value: type, params } = node.contentType.parsed;
  const disposition = node.contentDisposition.parsed;
  const { encoding } = node.contentTransferEncoding;
  const name = disposition.params.filename || params.name;
  return {
    // The standard says to take a type that makes no sense for plain text.
    type: type.includes('/') ? type : 'text/plain',
    params,
    name:
      name &&
      decodeWords(name)
        .replace(/[\s\p{Cc}]+/gu, ' ')
        .trim(),
    id: node.contentId?.replace(/[<>\s]/g, ''),
    isAttached: disposition.value === 'attachment',
    packing: /uue|binhex|gzip/.test(encoding) ? encoding : undefined,
    bytes: Buffer.from(node.content ?? new ArrayBuffer(0)),
    parts: node.childNodes.map(partOf),
    unwrap: (text) =>
      params.format?.toLowerCase() === 'flowed' ? node.decodeFlowedText(text, /yes/i.test(params.delsp ?? '')) : text,
  };
}
