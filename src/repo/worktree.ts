import { existsSync, statSync, utimes } from 'node:fs';
import { basename } from 'node:path';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { shellWords, type Workspace } from '../workspace/paths.js';
import { changesIn, type FileChange, isAsNoted, stampsOf, writtenAt } from './changes.js';
import { Git } from './git.js';
import { type Notes, notesFile, readNotes, writeNotes } from './notes.js';
import type { Placement } from './placement.js';
import { register, removeLocks } from './registration.js';
import { setAside } from './set-aside.js';
import { stageWork } from './stage.js';

/** The drafts of `replaceFile`, which a kill can leave beside any file that an agent was writing. */
const DRAFT = /^\.openclaw-tasks-.*\.tmp$/;

const HEARTBEAT_MS = 1000;

/** One of our worktrees. `open` recovers from a kill at any step. */
export class Worktree {
  readonly git: Git;
  readonly notes: Notes;
  /** What has been set aside since it was opened. */
  readonly movedAside = new Set<string>();
  readonly top: string;

  /** For read-only use. Use `open` to change the worktree. */
  constructor(readonly placement: Placement) {
    this.top = placement.worktree;
    this.git = Git.inWorktree(placement);
    this.notes = readNotes(this.top);
  }

  /** Creates the worktree if needed. The caller must have exclusive use of it. */
  static async open(workspace: Workspace, placement: Placement): Promise<Worktree> {
    const tree = new Worktree(placement);
    const { doing } = tree.notes;
    if (!tree.isMade) {
      tree.note({
        doing: 'make',
        origin: tree.notes.origin ?? tree.notes.start,
        start: undefined,
        conflict: undefined,
        claimed: undefined,
      });
      const from = tree.notedAt();
      await register(workspace, placement);
      await tree.git.run(['reset', '--quiet', '--hard']);
      tree.note({ doing: undefined, leftovers: {}, runs: [[from, tree.fileTime()]] });
      return tree;
    }
    await tree.requireBranch();
    await removeLocks(tree.git, placement);
    if (doing === 'merge') await tree.reset();
    if (doing === 'run') await tree.noteLeftovers(tree.notedAt() + 3 * HEARTBEAT_MS);
    return tree;
  }

  get isMade(): boolean {
    return this.notes.doing !== 'make' && existsSync(this.top);
  }

  /** What its own change is measured from. */
  get origin(): string {
    return this.notes.origin ?? this.notes.start ?? 'HEAD';
  }

  note(changed: Partial<Notes>): void {
    writeNotes(this.top, Object.assign(this.notes, changed));
  }

  head(): Promise<string> {
    return this.git.run(['rev-parse', 'HEAD']);
  }

  async hasUncommittedWork(): Promise<boolean> {
    return this.notes.conflict !== undefined || (await this.uncommittedWork()).length > 0;
  }

  /** The paths of the work that git sees, and that is in no commit. */
  async uncommittedWork(): Promise<string[]> {
    return (await changesIn(this.git)).filter((change) => this.isWork(change)).map(({ path }) => path);
  }

  /** Runs setup or acceptance commands. What they write, apart from files that the work changed, is never committed. */
  async aside<T>(commands: () => Promise<T>): Promise<T> {
    await stageWork(this);
    const from = this.fileTime();
    this.note({ doing: 'run', runs: this.notes.runs && [...this.notes.runs, [from, from]] });
    // After a kill, the last heartbeat separates what the commands wrote from what the user has edited since.
    const heartbeat = setInterval(() => utimes(notesFile(this.top), new Date(), new Date(), () => {}), HEARTBEAT_MS);
    try {
      return await commands();
    } finally {
      clearInterval(heartbeat);
      await this.noteLeftovers();
    }
  }

  /** With no work to commit, it does nothing. */
  async commit(message: string): Promise<void> {
    await this.requireBranch();
    await stageWork(this);
    const isUnchanged = await this.git.succeeds([
      'diff-index',
      '--cached',
      '--quiet',
      '--ignore-submodules=none',
      'HEAD',
    ]);
    if (isUnchanged && !(await this.git.commitOf('MERGE_HEAD'))) return;
    const identity = await this.git.identity();
    await this.git.run([...identity, 'commit', '--quiet', '--cleanup=whitespace', '--file=-'], message);
  }

  /**
   * Resets to the last commit. Ignored files stay. Other changes are moved aside, since the user may have made them.
   */
  async reset(doing = this.notes.doing): Promise<void> {
    this.note({ doing });
    for (const path of setAside(this.top, await changesIn(this.git))) this.movedAside.add(path);
    await this.git.run(['reset', '--quiet', '--hard']);
    this.note({ doing: undefined, leftovers: {} });
  }

  isWork({ path }: Pick<FileChange, 'path'>): boolean {
    return !DRAFT.test(basename(path)) && !isAsNoted(this.top, this.notes.leftovers, path);
  }

  /** The work was staged before the commands ran, so the unstaged changes are theirs. */
  private async noteLeftovers(until = Number.POSITIVE_INFINITY): Promise<void> {
    const last = this.notes.runs?.at(-1);
    if (last) last[1] = Math.min(until, Date.now() + 1);
    const unstaged = (await changesIn(this.git)).filter(
      (change) => !change.isStaged && (!this.isWork(change) || writtenAt(this.top, change.path) <= until),
    );
    this.note({ doing: undefined, leftovers: stampsOf(this.top, unstaged) });
  }

  /** Now, by the clock that stamps files, which lags the system's. */
  private fileTime(): number {
    this.note({});
    return this.notedAt();
  }

  private notedAt(): number {
    return statSync(notesFile(this.top)).mtimeMs;
  }

  /** Nothing may be committed or reset on another branch, which may be the user's. */
  private async requireBranch(): Promise<void> {
    if ((await this.git.run(['branch', '--show-current'])) === this.placement.branch) return;
    const cure = shellWords(['git', '-C', this.top, 'switch', this.placement.branch]);
    throw new Fault('permanent', t`The worktree has been taken off its branch. Put it back with: ${cure}`);
  }
}
