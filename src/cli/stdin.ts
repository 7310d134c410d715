import { MAX_UNIT_BYTES } from '../board/data-file.js';
import { decode } from '../system/decode.js';
import { InputError } from '../system/errors.js';
import { tooLarge } from '../system/read.js';

/** What was piped in, which is to become one unit of data. Nothing is waited for on a terminal. */
export async function readStdin(): Promise<string> {
  if (process.stdin.isTTY) return '';
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_UNIT_BYTES) throw new InputError(tooLarge('stdin', bytes, MAX_UNIT_BYTES));
    chunks.push(chunk);
  }
  try {
    return decode(Buffer.concat(chunks));
  } catch {
    throw new InputError('stdin: is not UTF-8 text. Convert it to UTF-8.');
  }
}
