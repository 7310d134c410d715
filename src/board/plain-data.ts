import { closeSync, openSync, readSync } from 'node:fs';

const FIELD = Buffer.from('"attempt"');
const POSITION = Buffer.from('"position"');
const FIRST = /^:1[,}]/;
const FIRST_BYTES = 3;
const OVERLAP = FIELD.length + FIRST_BYTES;
const buffer = Buffer.allocUnsafe(256 * 1024);

/** False only if no unit of a data file has a position or a later attempt. It searches the bytes, and decodes no line. */
export function mayNeedSorting(file: string): boolean {
  for (const chunk of chunksOf(file)) {
    if (chunk.includes(POSITION)) return true;
    for (let at = chunk.indexOf(FIELD); at !== -1; at = chunk.indexOf(FIELD, at + 1)) {
      const isWhole = chunk.length < buffer.length || at + OVERLAP <= chunk.length;
      if (isWhole && !FIRST.test(chunk.toString('latin1', at + FIELD.length, at + OVERLAP))) return true;
    }
  }
  return false;
}

/** False only if all of a data file was written by hand. */
export function mayHaveUnits(file: string): boolean {
  for (const chunk of chunksOf(file)) if (chunk.includes('<!-- unit ')) return true;
  return false;
}

function* chunksOf(file: string): Generator<Buffer> {
  const descriptor = openSync(file, 'r');
  try {
    for (let offset = 0; ; offset += buffer.length - OVERLAP) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      yield chunk;
      if (chunk.length < buffer.length) return;
    }
  } finally {
    closeSync(descriptor);
  }
}
