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
import { dirname } from 'node:path';
import { codeOf, InputError, messageOf } from './errors.js';

/** A text file, without its BOM and with LF line ends. */
export function readText(file: string, maxBytes: number): string {
  try {
    const { size } = statSync(file);
    if (size > maxBytes) throw new InputError(`${file}: is ${size} bytes, and the limit is ${maxBytes}. Split it.`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replaceAll('\r\n', '\n');
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file}: ${READ_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)}`, { cause: error });
  }
}

export const READ_PROBLEMS: Record<string, string> = {
  ENOENT: 'no such file. Check the path.',
  EISDIR: 'is a folder. Name a file in it.',
  EACCES: 'may not be read. Check its permissions.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text. Save it as UTF-8.',
};

export interface FileLine {
  text: string;
  /** The offset of the byte after this line. */
  end: number;
  /** False for a last line with no newline, which someone may still be writing. */
  ended: boolean;
}

/** The lines of a file of any size from a byte offset, holding one at a time. A missing file has none. */
export function* readLines(file: string, from = 0): Generator<FileLine> {
  if (sizeOf(file) <= from) return;
  const descriptor = openSync(file, 'r');
  const decoder = new TextDecoder();
  try {
    let pieces: Buffer[] = [];
    let offset = from;
    for (;;) {
      const buffer = Buffer.allocUnsafe(64 * 1024);
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      if (chunk.length === 0) break;
      let start = 0;
      for (let newline = chunk.indexOf(10); newline !== -1; newline = chunk.indexOf(10, start)) {
        const tail = chunk.subarray(start, newline);
        const text = decoder.decode(pieces.length > 0 ? Buffer.concat([...pieces, tail]) : tail);
        pieces = [];
        start = newline + 1;
        yield { text: text.replace(/\r$/, ''), end: offset + start, ended: true };
      }
      if (start < chunk.length) pieces.push(chunk.subarray(start));
      offset += chunk.length;
    }
    if (pieces.length > 0) yield { text: decoder.decode(Buffer.concat(pieces)), end: offset, ended: false };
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
    return `${folder} is a file, where a folder is needed. Move it, or use another path.`;
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch {
    return `${folder} may not be written. Change its permissions, or use another path.`;
  }
}
