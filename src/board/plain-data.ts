import { closeSync, openSync, readSync } from 'node:fs';

const FIELD = Buffer.from('"attempt"');
const POSITION = Buffer.from('"position"');
const FIRST = /^:1[,}]/;
const FIRST_BYTES = 3;
const buffer = Buffer.allocUnsafe(256 * 1024);

/** False only if no unit of a data file has a position or a later attempt. It searches the bytes, and decodes no line. */
export function mayNeedSorting(file: string): boolean {
  const descriptor = openSync(file, 'r');
  const overlap = FIELD.length + FIRST_BYTES;
  try {
    for (let offset = 0; ; offset += buffer.length - overlap) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
      const isLast = chunk.length < buffer.length;
      if (chunk.includes(POSITION)) return true;
      for (let at = chunk.indexOf(FIELD); at !== -1; at = chunk.indexOf(FIELD, at + 1)) {
        const isWhole = isLast || at + overlap <= chunk.length;
        if (isWhole && !FIRST.test(chunk.toString('latin1', at + FIELD.length, at + overlap))) return true;
      }
      if (isLast) return false;
    }
  } finally {
    closeSync(descriptor);
  }
}
