import type { Journal } from '../journal/journal.js';
import { InputError } from '../workspace/errors.js';
import { Lease } from '../workspace/lease.js';
import { stampOf } from '../workspace/read.js';
import { advance, type Line, newLine } from './line.js';
import { type Claim, journalOf, type LineEvent } from './line-events.js';
import type { Checkpoint } from './return-tag.js';
import { breakerMark, markOf } from './state.js';
import { updateStatus } from './status-file.js';
import { readStatus, type Status } from './status-reader.js';
import type { Subtask } from './subtask.js';

/** A subtask as its journal and status file show it now. Refreshing reads only what has changed. */
export class TrackedLine<Kind extends Subtask = Subtask> {
  readonly line: Line = newLine();
  /** Held by the subagent process for as long as its hop runs. */
  readonly lease: Lease;
  status: Status = { completed: 0, total: 0, next: '' };
  private readonly journal: Journal;
  private statusStamp: string | undefined;

  constructor(public subtask: Kind) {
    this.journal = journalOf(subtask);
    this.lease = Lease.on(subtask.workspace, 'subtask', subtask.id);
    this.refresh();
  }

  /** True if anything changed. */
  refresh(): boolean {
    // The status first: writers journal before they write it, so the journal is then never the older of the two.
    const stamp = stampOf(this.subtask.files.status);
    let hasChanged = stamp !== this.statusStamp;
    if (hasChanged) this.status = readStatus(this.subtask.files.status);
    this.statusStamp = stamp;
    for (const record of this.journal.readNew()) {
      advance(this.line, record);
      hasChanged = true;
    }
    return hasChanged;
  }

  record(event: LineEvent): void {
    this.journal.append(event);
    this.refresh();
  }

  /** The Return that awaits judgement, whether it came through `tasks return` or was written into the status file. */
  get claim(): Claim | undefined {
    const { claim, spentTags, state } = this.line;
    if (state === 'closed') return undefined;
    const written = this.status.return;
    const isNews = written && written.tag !== claim?.tag && !spentTags.includes(written.tag);
    return isNews ? written : claim;
  }

  /** The status file has the last word, and the journal has the text that the file had to cut. */
  get checkpoint(): Checkpoint {
    const { completed, total, next, flaw } = this.status;
    const journalled = this.line.checkpoint;
    if (journalled && flaw && total === 0) return journalled;
    const isCut = journalled && journalled.completed === completed && next.endsWith('…');
    return { completed, total, next: isCut ? journalled.next : next };
  }

  /** Refuses a report from a subagent whose hop is over. */
  fence(hop: number | undefined): void {
    if (hop === undefined || (this.line.open && this.line.hop === hop)) return;
    throw new InputError(
      `Hop ${hop} of ${this.subtask.id} is over, so it can report nothing more. Stop working on it.`,
    );
  }

  /** Writes the journal's state into the status file. A line that goes on loses its Return block. */
  async show(state = this.line.state, checkpoint = this.checkpoint): Promise<void> {
    const { cause, failures, reason, judged } = this.line;
    const { language, files } = this.subtask;
    const tag = state === 'waiting' || state === 'running' || state === 'closed' ? undefined : state;
    await updateStatus(this.subtask, () => ({
      ...checkpoint,
      mark: tag && cause === 'breaker' ? breakerMark(failures, language) : markOf(state, language),
      problem: reason === checkpoint.next && tag ? undefined : reason,
      return: tag && { tag, files: judged?.tag === tag ? judged.files : [files.data], proof: judged?.proof },
    }));
    this.refresh();
  }
}
