import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { readProblem } from '../system/read.js';
import type { Document } from './document.js';
import { type Format, formatOfName, HTML } from './formats.js';
import { documentOf, MAX_SOURCE_BYTES, type ReadOptions, tooLarge } from './read-bytes.js';

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/** Reads a path or URL that the user named, so it may be anywhere. One that cannot be read is a `Fault` that names it. */
export async function readDocument(location: string, options: ReadOptions = {}): Promise<Document> {
  if (isUrl(location)) return (await import('./http/page.js')).readPage(location, options);
  options.signal?.throwIfAborted();
  return readFile(location, readBytes(location), options);
}

export function readFile(file: string, bytes: Uint8Array, options: ReadOptions): Promise<Document> {
  return documentOf(bytes, file, { ...options, name: basename(file), format: formatOfName(file) });
}

/** `readDocument`, for a caller that has no gaps of its own. They follow the text, so that a model is told of them. */
export async function readSource(location: string, options?: ReadOptions): Promise<string> {
  return withGaps(await readDocument(location, options));
}

export function withGaps({ text, gaps = [] }: Document): string {
  return [text, ...gaps.map(({ reason }) => `[Not read: ${reason}]`)].join('\n\n');
}

/** Whether a reference can name a line: of the file if it is text, and else of what the `sources` command prints. */
export function hasLines({ location, raw }: { location: string; raw?: boolean }): boolean {
  return !isUrl(location) && (raw === true || formatOf(location) !== HTML);
}

/** By name alone. */
export function formatOf(location: string): Format | undefined {
  return formatOfName(isUrl(location) ? location.replace(/[?#].*/s, '') : location);
}

/** Synchronous, because the thread pool costs several times as much as reading a small file. */
export function readBytes(file: string): Uint8Array {
  try {
    const stats = statSync(file);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? t`is a folder. Name a file in it.` : t`is not a file.`);
    if (stats.size > MAX_SOURCE_BYTES) throw new Error(tooLarge());
    return readFileSync(file);
  } catch (error) {
    throw new Fault('permanent', readProblem(file, error), {
      cause: error,
    });
  }
}
