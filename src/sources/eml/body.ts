import { unescape as percentDecoded } from 'node:querystring';
import { messageOf } from '../../system/errors.js';
import type { DocumentWriter } from '../document-writer.js';
import { charsetOf, decodeDeclared, decodeHtml } from '../html/charset.js';
import { Page } from '../html/page.js';
import { PageWriter } from '../html/page-writer.js';
import { bytesIn, markOf, type PagePicture } from '../html/pictures.js';
import { pictureMark } from '../markup.js';
import type { Part } from './parts.js';
import { isSmallPicture } from './picture-size.js';

const ENCRYPTED_MAIL = 'is encrypted. Open it in your mail program, and save a decrypted copy.';
/** An HTML version this many times shorter than the plain one only says where to see the mail. */
const STUB_RATIO = 5;

/** A piece of what a mail program shows as the mail's text. */
interface Piece {
  /** Without pictures. */
  characters: number;
  isHtml?: boolean;
  problem?: string;
  /** `hasText` says whether the mail has any text at all. */
  write(hasText: boolean): string;
}

/** Sorts the parts of a mail into its text and its files. */
export class Body {
  private readonly leaves = new Set<Part>();
  private readonly byId = new Map<string, Part>();
  private readonly pictureIds = new Map<Uint8Array, string>();
  readonly text: string;

  constructor(
    mail: Part,
    private readonly writer: DocumentWriter,
    private readonly encoding?: string,
  ) {
    const pieces = this.piecesOf(mail, true);
    const hasText = pieces.some(({ characters }) => characters > 0);
    for (const { problem } of pieces) if (problem) writer.addGap(problem);
    const texts = pieces.map((piece) => piece.write(hasText));
    for (const part of this.leaves) {
      const isShown = part.type.startsWith('image/') && !part.isAttached;
      if (!isShown || !hasText || !isSmallPicture(part.bytes)) continue;
      this.leaves.delete(part);
      texts.push(pictureMark(part.name));
    }
    this.text = texts.filter(Boolean).join('\n\n');
  }

  /** What is not in the text. */
  get files(): Part[] {
    return [...this.leaves];
  }

  private piecesOf(part: Part, isRoot = false): Piece[] {
    const { type, parts, params } = part;
    if (type === 'multipart/encrypted') return [unread(ENCRYPTED_MAIL)];
    if (/pkcs7-mime$/.test(type) && !/certs-only/i.test(params['smime-type'] ?? '')) {
      const isSigned = /signed/i.test(params['smime-type'] ?? '');
      return [
        unread(isSigned ? 'is sealed in an S/MIME signature. Save it as PDF from your mail program.' : ENCRYPTED_MAIL),
      ];
    }
    if (type === 'multipart/alternative' && parts.length > 0) return best(parts.map((one) => this.piecesOf(one)));
    if (parts.length > 0) return parts.flatMap((one) => this.piecesOf(one));
    if (type.startsWith('multipart/')) return [unread('lacks the parts that it announces. Give an intact copy.')];
    if (part.packing)
      return [unread(`has a part packed as ${part.packing}. Save it from your mail program, and give that file.`)];
    if (!part.isAttached && (isRoot || !part.name) && /^text\/(plain|html|enriched|watch-html|x-amp-html)$/.test(type))
      try {
        return [type === 'text/html' || type === 'text/x-amp-html' ? this.html(part) : this.plain(part)];
      } catch (error) {
        return [unread(`has a body that ${messageOf(error)}`)];
      }
    this.leaves.add(part);
    if (part.id && !this.byId.has(part.id)) this.byId.set(part.id, part);
    return [];
  }

  private plain(part: Part): Piece {
    const decoded = decodeDeclared(part.bytes, { charset: charsetOf(part.params.charset), encoding: this.encoding });
    const text = part.unwrap(decoded.replace(/\r\n?/g, '\n')).replace(/^\n+/, '').trimEnd();
    if (text.trimStart().startsWith('-----BEGIN PGP MESSAGE-----')) return unread(ENCRYPTED_MAIL);
    return { characters: text.length, write: () => text };
  }

