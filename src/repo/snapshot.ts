import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shellWords } from '../workspace/paths.js';
import { git as gitNow } from './checkout.js';
import { Git } from './git.js';
import type { Placement } from './placement.js';

/** Such a file holds keys, whether or not git has been told to ignore it. */
const KEY_FILE = /(^|\/)(\.env(\.(?!example|sample|template)[^/]*)?|\.npmrc|\.netrc|id_[a-z\d]+|[^/]+\.(pem|key))$/i;
const SNAPSHOTS = 'openclaw-tasks/uncommitted-';

/** A checkout's uncommitted work, as a commit on a branch of its own. */
export interface Snapshot {
  branch: string;
  files: string[];
  /** New files that it lacks: those that may hold keys, and other repositories. */
  leftOut: string[];
}

/**
 * Undefined if all is committed. The checkout, its index and its branch stay as they are, and the same work gives the
 * same branch.
 */
export async function snapshotOf(root: string): Promise<Snapshot | undefined> {
  const folder = mkdtempSync(join(tmpdir(), 'openclaw-index-'));
  try {
    const own = new Git(root);
    const added = await own.list(['ls-files', '-z', '--others', '--exclude-standard']);
    const leftOut = added.filter(isLeftOut);
    const changed = await own.list(['diff', '-z', '--name-only', '--no-renames', 'HEAD', '--']);
    const files = [...new Set([...changed, ...added.filter((path) => !leftOut.includes(path))])];
    if (files.length === 0) return undefined;

    const git = new Git(root, [], { GIT_INDEX_FILE: join(folder, 'index') });
    await git.run(['read-tree', 'HEAD']);
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], files.join('\0'));
    const [head, tree] = [await git.run(['rev-parse', 'HEAD']), await git.run(['write-tree'])];
    const branch = `${SNAPSHOTS}${head.slice(0, 7)}-${tree.slice(0, 7)}`;
    if (!(await git.commitOf(`refs/heads/${branch}`))) {
      const args = ['commit-tree', tree, '-p', head, '-m', 'Keep the work that was not committed'];
      await git.run(['update-ref', `refs/heads/${branch}`, await git.run([...(await git.identity()), ...args])]);
    }
    return { branch, files, leftOut };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The user's changed and new files that no worktree will have. What a snapshot holds is not among them. */
export function uncommittedFiles({ root, base }: Pick<Placement, 'root' | 'base'>): string[] {
  const changed = (...args: string[]): string[] => namesIn(root, 'diff', '-z', '--name-only', ...args, '--');
  if (!base.startsWith(SNAPSHOTS))
    return [...changed('HEAD'), ...newFiles(root, '--directory', '--no-empty-directory')];
  const held = new Set(namesIn(root, 'ls-tree', '-r', '-z', '--name-only', base));
  // git takes the snapshot's new files for deleted, since the user's index lacks them.
  return [...changed('--diff-filter=d', base), ...newFiles(root).filter((path) => !held.has(path))];
}

/** git will not merge over uncommitted work, even where the branch holds that same work. */
export function commandToTake({ root, base, branch }: Pick<Placement, 'root' | 'base' | 'branch'>): string {
  const line = (...args: string[]): string => shellWords(['git', '-C', root, ...args]);
  if (!base.startsWith(SNAPSHOTS)) return line('merge', branch);
  // The branch would not bring these back.
  const kept = newFiles(root).flatMap((path) => (isLeftOut(path) ? `:(exclude,literal)${path}` : []));
  return `${line('stash', '-u', ...(kept.length > 0 ? ['--', ...kept] : []))} && ${line('merge', branch)}`;
}

function isLeftOut(path: string): boolean {
  return KEY_FILE.test(path) || path.endsWith('/');
}

function newFiles(root: string, ...flags: string[]): string[] {
  return namesIn(root, 'ls-files', '-z', '--others', '--exclude-standard', ...flags);
}

function namesIn(root: string, ...args: string[]): string[] {
  return gitNow(root, ...args)
    .output.split('\0')
    .filter(Boolean);
}
