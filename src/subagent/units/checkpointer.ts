import { journalOf } from '../../board/events.js';
import { writeCheckpoint } from '../../board/report-back.js';
import type { Checkpoint } from '../../board/return-tag.js';
import type { Subtask } from '../../board/subtask.js';
import type { Journal } from '../../journal/journal.js';
import type { NewRecord } from '../../journal/records.js';
import { syncFile } from '../../system/durable.js';

const BATCH_MS = 200;

/**
 * Writes a hop's run records and keeps its status file up to date. Where units run in parallel it does so in batches,
 * and syncs the journal and the data first, so that a unit is on the disk before it is counted as finished.
 */
export class Checkpointer {
  private readonly journal: Journal;
  private readonly unwritten: NewRecord[] = [];
  private written: Checkpoint | undefined;
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();

  /** With `sync: false`, records wait for the batch's sync. */
  constructor(
    private readonly subtask: Subtask,
    public current: Checkpoint,
    private readonly options: { sync: boolean },
  ) {
    this.journal = journalOf(subtask);
  }

  /** Unless each is synced, a record that costs nothing to make again waits for the next write. */
  readonly append = (records: NewRecord | NewRecord[]): void => {
    this.unwritten.push(...[records].flat());
    if (this.options.sync || !this.unwritten.every(isFree)) this.flush();
    if (!this.options.sync) this.writeSoon();
  };

  change(fields: Partial<Checkpoint>): void {
    this.current = { ...this.current, ...fields };
  }

  /** A failure is thrown by the next `write`. */
  writeSoon(): void {
    this.timer ??= setTimeout(() => this.write().catch(() => {}), BATCH_MS);
  }

  write(): Promise<void> {
    const isBatch = this.timer !== undefined;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writing = this.writing.then(async () => {
      const { current, subtask } = this;
      this.flush();
      if (isBatch) for (const file of [this.journal.file, subtask.files.data]) syncFile(file);
      if (current !== this.written) await writeCheckpoint(subtask, current);
      this.written = current;
    });
    return this.writing;
  }

  /** Finishes the batch, if there is one. */
  close(): Promise<void> {
    return this.timer ? this.write() : this.writing;
  }

  private flush(): void {
    if (this.unwritten.length > 0) this.journal.append(this.unwritten.splice(0), this.options);
  }
}

function isFree(record: NewRecord): boolean {
  return record.type === 'run_started' || (record.type === 'step_finished' && record.status === 'skipped');
}
