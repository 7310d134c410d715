import { readFile, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { codeOf, Fault, messageOf } from '../system/errors.js';
import { READ_PROBLEMS } from '../system/read.js';
import { type Format, MAX_SOURCE_BYTES, TOO_LARGE, textOf } from './formats.js';

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/**
 * The readable text of a path or URL that the user named, so it may be anywhere. `raw` keeps the markup of HTML.
 * One that is unavailable or unreadable is a `Fault` that names it.
 */
export async function readSource(
  location: string,
  options: { signal?: AbortSignal; raw?: boolean } = {},
): Promise<string> {
  if (isUrl(location)) {
    const { readPage } = await import('./http/page.js');
    return readPage(location, options);
  }
  const bytes = await readBytes(location, options.signal);
  return textOf(bytes, { location, format: FORMATS[extname(location).toLowerCase()] ?? 'text', raw: options.raw });
}

const FORMATS: Record<string, Format> = { '.html': 'html', '.htm': 'html', '.xhtml': 'html', '.pdf': 'pdf' };

async function readBytes(file: string, signal?: AbortSignal): Promise<Uint8Array> {
  try {
    const stats = await stat(file);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'is a folder. Name a file in it.' : 'is not a file.');
    if (stats.size > MAX_SOURCE_BYTES) throw new Error(TOO_LARGE);
    return await readFile(file, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    throw new Fault('permanent', `${file}: ${READ_PROBLEMS[codeOf(error) ?? ''] ?? messageOf(error)}`, {
      cause: error,
    });
  }
}
