import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Fault } from '../workspace/errors.js';
import { shellWords, type Workspace } from '../workspace/paths.js';
import { type Change, changesIn, isAsNoted, stampsOf } from './changes.js';
import { Git } from './git.js';
import { type Notes, readNotes, writeNotes } from './notes.js';
import type { Placement } from './placement.js';
import { register, removeLocks } from './registration.js';

/** The drafts of `replaceFile`, which a kill can leave beside any file that an agent was writing. */
const DRAFT = /^\.openclaw-tasks-.*\.tmp$/;

const MENDED = 'Its conflicts were mended by hand.';

/** One of our worktrees. Any step may be killed, and `open` then puts it right. */
export class Worktree {
  readonly git: Git;
  readonly notes: Notes;
  private readonly top: string;

  /** For looking only. */
  constructor(readonly placement: Placement) {
    this.top = placement.worktree;
    this.git = new Git(this.top);
    this.notes = readNotes(this.top);
  }

  /** Makes it if need be. The caller must be the only one at work in it. */
  static async open(workspace: Workspace, placement: Placement): Promise<Worktree> {
    const tree = new Worktree(placement);
    const { doing } = tree.notes;
    if (!tree.isMade) {
      tree.note({ doing: 'make', start: undefined, conflict: undefined });
      await register(workspace, placement);
      await tree.reset();
      return tree;
    }
    await tree.insistOnBranch();
    await removeLocks(tree.git, placement);
    if (doing === 'merge') await tree.reset();
    if (doing === 'run') await tree.noteLeftovers();
    return tree;
  }

  get isMade(): boolean {
    return this.notes.doing !== 'make' && existsSync(this.top);
  }

  note(changed: Partial<Notes>): void {
    writeNotes(this.top, Object.assign(this.notes, changed));
  }

  head(): Promise<string> {
    return this.git.run(['rev-parse', 'HEAD']);
  }

  async isOnBranch(): Promise<boolean> {
    return (await this.git.run(['branch', '--show-current'])) === this.placement.branch;
  }

  async hasUncommittedWork(): Promise<boolean> {
    return this.notes.conflict !== undefined || (await changesIn(this.git)).some((change) => this.isWork(change));
  }

  /** Runs commands that are not the work itself. What they write, outside the files of the work, is never committed. */
  async aside<T>(commands: () => Promise<T>): Promise<T> {
    await this.stage();
    this.note({ doing: 'run' });
    try {
      return await commands();
    } finally {
      await this.noteLeftovers();
    }
  }

  /** With no work to commit, it does nothing. */
  async commit(message: string): Promise<void> {
    await this.insistOnBranch();
    await this.stage();
    if (
      (await this.git.holds(['diff-index', '--cached', '--quiet', 'HEAD'])) &&
      !(await this.git.commitOf('MERGE_HEAD'))
    )
      return;
    await this.git.run(
      [...(await this.git.identity()), 'commit', '--quiet', '--cleanup=whitespace', '--file=-'],
      message,
    );
  }

  /** Brings a branch in, unless it is in already or a conflict waits. All work must be committed. A conflict is noted. */
  async merge(branch: string, how: '--ff' | '--no-ff'): Promise<void> {
    if ((await this.unmended()) || (await this.git.contains('HEAD', branch))) return;
    const ref = (await this.mendedMergeOf(branch)) ?? branch;
    // Leftovers may be in the way of its files.
    if (Object.keys(this.notes.leftovers).length > 0) await this.reset('merge');
    this.note({ doing: 'merge' });
    const result = await this.git.attempt([...(await this.git.identity()), 'merge', how, '-m', `Merge ${branch}`, ref]);
    const conflicts = result.problem ? (await changesIn(this.git)).filter(({ isConflict }) => isConflict) : [];
    if (result.problem && conflicts.length === 0) throw this.git.faultOf(result);
    this.note({
      doing: undefined,
      conflict: result.problem ? { branch, files: stampsOf(this.top, conflicts) } : undefined,
    });
  }

  /** The files of a conflict that nobody has mended yet. Once there are none, the merge is committed. */
  async unmended(): Promise<{ branch: string; files: string[] } | undefined> {
    if (!this.notes.conflict) return undefined;
    const { branch, files } = this.notes.conflict;
    const unmerged = new Set((await changesIn(this.git)).flatMap(({ path, isConflict }) => (isConflict ? path : [])));
    const left = Object.keys(files).filter(
      (path) => hasMarkers(join(this.top, path)) || (unmerged.has(path) && isAsNoted(this.top, files, path)),
    );
    if (left.length > 0) return { branch, files: left };
    await this.commit(`Merge ${branch}\n\n${MENDED}`);
    this.note({ conflict: undefined });
    return undefined;
  }

  /** A commit on one of the project's branches that joins this branch to ours and adds no work, so that no conflict is put to a person twice. */
  private async mendedMergeOf(branch: string): Promise<string | undefined> {
    const search = ['rev-list', '--merges', `--grep=${MENDED}`, `--branches=${dirname(branch)}`, '^HEAD', '--'];
    for (const commit of (await this.git.run(search)).split('\n').filter(Boolean)) {
      const addsWork = await this.git.run(['rev-list', '-1', '--no-merges', commit, '^HEAD', `^${branch}`, '--']);
      if (!addsWork && (await this.git.contains(commit, branch))) return commit;
    }
    return undefined;
  }

  private async stage(): Promise<void> {
    const changes = await changesIn(this.git);
    const work = changes.filter((change) => change.isUnstaged && this.isWork(change));
    // Someone's `git add --all` takes the leftovers along.
    const strays = changes.filter((change) => change.isStaged && !this.isWork(change));
    for (const [command, some] of [
      [['add', '--all'], work],
      [['reset', '--quiet'], strays],
    ] as const) {
      const paths = some.map(({ path }) => path).join('\0');
      if (paths) await this.git.run([...command, '--pathspec-from-file=-', '--pathspec-file-nul'], paths);
    }
  }

  private isWork({ path }: Change): boolean {
    return !DRAFT.test(basename(path)) && !isAsNoted(this.top, this.notes.leftovers, path);
  }

  /** The work was staged beforehand, so it is whatever is not. */
  private async noteLeftovers(): Promise<void> {
    const unstaged = (await changesIn(this.git)).filter(({ isStaged }) => !isStaged);
    this.note({ doing: undefined, leftovers: stampsOf(this.top, unstaged) });
  }

  /** To the last commit. Ignored files stay. */
  private async reset(doing = this.notes.doing): Promise<void> {
    this.note({ doing });
    await this.git.run(['reset', '--quiet', '--hard']);
    await this.git.run(['clean', '--quiet', '--force', '-d']);
    this.note({ doing: undefined, leftovers: {} });
  }

  /** On another branch, which may be the user's, nothing is committed or reset. */
  private async insistOnBranch(): Promise<void> {
    if (await this.isOnBranch()) return;
    const cure = shellWords(['git', '-C', this.top, 'switch', this.placement.branch]);
    throw new Fault('permanent', `The worktree has been taken off its branch. Put it back with: ${cure}`);
  }
}

function hasMarkers(file: string): boolean {
  const isFile = existsSync(file) && lstatSync(file).isFile();
  return isFile && /^(<{7}|>{7}) /m.test(readFileSync(file, 'latin1'));
}
