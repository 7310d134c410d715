import { lstatSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { digestOf } from '../system/digest.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { changesIn, SUBMODULES_BY_COMMIT, stampsOf } from './changes.js';
import { Git } from './git.js';
import type { Placement } from './placement.js';
import { Worktree } from './worktree.js';

// What a subagent has changed so far. Nothing here writes, not even to the index.

const MOST_FILES = 100;
const LARGEST_FILE_READ = 4 * 1024 * 1024;

/** Since the subtask's start, with the new files, and without what `setup` and the checks left. `path` is from the top. */
export async function diffSoFar(placement: Placement, path = ''): Promise<string> {
  const tree = new Worktree(placement);
  const { git, notes } = tree;
  const isWork = (file: string): boolean => tree.isWork({ path: file });
  const where = ['--', path || '.'];
  // So that each path can be given to a file tool as it is.
  const up = placement.folder && `${relative(placement.folder, '')}/`;
  const diff = ['diff', '--no-color', '--no-ext-diff', '--no-textconv', `--src-prefix=${up}`, `--dst-prefix=${up}`];
  const since = [...diff, SUBMODULES_BY_COMMIT, '--submodule=short', notes.start ?? 'HEAD'];
  const changed = (await git.list([...since, '--no-renames', '--name-only', '-z', ...where])).filter(isWork);
  const added = (await git.list(['ls-files', '-z', '--others', '--exclude-standard', ...where])).filter(isWork);
  const patches = changed.length > 0 ? [await git.run([...since, '-M', '--', ...changed.slice(0, MOST_FILES)])] : [];
  for (const file of added.slice(0, MOST_FILES))
    patches.push((await git.attempt([...diff, '--no-index', '--', '/dev/null', file])).stdout.trimEnd());
  const unshown = [changed, added].reduce((sum, { length }) => sum + Math.max(0, length - MOST_FILES), 0);
  if (unshown > 0) patches.push(t`[${unshown} more files have changed. Give a path to see them.]`);
  return patches
    .filter(Boolean)
    .join('\n')
    .replace(/^index \w+\.\.\w+.*\n/gm, '');
}

/**
 * Notes how the files stand. The function that it gives says what has been written since, as a digest of those files'
 * paths and contents, or undefined if nothing has. What git ignores does not count.
 */
export async function watchFiles(placement: Placement): Promise<() => Promise<string | undefined>> {
  const [git, top] = [Git.inWorktree(placement), placement.worktree];
  const before = await stampsOfChanges(git, top);
  return async () => {
    const after = await stampsOfChanges(git, top);
    if (!before || !after) return undefined;
    const written = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
    const versions = written
      .sort()
      .slice(0, MOST_FILES)
      .map((path) => [path, versionOf(join(top, path))]);
    return versions.length > 0 ? digestOf(JSON.stringify(versions)) : undefined;
  };
}

/** Undefined if git cannot tell, which must not fail the call that is being watched. */
async function stampsOfChanges(git: Git, top: string): Promise<Record<string, string> | undefined> {
  try {
    return stampsOf(top, await changesIn(git, 'all'));
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

function versionOf(file: string): string {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size <= LARGEST_FILE_READ ? digestOf(readFileSync(file)) : String(stats.size);
  } catch {
    return 'gone';
  }
}