  private html({ bytes, params, type }: Part): Piece {
    const page = new Page(decodeHtml(bytes, { charset: params.charset, encoding: this.encoding }));
    // Its pictures come after it in the mail, and are wanted only if this version is chosen.
    const pictures: PagePicture[] = [];
    const body = new PageWriter(page, {
      addressOf: (href) => (/^cid:/i.test(href) ? undefined : href),
      picture: (picture) =>
        /^(cid|data):/i.test(picture.source) ? `\x05${pictures.push(picture) - 1}\x05` : markOf(picture),
    });
    const text = body.write();
    const write = (hasText: boolean): string => {
      const isMissing = ({ source }: PagePicture): boolean => !this.bytesOf(source);
      if (!hasText && body.pictures.some(isMissing))
        this.writer.addGap(
          'has no text, only pictures that are not in the file. Save it as PDF from your mail program.',
        );
      const pieces = text.split('\x05');
      return pieces
        .map((piece, at) => (at % 2 ? this.picture(pictures[Number(piece)], hasText) : piece))
        .join('')
        .trim();
    };
    return { characters: body.characters && text.length, isHtml: type === 'text/html', write };
  }

  private partOf(source: string): Part | undefined {
    return /^cid:/i.test(source) ? this.byId.get(percentDecoded(source.slice(4))) : undefined;
  }

  private bytesOf(source: string): Uint8Array | undefined {
    return this.partOf(source)?.bytes ?? bytesIn(source);
  }

  private picture(picture: PagePicture | undefined, hasText: boolean): string {
    if (!picture) return '';
    const { source, description, area, isIcon } = picture;
    const [part, bytes] = [this.partOf(source), this.bytesOf(source)];
    // Some programs show an attached PDF as a picture.
    if (!bytes || (part && !/^image\/|octet-stream/.test(part.type))) return markOf(picture);
    if (part) this.leaves.delete(part);
    if (isIcon || (hasText && isSmallPicture(bytes as Buffer, area))) return markOf(picture);
    const id = this.pictureIds.get(bytes) ?? String(this.pictureIds.size);
    this.pictureIds.set(bytes, id);
    const place = { attachment: part?.name || 'picture' };
    const draw = async () => (await import('../pictures/images.js')).imageOf(bytes);
    // Programs fill in the file's name, or "Image", which describes nothing.
    const isDescribed = description !== '' && !/^(inline )?image( \d+)?$|\.(png|jpe?g|gif)\b/i.test(description);
    return this.writer.picture({ id, draw }, { place, description, isOptional: isDescribed && hasText });
  }
}

function unread(problem: string): Piece {
  return { characters: 0, problem, write: () => '(not read)' };
}

/** Of the versions of one text, the HTML, since the plain one loses tables and struck text. */
function best(versions: Piece[][]): Piece[] {
  const sizeOf = (pieces: Piece[] = []): number => pieces.reduce((sum, { characters }) => sum + characters, 0);
  const written = versions.filter((pieces) => pieces.length > 0);
  const whole = written.filter((pieces) => pieces.every(({ problem }) => !problem));
  const html = whole.findLast((pieces) => pieces.some(({ isHtml }) => isHtml));
  const plain = whole.find((pieces) => pieces !== html && sizeOf(pieces) > 0);
  const isStub = sizeOf(plain) > Math.max(sizeOf(html) * STUB_RATIO, sizeOf(html) && 500);
  if (html && !isStub) return html;
  // The other version may have had more.
  const broken = written.filter((pieces) => !whole.includes(pieces));
  if (plain)
    return [
      ...plain,
      ...broken
        .flat()
        .filter(({ problem }) => problem)
        .map((piece) => ({ ...piece, write: () => '' })),
    ];
  return broken.at(-1) ?? written[0] ?? [];
}
