import { digestOf } from '../../system/digest.js';
import type { Archive } from '../archive/zip.js';
import type { Page } from '../html/page.js';
import { coversQuarterPage, type ImageSize, sizeOf } from '../html/picture-size.js';
import { bytesIn, type PagePicture, pictureOf } from '../html/pictures.js';
import { type Element, findAll } from '../html/tree.js';
import { imageOf } from '../pictures/images.js';
import type { Picture } from '../reader.js';
import { linkedPart } from './book.js';

/** Of a part that cannot be unpacked, so that it is tried, and becomes a gap. */
const UNKNOWN: ImageSize = { width: Number.NaN, height: Number.NaN, bytes: Number.POSITIVE_INFINITY };

/** The pictures that a book holds. `from` is the chapter that shows one. */
export class BookPictures {
  private readonly sizes = new Map<string, ImageSize>();

  constructor(
    private readonly archive: Archive,
    private readonly cover?: string,
  ) {}

  isCover(from: string, source: string): boolean {
    return linkedPart(this.archive, from, source) === this.cover;
  }

  /** Undefined if the book lacks it. */
  find(from: string, source: string): Picture | undefined {
    const inline = bytesIn(source);
    if (inline) return { id: digestOf(inline), draw: () => imageOf(inline) };
    const part = linkedPart(this.archive, from, source);
    return this.archive.has(part) ? { id: part, draw: async () => imageOf(await this.archive.bytes(part)) } : undefined;
  }

  /** The elements that show a picture on a quarter of a page or more. */
  async largeIn(from: string, { root, styles }: Page): Promise<Set<Element>> {
    const large = new Set<Element>();
    for (const element of findAll(root, 'img', 'image')) {
      const picture = pictureOf(element, styles.of(element));
      const size = await this.sizeOf(from, picture);
      if (size && coversQuarterPage(size, picture)) large.add(element);
    }
    return large;
  }

  private async sizeOf(from: string, { source, isIcon }: PagePicture): Promise<ImageSize | undefined> {
    if (isIcon || !source) return undefined;
    const inline = bytesIn(source);
    if (inline) return sizeOf(inline);
    const part = linkedPart(this.archive, from, source);
    if (part === this.cover || /\.svg$/i.test(part) || !this.archive.has(part)) return undefined;
    if (!this.sizes.has(part)) this.sizes.set(part, await this.archive.bytes(part).then(sizeOf, () => UNKNOWN));
    return this.sizes.get(part);
  }
}
