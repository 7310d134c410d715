import { unescape as percentDecoded } from 'node:querystring';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { DocumentWriter } from '../document-writer.js';
import { charsetOf, decodeDeclared, decodeHtml } from '../html/charset.js';
import { Page } from '../html/page.js';
import { PageWriter } from '../html/page-writer.js';
import { isSmallPicture, sizeOf } from '../html/picture-size.js';
import { bytesIn, HeldPictures, isDescribed, markOf, type PagePicture } from '../html/pictures.js';
import { NOT_READ, pictureMark } from '../markup.js';
import { imageOf } from '../pictures/images.js';
import type { Part } from './parts.js';
import { best, type Piece } from './versions.js';

const encryptedMail = (): string => t`is encrypted. Open it in your mail program, and save a decrypted copy.`;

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
    const hasText = pieces.some(({ text }) => text !== '');
    for (const { problem } of pieces) if (problem) writer.addGap(problem);
    const texts = pieces.map((piece) => piece.write(hasText));
    for (const part of this.leaves) {
      const isShown = part.type.startsWith('image/') && !part.isAttached;
      if (!isShown || !hasText || !isSmallPicture(sizeOf(part.bytes))) continue;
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
    if (type === 'multipart/encrypted') return [unread(encryptedMail())];
    if (/pkcs7-mime$/.test(type) && !/certs-only/i.test(params['smime-type'] ?? '')) {
      const isSigned = /signed/i.test(params['smime-type'] ?? '');
      return [
        unread(
          isSigned ? t`is sealed in an S/MIME signature. Save it as PDF from your mail program.` : encryptedMail(),
        ),
      ];
    }
    if (type === 'multipart/alternative' && parts.length > 0) return best(parts.map((one) => this.piecesOf(one)));
    if (parts.length > 0) return parts.flatMap((one) => this.piecesOf(one));
    if (type.startsWith('multipart/')) return [unread(t`lacks the parts that it announces. Give an intact copy.`)];
    if (part.packing)
      return [unread(t`has a part packed as ${part.packing}. Save it from your mail program, and give that file.`)];
    if (!part.isAttached && (isRoot || !part.name) && /^text\/(plain|html|enriched|watch-html|x-amp-html)$/.test(type))
      try {
        return [type === 'text/html' || type === 'text/x-amp-html' ? this.html(part) : this.plain(part)];
      } catch (error) {
        return [unread(t`has a body that ${messageOf(error)}`)];
      }
    this.leaves.add(part);
    if (part.id && !this.byId.has(part.id)) this.byId.set(part.id, part);
    return [];
  }

  private plain(part: Part): Piece {
    const decoded = decodeDeclared(part.bytes, { charset: charsetOf(part.params.charset), encoding: this.encoding });
    const text = part.unwrap(decoded.replace(/\r\n?/g, '\n')).replace(/^\n+/, '').trimEnd();
    if (text.trimStart().startsWith('-----BEGIN PGP MESSAGE-----')) return unread(encryptedMail());
    return { text, write: () => text };
  }

  private html({ bytes, params, type }: Part): Piece {
    const page = new Page(decodeHtml(bytes, { charset: params.charset, encoding: this.encoding }));
    // Its pictures come after it in the mail, and are wanted only if this version is chosen.
    const held = new HeldPictures();
    const body = new PageWriter(page, {
      addressOf: (href) => (/^cid:/i.test(href) ? undefined : href),
      picture: (picture) => (/^(cid|data):/i.test(picture.source) ? held.hold(picture) : markOf(picture)),
    });
    const text = body.write();
    const write = (hasText: boolean): string => {
      const isMissing = ({ source }: PagePicture): boolean => !this.bytesOf(source);
      if (!hasText && body.pictures.some(isMissing))
        this.writer.addGap(
          t`has no text, only pictures that are not in the file. Save it as PDF from your mail program.`,
        );
      return held.fill(text, (picture) => this.picture(picture, hasText)).trim();
    };
    return { text: body.characters > 0 ? held.fill(text, markOf) : '', isHtml: type === 'text/html', write };
  }

  private partOf(source: string): Part | undefined {
    return /^cid:/i.test(source) ? this.byId.get(percentDecoded(source.slice(4))) : undefined;
  }

  private bytesOf(source: string): Buffer | undefined {
    return this.partOf(source)?.bytes ?? bytesIn(source);
  }

  private picture(picture: PagePicture, hasText: boolean): string {
    const { source, description, isIcon } = picture;
    const [part, bytes] = [this.partOf(source), this.bytesOf(source)];
    // Some programs show an attached PDF as a picture.
    if (!bytes || (part && !/^image\/|octet-stream/.test(part.type))) return markOf(picture);
    if (part) this.leaves.delete(part);
    if (isIcon || (hasText && isSmallPicture(sizeOf(bytes), picture))) return markOf(picture);
    const id = this.pictureIds.get(bytes) ?? String(this.pictureIds.size);
    this.pictureIds.set(bytes, id);
    const place = { attachment: part?.name || 'picture' };
    const isOptional = hasText && isDescribed(picture);
    return this.writer.picture({ id, draw: () => imageOf(bytes) }, { place, description, isOptional });
  }
}

function unread(problem: string): Piece {
  return { text: '', problem, write: () => NOT_READ };
}
