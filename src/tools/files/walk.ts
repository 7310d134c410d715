import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder, realPath } from '../../system/real-paths.js';

interface Entry {
  /** With symlinks unresolved. */
  path: string;
  real: string;
}

type Filter = (real: string) => boolean;

/** The entries of a folder whose real paths `allows` accepts, sorted by name. */
export function entriesOf(folder: string, allows: Filter): Entry[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      try {
        const real = realPath(path);
        return allows(real) ? { path, real } : [];
      } catch {
        // A symlink loop.
        return [];
      }
    });
}

/**
 * Every file at or below these real paths, each once however many links lead to it.
 * Without `onUnlisted`, a folder that cannot be listed throws.
 */
export function* filesUnder(places: string[], allows: Filter, onUnlisted?: (error: unknown) => void): Generator<Entry> {
  const seen = new Set<string>();
  function listed(folder: string): Entry[] {
    try {
      return entriesOf(folder, allows);
    } catch (error) {
      if (!onUnlisted) throw error;
      onUnlisted(error);
      return [];
    }
  }
  function* visit(entries: Entry[]): Generator<Entry> {
    for (const entry of entries) {
      if (seen.has(entry.real)) continue;
      seen.add(entry.real);
      if (isFolder(entry.real)) yield* visit(listed(entry.path));
      else yield entry;
    }
  }
  yield* visit(places.map((place) => ({ path: place, real: place })));
}
