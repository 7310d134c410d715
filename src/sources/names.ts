import { isAbsolute, relative, sep } from 'node:path';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';

/** Files such as `LICENSE` or `index.md` are told apart by their folders. */
const FOLDERS_NAMED = 2;

/** What a prompt calls a source: a URL as it is, and a file by the end of its path from `folder`. */
export function promptName(location: string, folder: string): string {
  const steps = isAbsolute(location) ? relative(folder, location).split(sep) : [location];
  const name = steps.filter((step) => step !== '..').slice(-1 - FOLDERS_NAMED);
  return clip(oneLine(redact(name.join('/'))), 200);
}
