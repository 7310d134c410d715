import { existsSync } from 'node:fs';
import type { Journal, JournalEntry } from '../journal/journal.js';
import type { SubtaskEvent } from '../journal/records.js';
import { readClocks } from '../system/clock.js';
import { InputError, messageOf } from '../system/errors.js';
import { t, withLanguage } from '../system/language.js';
import { Lease } from '../system/lease.js';
import { fileProblem, stampOf } from '../system/read.js';
import { advance } from './advance.js';
import { dataProblem } from './data-file.js';
import { type Claim, isBreakerTrip, journalOf, type Verdict } from './events.js';
import { gistOfGaps, listGaps } from './gaps.js';
import { newProgress, type Progress } from './progress.js';
import type { Checkpoint } from './return-tag.js';
import { checkpointOf, claimOf } from './standing.js';
import { breakerMark, markOf } from './state.js';
import { updateStatus } from './status-file.js';
import { readStatus, type Status } from './status-reader.js';
import type { StatusContent } from './status-text.js';
import type { Subtask } from './subtask.js';

/** Takes each of a journal's entries in turn, and keeps `progress` up to date. */
export interface Fold {
  readonly progress: Progress;
  add(entry: JournalEntry): void;
}

function progressOnly(): Fold {
  const progress = newProgress();
  return { progress, add: (entry) => entry.isKnown && advance(progress, entry.record) };
}

/** A subtask as its journal and status file show it now. Refreshing reads only what has changed. */
export class TrackedSubtask<Kind extends Subtask = Subtask> {
  readonly progress: Progress;
  /** Held by the subagent process for as long as its hop runs. */
  readonly lease: Lease;
  status: Status = { completed: 0, total: 0, next: '' };
  /** Why one of its files cannot be used at all. That is this subtask's problem, and no other's. */
  flaw: string | undefined;
  private readonly journal: Journal;
  private statusStamp: string | undefined;

  constructor(
    public subtask: Kind,
    private readonly fold: Fold = progressOnly(),
  ) {
    this.progress = fold.progress;
    this.journal = journalOf(subtask);
    this.lease = Lease.on(subtask.workspace, 'subtask', subtask.id);
    this.refresh();
  }

  /** True if anything changed. */
  refresh(): boolean {
    return this.inOwnLanguage(() => this.readFiles());
  }

  private readFiles(): boolean {
    const { flaw, status } = this;
    const { files } = this.subtask;
    this.flaw = fileProblem(files.status);
    // The status first: writers journal before they write it, so the journal is then never the older of the two.
    if (!this.flaw) this.refreshStatus();
    const problem = fileProblem(this.journal.file);
    this.flaw ??= problem ?? dataProblem(files.data);
    const hasRecords = !problem && this.readJournal();
    return hasRecords || this.flaw !== flaw || this.status.digest !== status.digest;
  }

  record(event: SubtaskEvent | SubtaskEvent[]): void {
    this.journal.append(event);
    this.inOwnLanguage(() => this.readJournal());
  }

  /** On the subtask as it was last read. If someone has acted on it since, the verdict is void. */
  recordVerdict(verdict: Verdict): void {
    const checkpoint = verdict.claim ? undefined : this.checkpoint;
    const basis = { revision: this.progress.revision, status_digest: this.status.digest };
    const clocks = verdict.wake_at === undefined ? undefined : readClocks();
    this.record({ type: 'verdict', ...verdict, clocks, checkpoint, ...basis });
  }

  /** Nobody judges a subtask that was written by hand, so its status file says all. */
  get claim(): Claim | undefined {
    const claim = claimOf(this.progress, this.status);
    return this.subtask.project || this.status.return ? claim : undefined;
  }

  get checkpoint(): Checkpoint {
    return checkpointOf(this.progress, this.status);
  }

  /** Refuses a report from a subagent whose hop is over. */
  fence(hop: number | undefined): void {
    if (this.flaw) throw new InputError(this.flaw);
    if (hop === undefined || (this.progress.open && this.progress.hop === hop)) return;
    throw new InputError(
      t`Hop ${hop} of ${this.subtask.id} is over, so it can report nothing more. Stop working on it.`,
    );
  }

  /**
   * Writes the journal's state into the status file or, with `running`, that a hop is about to start from there.
   * A subtask that goes on loses its Return block. An open hop's status, and a Return that awaits judgement, are left alone.
   */
  show({ running }: { running?: Checkpoint } = {}): Promise<void> {
    return this.whileStill(() => this.toShow(running));
  }

  /**
   * Reads the subtask, judges it and shows the verdict, while none of our commands is halfway between its journal and its
   * status file. A subtask that is off the board gets no new status file.
   */
  judge(verdictNow: () => Verdict | undefined): Promise<void> {
    return this.whileStill(() => {
      const verdict = verdictNow();
      if (verdict) this.recordVerdict(verdict);
      return existsSync(this.subtask.files.task) ? this.toShow() : undefined;
    });
  }

  private async whileStill(change: () => StatusContent | undefined): Promise<void> {
    const isChanged = await updateStatus(this.subtask, () => {
      this.reread();
      return this.inOwnLanguage(change);
    });
    if (isChanged) this.reread();
  }

  private toShow(running?: Checkpoint): StatusContent | undefined {
    const { language, files, project } = this.subtask;
    const { open, cause, failures, reason, judged } = this.progress;
    if (this.progress.state !== 'closed' && (open || (project && this.claim))) return undefined;
    const state = running ? 'running' : this.progress.state;
    const checkpoint = running ?? this.checkpoint;
    const tag = state === 'waiting' || state === 'running' || state === 'closed' ? undefined : state;
    const gaps = tag && cause === 'sources' ? listGaps(this.progress) : [];
    const problem = reason === checkpoint.next && tag ? undefined : reason;
    return {
      ...checkpoint,
      mark: tag && isBreakerTrip(cause) ? breakerMark(failures, language) : markOf(state, language),
      problem: gaps.length > 0 ? gistOfGaps(gaps, language) : problem,
      return: tag && { tag, files: judged?.tag === tag ? judged.files : [files.data], proof: judged?.proof },
    };
  }

  /** True if it had new records. */
  private readJournal(): boolean {
    let hasRecords = false;
    try {
      for (const entry of this.journal.readEntries()) {
        this.fold.add(entry);
        hasRecords = true;
      }
    } catch (error) {
      this.flaw = messageOf(error);
    }
    return hasRecords;
  }

  /** Its reasons are kept and written to its status file, so they do not follow a reader's language. */
  private inOwnLanguage<T>(work: () => T): T {
    return withLanguage(this.subtask.language, work);
  }

  private reread(): void {
    this.statusStamp = undefined;
    this.refresh();
  }

  /** A hop may write twice within one tick of the file system's clock, so its stamp is not trusted. */
  private refreshStatus(): void {
    const stamp = stampOf(this.subtask.files.status);
    if (stamp !== this.statusStamp || this.progress.open)
      this.status = readStatus(this.subtask.files.status, this.status);
    this.statusStamp = stamp;
  }
}
