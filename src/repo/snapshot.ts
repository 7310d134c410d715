import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from './git.js';

/** Such a file holds keys, whether or not git has been told to ignore it. */
const KEY_FILE = /(^|\/)(\.env(\.(?!example|sample|template)[^/]*)?|\.npmrc|\.netrc|id_[a-z\d]+|[^/]+\.(pem|key))$/i;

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
    const leftOut = added.filter((path) => KEY_FILE.test(path) || path.endsWith('/'));
    const changed = await own.list(['diff', '-z', '--name-only', '--no-renames', 'HEAD', '--']);
    const files = [...new Set([...changed, ...added.filter((path) => !leftOut.includes(path))])];
    if (files.length === 0) return undefined;

    const git = new Git(root, [], { GIT_INDEX_FILE: join(folder, 'index') });
    await git.run(['read-tree', 'HEAD']);
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], files.join('\0'));
    const [head, tree] = [await git.run(['rev-parse', 'HEAD']), await git.run(['write-tree'])];
    const branch = `openclaw-tasks/uncommitted-${head.slice(0, 7)}-${tree.slice(0, 7)}`;
    if (!(await git.commitOf(`refs/heads/${branch}`))) {
      const args = ['commit-tree', tree, '-p', head, '-m', 'Keep the work that was not committed'];
      await git.run(['update-ref', `refs/heads/${branch}`, await git.run([...(await git.identity()), ...args])]);
    }
    return { branch, files, leftOut };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
