import { relative } from 'node:path';
import { mustChange } from '../board/asked-for.js';
import type { Planned } from '../board/subtask.js';
import { type Convention, readConventions } from '../repo/conventions.js';
import { Git } from '../repo/git.js';
import { readNotes } from '../repo/notes.js';
import { treeWithin } from '../repo/tree-view.js';
import { redact } from '../system/secrets.js';

/** What the built-in agent is shown of its repository before its first turn. */
export interface RepoView {
  /** Its result is a change to the files, and not findings. */
  isChange: boolean;
  /** Their paths are from the agent's folder. */
  conventions: Convention[];
  tree: string;
}

/** It is read from the commit that the work began on, so that every hop's prompt opens the same. */
export async function viewOfRepo(plan: Planned, window: number): Promise<RepoView | undefined> {
  if (!plan.repo) return undefined;
  const { worktree, folder, mends } = plan.repo;
  const git = new Git(worktree);
  const start = readNotes(worktree).start ?? 'HEAD';
  const read = async (path: string): Promise<string | undefined> => {
    const { problem, stdout } = await git.attempt(['cat-file', 'blob', `${start}:${path}`]);
    return problem ? undefined : redact(stdout);
  };
  const conventions = await readConventions(read, { folder, tokens: Math.min(8000, window * 0.1) });
  // A listing that is too long to take is cut, and an agent can do without one.
  const { stdout } = await git.attempt(['ls-tree', '-r', '-z', '--name-only', `${start}:${folder}`]);
  return {
    isChange: mends !== undefined || mustChange(plan),
    conventions: conventions.map((one) => ({ ...one, path: relative(folder, one.path) })),
    tree: treeWithin(stdout.split('\0').slice(0, -1), Math.min(1500, window * 0.04)),
  };
}
