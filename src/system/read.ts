import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { decode } from './decode.js';
import { codeOf, InputError, messageOf } from './errors.js';
import { t } from './language.js';

const CHUNK_BYTES = 64 * 1024;
const MAX_LINE_BYTES = 256 * 1024 * 1024;
const decoder = new TextDecoder();

/** A text file in UTF-8 or as its BOM says, with LF line ends. */
export function readText(file: string, maxBytes: number): string {
  try {
    const { size } = statSync(file);
    if (size > maxBytes) throw new InputError(tooLarge(file, size, maxBytes));
    return decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(readProblem(file, error), { cause: error });
  }
}

const READ_PROBLEMS: Record<string, () => string> = {
  ENOENT: () => t`no such file. Check the path.`,
  EISDIR: () => t`is a folder. Name a file in it.`,
  EACCES: () => t`may not be read. Check its permissions.`,
  ERR_ENCODING_INVALID_ENCODED_DATA: () => t`is not UTF-8 text. Save it as UTF-8.`,
};

export function readProblem(file: string, error: unknown): string {
  return t`${file}: ${READ_PROBLEMS[codeOf(error) ?? '']?.() ?? messageOf(error)}`;
}

/** Why an existing file cannot be read. It does not open the file. */
export function fileProblem(file: string, maxBytes = Number.POSITIVE_INFINITY): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) return t`${file}: is not an ordinary file. Move it away.`;
    accessSync(file, constants.R_OK);
    return stats.size > maxBytes ? tooLarge(file, stats.size, maxBytes) : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function tooLarge(label: string, bytes: number, maxBytes: number): string {
  return t`${label}: is ${bytes} bytes, and the limit is ${maxBytes}. Split it.`;
}

/** The file's name in the Unicode form that exists on disk. macOS may change NFC to NFD, or back. */
export function onDisk(file: string): string {
  if (file.normalize('NFD') === file.normalize('NFC')) return file;
  const name = basename(file);
  const others = [name.normalize('NFC'), name.normalize('NFD')].filter((spelling) => spelling !== name);
  if (others.length === 0) return file;
  return [file, ...others.map((spelling) => join(dirname(file), spelling))].find(existsSync) ?? file;
}

export interface FileLine {
  text: string;
  /** The offset of the byte after this line. */
  end: number;
  /** False for a last line with no newline, which someone may still be writing. */
  ended: boolean;
  /** Its bytes, if they are not UTF-8. */
  garbled?: Buffer;
}

/** The lines of a file of any size between byte offsets, holding one at a time and cutting a huge one. A missing file has none. */
export function* readLines(file: string, from = 0, to?: number): Generator<FileLine> {
  const size = to ?? sizeOf(file);
  if (size <= from) return;
  const descriptor = openSync(file, 'r');
  const lineOf = (bytes: Buffer, end: number, ended: boolean): FileLine => {
    const text = decoder.decode(bytes).replace(/\r$/, '');
    return { text, end, ended, garbled: text.includes('\ufffd') && !isUtf8(bytes) ? bytes : undefined };
  };
  try {
    let pieces: Buffer[] = [];
    let offset = from;
    while (offset !== to) {
      // The last read only finds the end, unless the file has grown meanwhile.
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, offset > size ? CHUNK_BYTES : size - offset || 1));
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      if (chunk.length === 0) break;
      let start = 0;
      for (let newline = chunk.indexOf(10); newline !== -1; newline = chunk.indexOf(10, start)) {
        const tail = chunk.subarray(start, newline);
        const bytes = pieces.length > 0 ? Buffer.concat([...pieces, tail]) : tail;
        pieces = [];
        start = newline + 1;
        yield lineOf(bytes, offset + start, true);
      }
      if (start < chunk.length && pieces.length * CHUNK_BYTES < MAX_LINE_BYTES) pieces.push(chunk.subarray(start));
      offset += chunk.length;
    }
    if (pieces.length > 0) yield lineOf(Buffer.concat(pieces), offset, false);
  } finally {
    closeSync(descriptor);
  }
}

/** 0 for a missing file. */
export function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** Changes whenever the file is written, replaced or removed. */
export function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** Sorted. A missing folder has none. */
export function namesIn(folder: string): string[] {
  return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder).sort() : [];
}

/** Why nothing could be written in a folder, even after making it. */
export function folderProblem(wanted: string): string | undefined {
  let folder = wanted;
  while (!existsSync(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory())
    return t`${folder} is a file, where a folder is needed. Move it, or use another path.`;
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch {
    return t`${folder} may not be written. Change its permissions, or use another path.`;
  }
}
