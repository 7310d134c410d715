import type { PagePicture } from './pictures.js';

/** In pixels. A logo or a banner is smaller, and a photograph or most screenshots are larger. */
const SMALL_AREA = 100_000;
/** For a picture whose sides are not known. */
const SMALL_BYTES = 20_000;
/** In CSS pixels. A web page has no size, so a picture is held against the part of an A4 page that is printed on. */
export const PAGE_WIDTH = 680;
const QUARTER_PAGE = (PAGE_WIDTH * 1000) / 4;

/** What an image's first bytes say of it. */
export interface ImageSize {
  width: number;
  height: number;
  bytes: number;
}

/** As a page shows it, since a logo is often scaled down. */
export function coversQuarterPage(size: ImageSize, shown: PagePicture): boolean {
  // A placeholder of a few pixels is often stretched to the size of the picture that will replace it.
  return !isSmallPicture(size) && !(shownArea(size, shown) < QUARTER_PAGE);
}

export function isSmallPicture(size: ImageSize, shown?: PagePicture): boolean {
  const area = (shown && (shown.width || shown.height) && shownArea(size, shown)) || size.width * size.height;
  return area ? area < SMALL_AREA : size.bytes < SMALL_BYTES;
}

/** NaN if it is not known. */
function shownArea(size: ImageSize, { width, height, maxWidth }: PagePicture): number {
  const ratio = height / width || size.height / size.width;
  return Math.min(width || height / ratio || size.width, maxWidth || PAGE_WIDTH, PAGE_WIDTH) ** 2 * ratio;
}

/** Its sides are NaN unless it is a PNG, a GIF or a JPEG. */
export function sizeOf(bytes: Buffer): ImageSize {
  const [width = Number.NaN, height = Number.NaN] = bytes.length < 24 ? [] : sidesOf(bytes);
  return { width, height, bytes: bytes.length };
}

function sidesOf(bytes: Buffer): number[] {
  const start = bytes.toString('latin1', 0, 4);
  if (start === '\x89PNG') return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  if (start === 'GIF8') return [bytes.readUInt16LE(6), bytes.readUInt16LE(8)];
  if (!start.startsWith('\xff\xd8')) return [];
  // A JPEG is a chain of segments, and the one that starts the frame has the sides.
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2))
    if ([0xc0, 0xc1, 0xc2].includes(bytes[at + 1] ?? 0))
      return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
  return [];
}
