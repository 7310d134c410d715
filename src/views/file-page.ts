import { closeSync, existsSync, openSync, readSync, realpathSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { fileProblem, readLines, sizeOf } from '../system/read.js';
import { tableHeadFor } from './table-head.js';

export const PAGE_BYTES = 48 * 1024;
/** A page ends at the end of a line, if one comes this soon. */
const REACH_BYTES = 4096;

export interface FilePage {
  name: string;
  bytes: number;
  /** From 0. */
  page: number;
  pages: number;
  text: string;
  /** The head of the table that the page starts in, which is on an earlier page. */
  head: string;
}

/** Whether the file is inside the folder, after resolving symlinks. */
export function liesIn(folder: string, file: string): boolean {
  return existsSync(file) && existsSync(folder) && realpathSync(file).startsWith(realpathSync(folder) + sep);
}

export function refuseUnlessShown(folder: string, file: string): void {
  const name = basename(file);
  if (!existsSync(file)) throw new InputError(t`${name} is not on the board.`);
  if (!liesIn(folder, file)) throw new InputError(t`${name} leads outside the board, so it is not shown.`);
  const problem = fileProblem(file);
  if (problem) throw new InputError(problem);
}

/** One page of a file of any size in a folder of the board. The pages, joined, are the file. */
export function filePage(folder: string, file: string, wanted: number): FilePage {
  refuseUnlessShown(folder, file);
  const bytes = sizeOf(file);
  const pages = Math.max(1, Math.ceil((bytes - REACH_BYTES) / PAGE_BYTES));
  const page = Math.min(wanted, pages - 1);
  const buffer = Buffer.alloc(PAGE_BYTES + REACH_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    const read = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, page * PAGE_BYTES));
    const start = page > 0 ? cutAfter(read, 0) : 0;
    const shown = read.subarray(start, page < pages - 1 ? cutAfter(read, PAGE_BYTES) : undefined);
    const text = new TextDecoder('utf-8', { ignoreBOM: page > 0 }).decode(shown);
    const isDelimited = page > 0 && /\.[ct]sv$/i.test(file);
    const head = isDelimited ? firstLine(file) : tableHeadFor(text, textBefore(descriptor, page * PAGE_BYTES + start));
    return { name: basename(file), bytes, page, pages, text, head };
  } finally {
    closeSync(descriptor);
  }
}

function firstLine(file: string): string {
  const [line] = readLines(file, 0, REACH_BYTES);
  return line?.ended ? `${line.text}\n` : '';
}

/** Parts that end at a line's end, and overlap so that any two lines in a row are whole in one of them. */
function* textBefore(descriptor: number, offset: number): Generator<string> {
  const buffer = Buffer.alloc(2 * PAGE_BYTES);
  for (let end = offset; end > 0; end -= PAGE_BYTES) {
    const from = Math.max(0, end - buffer.length);
    const text = buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, end - from, from));
    yield text.slice(from > 0 ? text.indexOf('\n') + 1 : 0, text.lastIndexOf('\n'));
  }
}

function cutAfter(bytes: Buffer, from: number): number {
  const ahead = bytes.subarray(from, from + REACH_BYTES);
  const newline = ahead.indexOf('\n');
  const startsCharacter = (byte: number): boolean => byte >> 6 !== 0b10;
  return from + (newline >= 0 ? newline + 1 : Math.max(0, ahead.findIndex(startsCharacter)));
}
