import type { Journal } from '../journal/journal.js';
import type { NewRecord } from '../journal/records.js';
import { REFUSED } from '../sandbox/confinement.js';
import { t } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { endingOf } from '../system/programs.js';
import { realPath } from '../system/real-paths.js';
import { clip } from '../system/text.js';
import { shellWords, type Workspace } from '../workspace/paths.js';
import { type CommandFailure, type RepoCommand, runInWorktree } from './commands.js';
import { failsAsBefore, failuresIn, newFailures, whyNoTestRan } from './failures.js';
import type { Placement } from './placement.js';
import type { Worktree } from './worktree.js';

/** A shell's statuses for a program that it cannot find or run. */
const CANNOT_RUN = [126, 127];
/** A shell's statuses for an abort, a kill and a segmentation fault. */
const DIED = [134, 137, 139];
const NAMES_SHOWN = 10;

export type CheckRun = NewRecord<'check_ran'>;

/** A project's runs of its `repo.check`, oldest first. The one with `is_base` came before any work. */
export function checkRuns(journal: Journal): CheckRun[] {
  return [...journal.readNewOf('check_ran')];
}

/** The command, if its last run on this branch held only because its failures are old. */
export function forgivenOn(journal: Journal, branch: string): string | undefined {
  const last = checkRuns(journal).findLast((run) => run.branch === branch && !run.is_base);
  return last?.holds && last.problem ? last.command : undefined;
}

/** A `repo.check`: it must pass, or fail only as it did before any work. */
export class Check {
  private readonly runs: CheckRun[] = [];

  constructor(
    private readonly placement: Placement,
    readonly command: RepoCommand,
    /** The project's, and read by nobody else. */
    private readonly journal: Journal,
  ) {}

  /** A run that never reached the tests says nothing about them, and is made again. */
  get onBase(): CheckRun | undefined {
    this.runs.push(...checkRuns(this.journal).filter((run) => run.is_base && !couldNotRun(run)));
    const { command, folder } = this.identity;
    return this.runs.find((run) => run.command === command && run.folder === folder);
  }

  /**
   * Runs it before the work begins, unless another subtask has. Gives that run if it could not run at all.
   * What the subtask's dependencies have broken is no old failure, so their work must not be there either.
   */
  async runOnBase(workspace: Workspace, tree: Worktree): Promise<CheckRun | undefined> {
    const isAsBase = ['diff-tree', '--quiet', this.placement.base_branch, 'HEAD', '--'];
    if (this.onBase || !(await tree.git.succeeds(isAsBase)) || (await tree.hasUncommittedWork())) return undefined;
    const lease = Lease.on(workspace, 'check', this.placement.base_branch);
    const run = await lease.during(() => this.onBase ?? tree.aside(() => this.run(true)));
    return couldNotRun(run) ? run : undefined;
  }

  /** Undefined if it holds. */
  async failure(signal?: AbortSignal): Promise<CommandFailure | undefined> {
    const { problem, output = '', failures, holds } = await this.run(false, signal);
    if (holds || !problem || !failures) return undefined;
    const before = this.onBase?.failures;
    const fresh = before ? newFailures(failures, before) : [];
    const named = fresh.length > 0 ? t`, and these did not fail before: ${fewNames(fresh)}` : '';
    return { problem: problem + named, output };
  }

  private get identity(): Pick<CheckRun, 'command' | 'folder'> {
    return { command: shellWords(this.command.argv), folder: this.command.folder };
  }

  private async run(isBase: boolean, signal?: AbortSignal): Promise<CheckRun> {
    const { printed, failure } = await runInWorktree(this.placement, this.command, signal);
    const failures = failure && failuresIn(printed, realPath(this.placement.worktree));
    const isOld = isAsBefore({ ...failure, failures }, this.onBase);
    const record: CheckRun = {
      type: 'check_ran',
      ...this.identity,
      ...failure,
      failures,
      branch: this.placement.branch,
      is_base: isBase,
      holds: !failure || isOld,
    };
    this.journal.append(record);
    return record;
  }
}

type Ending = Pick<CheckRun, 'problem' | 'output' | 'failures'>;

function isAsBefore(now: Ending, before: Ending | undefined): boolean {
  if (!now.failures || !before?.failures || couldNotRun(now)) return false;
  const { status = 0, wasKilled } = endingOf(now.problem);
  // It may have named the old failures, and died before it came to the new ones.
  if ((wasKilled || DIED.includes(status)) && now.problem !== before.problem) return false;
  return failsAsBefore(now.failures, before.failures);
}

function couldNotRun({ problem = '', output = '', failures }: Ending): boolean {
  // Forgiving a run that stopped before its tests would let any change pass.
  if (failures && whyNoTestRan(output, failures)) return true;
  const { status = 0, neverStarted, timedOut } = endingOf(problem);
  if (neverStarted || timedOut || CANNOT_RUN.includes(status)) return true;
  return REFUSED.test(problem) && !failures?.names.length;
}

export function fewNames(names: string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - NAMES_SHOWN;
  const shown = distinct.slice(0, NAMES_SHOWN).map((name) => clip(name, 120));
  return [...shown, ...(more > 0 ? [`… +${more}`] : [])].join('; ');
}
