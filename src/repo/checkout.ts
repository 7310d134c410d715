import { spawnSync } from 'node:child_process';
import { realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { oneLine } from '../system/text.js';
import { withoutGitRedirects } from './environment.js';

/** The user's repository as a plan finds it. */
export interface Checkout {
  root: string;
  /** The folder that the plan names, below `root`. */
  folder: string;
  base: string;
  /** The files and folders that `base` has, by their paths below `root`. */
  committed: Set<string>;
}

/** Changes nothing. `wanted` is the base, and defaults to the branch that is checked out. */
export function readCheckout(path: string, wanted: string | undefined): Checkout {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(t`${path} is not a folder. Name a git repository, or a folder in one.`);
  const top = git(path, 'rev-parse', '--show-toplevel');
  if (!top.output) throw new InputError(t`${path} is not in a git checkout (${top.error}). Check the path.`);
  const root = realpathSync(top.output);
  const name = wanted ?? (git(root, 'branch', '--show-current').output || 'HEAD');
  const commit = !name.startsWith('-') && git(root, 'rev-parse', '--quiet', '--verify', `${name}^{commit}`).output;
  if (!commit) {
    throw new InputError(
      wanted ? t`${root} has no branch or commit "${wanted}". Check base.` : t`${root} has no commit yet. Make one.`,
    );
  }
  // HEAD is pinned to its commit, because the user may switch branches.
  const base = /^(HEAD|@)(?![\w/-])/.test(name) ? commit : name;
  const committed = new Set(git(root, 'ls-tree', '-r', '-t', '-z', '--name-only', commit).output.split('\0'));
  const folder = relative(root, realpathSync(path));
  if (folder && !committed.has(folder))
    throw new InputError(t`${path} is not committed in ${base}, so no worktree would have it. Name ${root} instead.`);
  return { root, folder, base, committed };
}

/** A file's text as `base` has it, by its path below `root`. */
export function readCommitted({ root, base, committed }: Checkout, path: string): string | undefined {
  if (!committed.has(path)) return undefined;
  return git(root, 'cat-file', 'blob', `${base}:${path}`).output.replace(/^\uFEFF|\r(?=\n)/g, '');
}

export function git(folder: string, ...args: string[]): { output: string; error: string } {
  const { error, status, stdout, stderr } = spawnSync('git', ['-C', folder, '--no-optional-locks', ...args], {
    encoding: 'utf8',
    env: withoutGitRedirects(process.env),
    maxBuffer: 1024 ** 3,
  });
  if (error) throw new InputError(t`git could not be run (${error.message}). Install it, or put it on the PATH.`);
  return { output: status === 0 ? stdout.replace(/\n$/, '') : '', error: oneLine(stderr) };
}
