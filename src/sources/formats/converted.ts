import type { Reader } from '../reader.js';

export const convertedText: Reader = () => {
  throw new Error('is in a format that cannot be read. Convert it to PDF or text.');
};
export const convertedSlides: Reader = () => {
  throw new Error('is in a format that cannot be read. Convert it to PDF or text.');
};
export const convertedSheets: Reader = () => {
  throw new Error('is in a format that cannot be read. Convert it to PDF or text.');
};
export const convertedRows: Reader = () => {
  throw new Error('is in a format that cannot be read. Convert it to PDF or text.');
};
