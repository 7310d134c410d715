import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Git } from './git.js';

/** A path that differs from the last commit. A folder that git knows nothing of is one entry, and ends in `/`. */
export interface FileChange {
  path: string;
  isStaged: boolean;
  isUnstaged: boolean;
  isUntracked: boolean;
  isConflict: boolean;
}

/** The size, time and mode that each path had when it was recorded. */
type Stamps = Record<string, string>;

/**
 * A submodule counts when it is at another commit, whatever `.gitmodules` says. No commit could take its edits, and to
 * look for them git would run its filters, which a subagent may have set.
 */
export const SUBMODULES_BY_COMMIT = '--ignore-submodules=dirty';

export async function changesIn(git: Git, untracked: 'normal' | 'all' = 'normal'): Promise<FileChange[]> {
  const flags = ['--no-renames', `--untracked-files=${untracked}`, SUBMODULES_BY_COMMIT];
  return (await git.list(['status', '--porcelain', '-z', ...flags])).map((entry) => ({
    path: entry.slice(3),
    isStaged: !' ?'.includes(entry.charAt(0)),
    isUnstaged: entry.charAt(1) !== ' ',
    isUntracked: entry.startsWith('?'),
    isConflict: /^(U.|.U|AA|DD)/.test(entry),
  }));
}

/** The full paths of what git ignores, such as `node_modules`. What lies in such a folder is not listed. */
export async function ignoredIn(top: string): Promise<Set<string>> {
  return new Set((await ignoredPaths(new Git(top))).map((path) => resolve(top, path)));
}

export function ignoredPaths(git: Git): Promise<string[]> {
  return git.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
}

export function stampsOf(top: string, changes: Pick<FileChange, 'path'>[]): Stamps {
  return Object.fromEntries(changes.map(({ path }) => [path, stampAt(top, path)]));
}

/** Whether a path is inside a stamped folder, or has a stamp that still matches. */
export function isAsNoted(top: string, stamps: Stamps, path: string): boolean {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  return folders.some((folder) => Object.hasOwn(stamps, folder)) || stamps[path] === stampAt(top, path);
}

/** The modification time or, for a deleted path, that of its nearest existing folder. */
export function writtenAt(top: string, path: string): number {
  return path === '.' || existsSync(join(top, path))
    ? lstatSync(join(top, path)).mtimeMs
    : writtenAt(top, dirname(path));
}

function stampAt(top: string, path: string): string {
  try {
    const { size, mtimeMs, mode } = lstatSync(join(top, path));
    return `${size} ${mtimeMs} ${mode}`;
  } catch {
    return 'gone';
  }
}
