import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.js';

export const SUBMODULE = '160000';
export const LINK = '120000';

export interface IndexEntry {
  path: string;
  mode: string;
  object: string;
  /** Git has been told not to look at the file. */
  hiddenBy?: 'skip-worktree' | 'assume-unchanged';
}

export async function indexOf(git: Git): Promise<IndexEntry[]> {
  return (await git.list(['ls-files', '-z', '--stage', '-v'])).map((entry) => {
    const [tag = '', mode = '', object = ''] = entry.split(' ', 3);
    const hiddenBy = /s/i.test(tag) ? 'skip-worktree' : /[a-z]/.test(tag) ? 'assume-unchanged' : undefined;
    return { path: entry.slice(entry.indexOf('\t') + 1), mode, object, hiddenBy };
  });
}

/** The files that differ from the index, though git has been told not to look. */
export async function hiddenEdits(git: Git, top: string, entries: IndexEntry[]): Promise<string[]> {
  const hidden = entries.filter(({ hiddenBy, mode }) => hiddenBy && mode !== SUBMODULE && mode !== LINK);
  if (hidden.length === 0) return [];
  const isSparse = (await git.attempt(['config', '--bool', 'core.sparseCheckout'])).stdout.trim() === 'true';
  const present = new Set(hidden.filter(({ path }) => isFileAt(join(top, path))));
  const gone = hidden.filter((entry) => !present.has(entry) && !(isSparse && entry.hiddenBy === 'skip-worktree'));
  const paths = [...present].map(({ path }) => path);
  const objects = await git.hashes(paths);
  return [...gone, ...[...present].filter(({ object }, index) => object !== objects[index])].map(({ path }) => path);
}

export async function unhide(git: Git, paths: string[]): Promise<void> {
  for (const flag of paths.length > 0 ? ['--no-skip-worktree', '--no-assume-unchanged'] : [])
    await git.run(['update-index', flag, '-z', '--stdin'], paths.join('\0'));
}

function isFileAt(path: string): boolean {
  try {
    return lstatSync(path).isFile();
  } catch {
    return false;
  }
}
