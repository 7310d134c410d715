import { findProgram } from '../../system/programs.js';
import type { Image, Transcript } from '../reader.js';

export function hasTesseract(): boolean {
  return findProgram('tesseract', '.') !== undefined;
}

export async function tesseractText(_image: Image, _signal?: AbortSignal): Promise<Transcript> {
  return { problem: 'is a scan or a picture, which cannot be read.' };
}
