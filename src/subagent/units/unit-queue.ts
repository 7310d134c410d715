import PQueue from 'p-queue';

/**
 * Lets a subtask's units run, up to `width` at once. The first goes alone, so that a bad key costs one request.
 * After a failure no more run than are still in flight, so an outage soon leaves one, and successes raise it again.
 */
export class UnitQueue {
  /** Limits how many sources are held in memory. */
  private readonly sources = new PQueue({ concurrency: 1 });
  private readonly pieces = new PQueue({ concurrency: 1 });
  private limit = 1;
  private isProven = false;

  constructor(readonly width: number) {}

  /** Settles once the source's work has started. `work` must not reject. */
  startSource(work: () => Promise<void>): Promise<void> {
    return new Promise((started) => {
      void this.sources.add(() => {
        started();
        return work();
      });
    });
  }

  /** Pieces of an earlier source go first. */
  runPiece<Result>(position: number, work: (isAlone: boolean) => Promise<Result>): Promise<Result> {
    return this.pieces.add(() => work(this.limit < 2), { priority: -position });
  }

  onIdle(): Promise<void> {
    return this.sources.onIdle();
  }

  onReply(): void {
    if (!this.isProven) this.onSuccess();
  }

  onSuccess(): void {
    this.setLimit(this.isProven ? this.limit + 1 / this.limit : this.width);
    this.isProven = true;
  }

  /** Called by a running piece whose failure other pieces may share. */
  onFailure(): void {
    this.setLimit(Math.min(this.limit, this.pieces.pending - 1));
  }

  private setLimit(limit: number): void {
    this.limit = Math.max(1, Math.min(this.width, limit));
    const concurrency = Math.floor(this.limit);
    if (concurrency !== this.pieces.concurrency) this.pieces.concurrency = this.sources.concurrency = concurrency;
  }
}
