import { brotliDecompressSync, inflateSync } from 'node:zlib';
import { t } from '../../system/language.js';

const MEGABYTE = 1024 * 1024;
/** For one page's text, shapes and fonts. A dense map has a few tens. */
const MAX_STEP_BYTES = 128 * MEGABYTE;
const MAX_FILE_BYTES = 1024 * MEGABYTE;
/** An A3 page at 600 dots an inch. Drawing takes up to 14 bytes for each. */
export const MAX_IMAGE_PIXELS = 70_000_000;

/** What is used of a stream of PDF.js's parser. */
export interface Stream {
  dict?: { get(key: string): unknown; xref?: { pdfManager?: { evaluatorOptions?: { unpacking?: Unpacking } } } };
}

/** Counts what the streams of one open file unpack to, in each step (opening it, or a page) and in all. */
export class Unpacking {
  private step = 0;
  private total = 0;
  private problem?: string;
  private readonly sizes = new WeakMap<Stream, number>();

  /** Images are decoded only for drawing. They may then take the room that their pixels need. */
  constructor(private readonly isDrawing = false) {}

  /** PDF.js passes over most errors, so this is asked afterwards. */
  check(): void {
    if (this.problem) throw new Error(this.problem);
  }

  startStep(): void {
    this.step = 0;
    if (this.isDrawing) [this.total, this.problem] = [0, undefined];
  }

  /** Called before a decoder takes more memory. */
  grow(stream: Stream, size: number): void {
    const [before, allowance] = [this.sizes.get(stream) ?? 0, this.allowanceOf(stream)];
    this.sizes.set(stream, Math.max(size, before));
    this.step += Math.max(0, size - Math.max(before, allowance));
    // A letterhead is unpacked again for every page.
    if ((stream.dict?.get('Subtype') as { name?: string })?.name !== 'Form') this.total += Math.max(0, size - before);
    this.hold(this.step);
  }

  /** Stops the decoder if `size` is past the limit, or if anything was before. */
  hold(size: number): void {
    if (size > MAX_STEP_BYTES) this.problem ??= unpacksPast(MAX_STEP_BYTES, false);
    if (this.total > MAX_FILE_BYTES) this.problem ??= unpacksPast(MAX_FILE_BYTES, true);
    // It has the name of the parser's own errors, which are expected from the pages that it fetches ahead.
    if (this.problem) throw Object.assign(new Error(this.problem), { name: 'FormatError' });
  }

  /** If it throws for damaged data, PDF.js tries its own decoder, which is more lenient. */
  unpack(stream: Stream, format: string, bytes: Uint8Array): Uint8Array {
    this.hold(this.step);
    const maxOutputLength = MAX_STEP_BYTES - this.step + this.allowanceOf(stream) + 1;
    try {
      const unpacked = (format === 'brotli' ? brotliDecompressSync : inflateSync)(bytes, { maxOutputLength });
      this.grow(stream, unpacked.length);
      // PDF.js may take the whole of the memory behind it.
      return unpacked.length === unpacked.buffer.byteLength
        ? new Uint8Array(unpacked.buffer)
        : new Uint8Array(unpacked);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') this.hold(Infinity);
      throw error;
    }
  }

  private allowanceOf({ dict }: Stream): number {
    if (!this.isDrawing || !dict) return 0;
    const pixels = Math.min(MAX_IMAGE_PIXELS, Number(dict.get('Width')) * Number(dict.get('Height')));
    // Four colours, and a byte or two for each.
    return pixels > 0 ? Math.ceil(pixels) * (dict.get('BitsPerComponent') === 16 ? 8 : 4) : 0;
  }
}

function unpacksPast(bytes: number, isOfFile: boolean): string {
  const size = (bytes / MEGABYTE).toLocaleString('en');
  return isOfFile
    ? t`unpacks to more than ${size} MB in all, which is the limit. Split it, or print it to a new PDF.`
    : t`unpacks to more than ${size} MB in one page or part, which is the limit. Split it, or print it to a new PDF.`;
}
