import { readdirSync } from 'node:fs';
import { dirname, extname, isAbsolute, join } from 'node:path';
import { filesIfAny } from './sources.js';

/** The same sources, with a folder or a glob in the place of files that are exactly what it stands for. */
export function inFewWords(locations: string[]): string[] {
  const byFolder = new Map<string, string[]>();
  for (const location of locations) {
    const folder = isAbsolute(location) ? dirname(location) : location;
    if (!byFolder.get(folder)?.push(location)) byFolder.set(folder, [location]);
  }
  return [...byFolder].flatMap(([folder, files]) => (files.length > 1 && wordFor(folder, files)) || files);
}

function wordFor(folder: string, files: string[]): string | undefined {
  const wanted = new Set(files);
  const isExact = (glob: string): boolean => {
    const found = filesIfAny(glob, '.');
    return found.length === wanted.size && found.every((file) => wanted.has(file));
  };
  const glob = [join(folder, '*'), join(folder, `*${extname(files[0] ?? '')}`)].find(isExact);
  if (glob !== join(folder, '*')) return glob;
  // A folder stands for what lies below it too.
  return readdirSync(folder, { withFileTypes: true }).every((entry) => entry.isFile()) ? folder : glob;
}
