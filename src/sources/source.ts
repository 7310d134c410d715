import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { codeOf, Fault, messageOf } from '../system/errors.js';
import { READ_PROBLEMS } from '../system/read.js';
import type { Document } from './document.js';
import { documentOf, type Format, MAX_SOURCE_BYTES, type TableFormat, TOO_LARGE } from './formats.js';

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

interface ReadOptions {
  signal?: AbortSignal;
  /** Keeps the markup of HTML. */
  raw?: boolean;
  /** Reads a table as rows, and refuses any other source. */
  rows?: boolean;
}

/** Reads a path or URL that the user named, so it may be anywhere. One that cannot be read is a `Fault` that names it. */
export async function readDocument(location: string, options: ReadOptions = {}): Promise<Document> {
  const table = options.rows ? tableFormatOf(location) : undefined;
  if (isUrl(location)) {
    const { readPage } = await import('./http/page.js');
    return readPage(location, { ...options, table });
  }
  options.signal?.throwIfAborted();
  const bytes = readBytes(location);
  const format = FORMATS[extname(location).toLowerCase()] ?? 'text';
  return documentOf(bytes, { location, format, table, raw: options.raw, rows: options.rows });
}

/** `readDocument`, for a caller that needs no places. */
export async function readSource(location: string, options?: ReadOptions): Promise<string> {
  return (await readDocument(location, options)).text;
}

/** Whether a line of the text that is read is that line of a file. */
export function keepsLines({ location, raw }: { location: string; raw?: boolean }): boolean {
  return !isUrl(location) && (raw === true || FORMATS[extname(location).toLowerCase()] === undefined);
}

const FORMATS: Record<string, Format> = { '.html': 'html', '.htm': 'html', '.xhtml': 'html', '.pdf': 'pdf' };
const TABLE_FORMATS: Record<string, TableFormat> = {
  '.csv': 'csv',
  '.tsv': 'tsv',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
};

export function tableFormatOf(location: string): TableFormat | undefined {
  const path = isUrl(location) ? location.replace(/[?#].*/s, '') : location;
  return TABLE_FORMATS[extname(path).toLowerCase()];
}

/** Synchronous, because the thread pool costs several times as much as reading a small file. */
function readBytes(file: string): Uint8Array {
  try {
    const stats = statSync(file);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'is a folder. Name a file in it.' : 'is not a file.');
    if (stats.size > MAX_SOURCE_BYTES) throw new Error(TOO_LARGE);
    return readFileSync(file);
  } catch (error) {
    throw new Fault('permanent', `${file}: ${READ_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)}`, {
      cause: error,
    });
  }
}
