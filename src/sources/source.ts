import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { codeOf, Fault, messageOf } from '../system/errors.js';
import { READ_PROBLEMS } from '../system/read.js';
import type { Document } from './document.js';
import { documentOf, type Format, MAX_SOURCE_BYTES, TOO_LARGE } from './formats.js';

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

interface ReadOptions {
  signal?: AbortSignal;
  /** Keeps the markup of HTML. */
  raw?: boolean;
}

/** Reads a path or URL that the user named, so it may be anywhere. One that cannot be read is a `Fault` that names it. */
export async function readDocument(location: string, options: ReadOptions = {}): Promise<Document> {
  if (isUrl(location)) {
    const { readPage } = await import('./http/page.js');
    return readPage(location, options);
  }
  options.signal?.throwIfAborted();
  const bytes = readBytes(location);
  return documentOf(bytes, { location, format: FORMATS[extname(location).toLowerCase()] ?? 'text', raw: options.raw });
}

/** `readDocument`, for a caller that needs no places. */
export async function readSource(location: string, options?: ReadOptions): Promise<string> {
  return (await readDocument(location, options)).text;
}

const FORMATS: Record<string, Format> = { '.html': 'html', '.htm': 'html', '.xhtml': 'html', '.pdf': 'pdf' };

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
