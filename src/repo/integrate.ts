import type { Journal } from '../journal/journal.js';
import { shellWords, type Workspace } from '../workspace/paths.js';
import { changesIn } from './changes.js';
import { Check } from './check.js';
import { failureIn, type RepoCommand } from './commands.js';
import { isFromTools } from './generated.js';
import { Git } from './git.js';
import { squashMend, takeMend } from './mend.js';
import { dropConflict, mergeBranch, unresolvedConflict } from './merge-branch.js';
import { isMergeRecord, type MergeRecord } from './merge-records.js';
import type { Integration, Placement } from './placement.js';
import { Worktree } from './worktree.js';

const MEND = 'Mend the merged branches';

/** A branch to bring in, with the commands that must pass from then on. The last step has no branch. */
export interface MergeStep {
  branch?: string;
  setup?: RepoCommand;
  checks: MergeCheck[];
}

type MergeCheck = RepoCommand | Check;

/** Why a person is needed. */
export type MergeStop =
  | { why: 'conflict'; branch: string; files: string[] }
  | { why: 'setup' | 'check'; branch?: string; command: string; problem: string; output: string };

/** Builds the integration branch. It can resume at any point: git records the merges, and the journal the checks. */
export class Integrator {
  readonly waived = new Set<string>();
  private readonly passed = new Set<string>();
  private readonly setups = new Map<string, RepoCommand>();
  private readonly checks = new Map<string, MergeCheck>();
  /** The committed files that have been seen to change while commands ran. */
  private readonly rewritten = new Set<string>();
  private readonly git: Git;
  private lastFailed: string | undefined;
  private tree: Worktree | undefined;

  constructor(
    private readonly run: {
      workspace: Workspace;
      placement: Integration;
      journal: Journal;
      signal?: AbortSignal;
      onCommand?(command: string): void;
    },
  ) {
    this.git = new Git(run.placement.root);
    for (const record of run.journal.readNew()) if (isMergeRecord(record)) this.apply(record);
  }

  /** Waives the acceptance command that stopped the last merge. False if none did. */
  waive(): boolean {
    const command = this.lastFailed;
    if (command) this.record({ type: 'merge_waived', command });
    return command !== undefined;
  }

  /** Commits what a person has mended, and takes the work of the `menders` that are done. */
  async resume(menders: Placement[]): Promise<void> {
    const { workspace, placement } = this.run;
    for (const mender of menders) await squashMend(workspace, mender);
    if (!new Worktree(placement).isMade) return;
    const tree = await this.open();
    if (!(await unresolvedConflict(tree))) await tree.commit(MEND);
    // The branch may have been done again since, and no longer conflict.
    else if (placement.merge) await dropConflict(tree);
    for (const mender of menders) await takeMend(tree, mender);
  }

  /** Merges one branch and reruns all checks so far, so that a failure names the branch that caused it. */
  async advance(step: MergeStep, onStart?: () => void): Promise<MergeStop | undefined> {
    if (step.setup) this.setups.set(keyOf(step.setup), step.setup);
    for (const check of step.checks) this.checks.set(keyOf(check), check);
    const head = await this.git.commitOf(this.run.placement.branch);
    const tip = step.branch ? await this.git.commitOf(step.branch) : head;
    if (head && tip && this.passed.has(`${step.branch}\n${tip}`) && (await this.git.contains(head, tip)))
      return undefined;

    onStart?.();
    const tree = await this.open();
    if (!(await unresolvedConflict(tree))) await tidy(tree);
    if (step.branch) await mergeBranch(tree, step.branch, '--no-ff');
    const conflict = await unresolvedConflict(tree);
    if (conflict) return this.stopped({ why: 'conflict', ...conflict });
    const on = await tree.head();
    const due = [...this.checks].filter(([key]) => !this.waived.has(key) && !this.passed.has(`${on}\n${key}`));
    const failure = due.length > 0 && (await this.check(tree, step, due));
    if (failure) return this.stopped(failure);
    const commands = due.map(([key]) => key);
    this.record({ type: 'merge_passed', branch: step.branch, tip: step.branch ? (tip ?? on) : on, on, commands });
    return undefined;
  }

  finish(): void {
    this.record({ type: 'merge_done' });
  }

  /** What was written while the commands ran, and so is in no commit. Builds, caches, packages and lock files are nobody's work. */
  uncommitted(): string[] {
    const written = this.tree ? [...this.tree.movedAside, ...Object.keys(this.tree.notes.leftovers)] : [];
    return [...new Set(written)].filter((path) => !isFromTools(this.run.placement.worktree, path));
  }

  /** If tracked files changed while the checks ran, they run again on the clean commit. */
  private async check(tree: Worktree, step: MergeStep, checks: [string, MergeCheck][]): Promise<MergeStop | undefined> {
    const failure = await tree.aside(() => this.firstFailure(step, checks));
    if (failure) return failure;
    const changed = (await changesIn(tree.git)).filter(
      ({ path, isUntracked }) => !isUntracked && !this.rewritten.has(path),
    );
    if (changed.length === 0) return undefined;
    for (const { path } of changed) this.rewritten.add(path);
    await tree.reset('merge');
    return tree.aside(() => this.firstFailure(step, checks));
  }

  /** The setup runs each time, because a branch may have changed what it installs or builds. */
  private async firstFailure({ branch }: MergeStep, checks: [string, MergeCheck][]): Promise<MergeStop | undefined> {
    for (const [why, commands] of [
      ['setup', [...this.setups]],
      ['check', checks],
    ] as const) {
      for (const [command, call] of commands) {
        this.run.onCommand?.(command);
        const { placement, signal } = this.run;
        const failure = await (call instanceof Check ? call.failure(signal) : failureIn(placement, call, signal));
        if (failure) return { why, branch, command, ...failure };
      }
    }
    return undefined;
  }

  private async open(): Promise<Worktree> {
    this.tree ??= await Worktree.open(this.run.workspace, this.run.placement);
    return this.tree;
  }

  private stopped(stop: MergeStop): MergeStop {
    this.record({ type: 'merge_stopped', ...stop });
    return stop;
  }

  private record(record: MergeRecord): void {
    this.run.journal.append(record);
    this.apply(record);
  }

  private apply(record: MergeRecord): void {
    this.lastFailed = record.type === 'merge_stopped' && record.why === 'check' ? record.command : undefined;
    if (record.type === 'merge_waived') this.waived.add(record.command);
    if (record.type !== 'merge_passed') return;
    this.passed.add(`${record.branch}\n${record.tip}`);
    for (const command of record.commands) this.passed.add(`${record.on}\n${command}`);
  }
}

/** Commits the work and moves the rest out, so that the checks run on exactly what the branch holds. */
async function tidy(tree: Worktree): Promise<void> {
  if ((await changesIn(tree.git)).length === 0) return;
  await tree.commit(MEND);
  await tree.reset('merge');
}

/** The command as a shell line, relative to the top of the worktree. */
export function keyOf(command: MergeCheck): string {
  // The same command may be a criterion too, which old failures do not meet.
  if (command instanceof Check)
    return keyOf(command.command) + (command.onBase?.problem ? ' # but for old failures' : '');
  const { folder, argv } = command;
  return `${folder && `cd ${shellWords([folder])} && `}${shellWords(argv)}`;
}
