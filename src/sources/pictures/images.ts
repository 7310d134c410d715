import type { Sharp } from 'sharp';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Image } from '../reader.js';

/** An A3 page at 600 dots an inch has 70 million, and a phone's largest photograph 108 million. */
const MAX_INPUT_PIXELS = 120_000_000;
/** An A4 page at 300 dots an inch. */
const MAX_PIXELS = 8_700_000;
/** Models refuse more than 8,000 pixels a side, and more than 5 MB in base 64. */
const MAX_SIDE = 7900;
const MAX_BYTES = 3_700_000;

const READABLE = /^(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP|II[*+]\0|MM\0[*+]|.{4}ftyp.{0,40}avi[fs])/s;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a file's first bytes
const METAFILE = /^(?:\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0)/s;
const HEIC = /^.{4}ftyp(?:hei[cxms]|hev[cx]|m[is]f1)/s;
const BMP = /^BM.{13}\0\0\0/s;

/** One page of an image file, upright. Nothing is decoded until `open`'s result is used. */
export interface Frame {
  format: string;
  pages: number;
  width: number;
  height: number;
  open(): Sharp;
}

/** An image of any common format, upright and no larger than a reader needs. Throws an `Error` that says what to do. */
export async function imageOf(bytes: Uint8Array): Promise<Image> {
  const { open, width, height, format } = await frameOf(bytes);
  if (Math.max(width, height) > 3 * MAX_SIDE && Math.min(width, height) * scaleFor(width, height) < 500)
    throw new Error(t`is a picture too long to be read in one piece. Give it as a file of its own, or split it.`);
  return encode(open(), width, height, format === 'jpeg');
}

export async function imageOfPixels(rgba: Uint8Array, width: number, height: number): Promise<Image> {
  return encode((await loadSharp())(rgba, { raw: { width, height, channels: 4 } }), width, height);
}

/** By how much an image must shrink, which is 1 if it need not. */
export function scaleFor(width: number, height: number): number {
  return Math.min(1, Math.sqrt(MAX_PIXELS / (width * height)), MAX_SIDE / Math.max(width, height));
}

/** `page` counts from 0. */
export async function frameOf(bytes: Uint8Array, page = 0): Promise<Frame> {
  const start = Buffer.from(bytes.subarray(0, 64)).toString('latin1');
  if (BMP.test(start) && bytes.length > 26) return bitmapOf(bytes);
  if (!READABLE.test(start)) throw new Error(refusalOf(start));
  const sharp = await loadSharp();
  // Cameras and scanners often write files that draw a warning and are whole.
  const open = (): Sharp => sharp(bytes, { page, autoOrient: true, failOn: 'error', limitInputPixels: false });
  const { format, pages = 1, autoOrient } = await open().metadata().catch(throwDamaged);
  checkSize(autoOrient.width, autoOrient.height);
  return { format, pages, ...autoOrient, open };
}

export async function encode(source: Sharp, width: number, height: number, isPhoto = false): Promise<Image> {
  const flat = source.flatten({ background: 'white' });
  const sized = (scale: number): Sharp =>
    flat.clone().resize(Math.ceil(width * scale - 0.01) || 1, Math.ceil(height * scale - 0.01) || 1, { fit: 'fill' });
  let scale = scaleFor(width, height);
  if (!isPhoto) {
    const bytes = await sized(scale).png({ compressionLevel: 3 }).toBuffer().catch(throwDamaged);
    if (bytes.length <= MAX_BYTES) return { type: 'image/png', bytes };
  }
  for (; ; scale *= 0.75) {
    const bytes = await sized(scale).jpeg({ quality: 88 }).toBuffer().catch(throwDamaged);
    if (bytes.length <= MAX_BYTES) return { type: 'image/jpeg', bytes };
  }
}

export async function loadSharp(): Promise<typeof import('sharp').default> {
  try {
    const { default: sharp } = await import('sharp');
    // Its cache would keep whole images that are never used again.
    sharp.cache(false);
    return sharp;
  } catch (error) {
    const [reason] = messageOf(error).split('\n');
    throw new Error(
      t`is a picture, and the library for pictures did not load (${reason}). Install this package again.`,
    );
  }
}

export function throwDamaged(error: unknown): never {
  throw new Error(t`is a damaged picture (${messageOf(error).split('\n')[0]?.trim()}). Give an intact copy.`);
}

function refusalOf(start: string): string {
  if (start === '') return t`is empty. Give an intact copy.`;
  if (HEIC.test(start))
    return t`is a HEIC picture, which cannot be read. Export it as JPEG, or convert it with heif-convert.`;
  if (METAFILE.test(start))
    return t`is an EMF or WMF drawing, which cannot be read. Save it as PNG, or save its document as PDF.`;
  return t`is not a PNG, JPEG, GIF, WebP, BMP, AVIF or TIFF picture. Correct its name, or convert it to PNG.`;
}

function checkSize(width: number, height: number): void {
  if (width * height > MAX_INPUT_PIXELS)
    throw new Error(
      t`is a picture of ${width} × ${height} pixels, and the limit is ${MAX_INPUT_PIXELS / 1e6} million. Shrink or split it.`,
    );
}

/** sharp does not read BMP. */
async function bitmapOf(bytes: Uint8Array): Promise<Frame> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const isOld = file.readUInt32LE(14) === 12;
  const width = isOld ? file.readUInt16LE(18) : Math.abs(file.readInt32LE(18));
  const height = isOld ? file.readUInt16LE(20) : Math.abs(file.readInt32LE(22));
  checkSize(width, height);
  // The decoder fills in what is missing, and says nothing.
  const isPlain = isOld || (file.length > 34 && [0, 3].includes(file.readUInt32LE(30)));
  const needed = isPlain ? (width * height * file.readUInt16LE(isOld ? 24 : 28)) / 8 : 1;
  if (width * height === 0 || file.length < file.readUInt32LE(10) + needed) throwDamaged(t`it is cut short`);
  const [{ createCanvas, loadImage }, sharp] = await Promise.all([import('@napi-rs/canvas'), loadSharp()]);
  const image = await loadImage(file).catch(throwDamaged);
  const context = createCanvas(width, height).getContext('2d');
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  return { format: 'bmp', pages: 1, width, height, open: () => sharp(data, { raw: { width, height, channels: 4 } }) };
}
