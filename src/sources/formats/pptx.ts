import type { Reader } from '../reader.js';

export const pptxDocument: Reader = () => {
  throw new Error('is in a format that cannot be read. Convert it to PDF or text.');
};
