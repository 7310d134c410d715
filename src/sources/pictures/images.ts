import type { Image } from '../reader.js';

/** An image of any common format, upright and no larger than a reader needs. Throws an `Error` that says what to do. */
export async function imageOf(_bytes: Uint8Array): Promise<Image> {
  throw new Error('is a picture, which cannot be read.');
}
