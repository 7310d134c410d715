import { closeSync, existsSync, openSync, readSync, realpathSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { InputError } from '../system/errors.js';
import { fileProblem, sizeOf } from '../system/read.js';

const PAGE_BYTES = 48 * 1024;
/** A page ends at the end of a line, if one comes this soon. */
const REACH_BYTES = 4096;

export interface FilePage {
  name: string;
  bytes: number;
  /** From 0. */
  page: number;
  pages: number;
  text: string;
}

/** Whether the file is inside the folder, after resolving symlinks. */
export function liesIn(folder: string, file: string): boolean {
  return existsSync(file) && existsSync(folder) && realpathSync(file).startsWith(realpathSync(folder) + sep);
}

/** One page of a file of any size in a folder of the board. The pages, joined, are the file. */
export function filePage(folder: string, file: string, wanted: number): FilePage {
  const name = basename(file);
  if (!existsSync(file)) throw new InputError(`${name} is not on the board.`);
  if (!liesIn(folder, file)) throw new InputError(`${name} leads outside the board, so it is not shown.`);
  const problem = fileProblem(file);
  if (problem) throw new InputError(problem);

  const bytes = sizeOf(file);
  const pages = Math.max(1, Math.ceil((bytes - REACH_BYTES) / PAGE_BYTES));
  const page = Math.min(wanted, pages - 1);
  const buffer = Buffer.alloc(PAGE_BYTES + REACH_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    const read = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, page * PAGE_BYTES));
    const shown = read.subarray(
      page > 0 ? cutAfter(read, 0) : 0,
      page < pages - 1 ? cutAfter(read, PAGE_BYTES) : undefined,
    );
    return { name, bytes, page, pages, text: new TextDecoder('utf-8', { ignoreBOM: page > 0 }).decode(shown) };
  } finally {
    closeSync(descriptor);
  }
}

function cutAfter(bytes: Buffer, from: number): number {
  const ahead = bytes.subarray(from, from + REACH_BYTES);
  const newline = ahead.indexOf('\n');
  const startsCharacter = (byte: number): boolean => byte >> 6 !== 0b10;
  return from + (newline >= 0 ? newline + 1 : Math.max(0, ahead.findIndex(startsCharacter)));
}
