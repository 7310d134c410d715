import { Fault, messageOf } from '../../system/errors.js';
import type { Transcriber } from '../read-bytes.js';
import { hasTesseract, tesseractText } from './tesseract.js';

export const NO_READER =
  'is a scan or a picture, and nothing here can read one. Install tesseract, or set model.vision: true for a model that takes images.';

export const byTesseract: Transcriber = async (picture, signal) => {
  if (!hasTesseract()) return { problem: NO_READER };
  try {
    return await tesseractText(await picture.draw(), signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Fault) throw error;
    return { problem: messageOf(error) };
  }
};
