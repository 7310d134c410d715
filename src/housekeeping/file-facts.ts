import { lstatSync } from 'node:fs';

const HOUR_MS = 3_600_000;
/** Younger files are kept unless `--recent` is given. */
export const RECENT_MS = 72 * HOUR_MS;
/** Files untouched for this long count as abandoned. */
export const IDLE_MS = 7 * 24 * HOUR_MS;

export interface FileFacts {
  path: string;
  bytes: number;
  modifiedAt: number;
  /** False for a folder or a link, which are never cleaned up. */
  isPlain: boolean;
}

/** Missing paths are left out. */
export function factsOf(paths: string[]): FileFacts[] {
  return paths.flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats ? { path, bytes: stats.size, modifiedAt: stats.mtimeMs, isPlain: stats.isFile() } : [];
  });
}

export function isOlderThan(ms: number, { modifiedAt }: Pick<FileFacts, 'modifiedAt'>): boolean {
  return Date.now() - modifiedAt >= ms;
}

export function totalBytes(files: Pick<FileFacts, 'bytes'>[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}

export function describeBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}
