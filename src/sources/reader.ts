import type { Image } from '../models/model.js';
import type { Document } from './document.js';

export type { Image };

/** A scanned page or an image, whose text must be read from its pixels. */
export interface Picture {
  /** Tells it from the file's other pictures, and is the same each time that the file is read. */
  id: string;
  /** Called only if its text is needed and is not kept yet. An `Error` says why it cannot be drawn, and what to do. */
  draw(): Promise<Image>;
}

/** A picture's text, which is empty if it has none, or why it could not be read. */
export type Transcript = { text: string; problem?: undefined } | { problem: string };

/** What a format's reader is given beside the bytes. */
export interface ReadContext {
  /** The file's name, without its folder. */
  name: string;
  /** What a server or a mail declares. */
  charset?: string;
  /** What the user named. */
  encoding?: string;
  /** What a page's relative links start from. */
  baseUrl?: string;
  /** Reads only this sheet of a workbook. */
  sheet?: string;
  signal?: AbortSignal;
  transcribe(picture: Picture): Promise<Transcript>;
  /** Reads a file that is inside this one, by its own format. One that cannot be read gives no text and a gap. */
  readInner(bytes: Uint8Array, inner: { name: string; type?: string; charset?: string }): Promise<Document>;
}

/** For a file that cannot be read at all, it throws an `Error` that goes on from the file's name and says what to do. */
export type Reader = (bytes: Uint8Array, context: ReadContext) => Document | Promise<Document>;
