import type { Reader } from '../reader.js';

export const emlDocument: Reader = () => {
  throw new Error('is in a format that cannot be read. Convert it to PDF or text.');
};
