import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Git } from './git.js';
import type { Notes } from './notes.js';
import type { Placement } from './placement.js';
import { stageWork } from './stage.js';
import { Worktree } from './worktree.js';

/** The commit that a subtask's own change is measured from. `recorded` is its journal's. */
export async function originOf(placement: Placement, recorded?: string): Promise<string> {
  const git = new Git(placement.root);
  const { notes } = new Worktree(placement);
  for (const commit of [notes.origin, notes.start, recorded]) if (commit && (await git.commitOf(commit))) return commit;
  // An earlier release recorded none, so it is the last commit that is not the subtask's own.
  const { branch, base_branch, after } = placement;
  const own = ['rev-list', '--first-parent', '--no-merges', '--ignore-missing', branch, '--not', base_branch, ...after];
  const first = (await git.run([...own, '--'])).split('\n').at(-1);
  return git.run(['rev-parse', first ? `${first}^` : branch]);
}

/** A worktree whose index is a copy, and whose notes are not saved. */
class Rehearsal extends Worktree {
  override readonly git: Git;

  constructor(placement: Placement, index: string) {
    super(placement);
    this.git = Git.inWorktree(placement, { GIT_INDEX_FILE: index });
  }

  override note(changed: Partial<Notes>): void {
    Object.assign(this.notes, changed);
  }
}

/** The tree that a commit would have now. It disturbs no subagent that is at work there. */
export async function treeOfWork({ placement, git, top, notes }: Worktree): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'openclaw-tasks-'));
  try {
    const copy = join(folder, 'index');
    // Git trusts an entry only if it is older than the index.
    cpSync(resolve(top, await git.run(['rev-parse', '--git-path', 'index'])), copy, { preserveTimestamps: true });
    const rehearsal = new Rehearsal(placement, copy);
    // While the checks run, the work is staged already, and the rest is theirs.
    if (notes.doing !== 'run') await stageWork(rehearsal);
    return await rehearsal.git.run(['write-tree']);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
