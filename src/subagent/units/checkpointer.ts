import { journalOf } from '../../board/events.js';
import { writeCheckpoint } from '../../board/report-back.js';
import type { Checkpoint } from '../../board/return-tag.js';
import type { Subtask } from '../../board/subtask.js';
import { syncFile } from '../../system/durable.js';

const BATCH_MS = 200;

/**
 * Keeps the status file up to date. Where units run in parallel it does so in batches, and syncs the journal and the
 * data first, so that a unit is on the disk before it is counted as finished.
 */
export class Checkpointer {
  private written: Checkpoint | undefined;
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly subtask: Subtask,
    public current: Checkpoint,
  ) {}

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
      if (isBatch) for (const file of [journalOf(subtask).file, subtask.files.data]) syncFile(file);
      if (current !== this.written) await writeCheckpoint(subtask, current);
      this.written = current;
    });
    return this.writing;
  }

  /** Finishes the batch, if there is one. */
  close(): Promise<void> {
    return this.timer ? this.write() : this.writing;
  }
}
