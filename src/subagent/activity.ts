import { journalOf } from '../board/events.js';
import type { Subtask } from '../board/subtask.js';
import type { Journal } from '../journal/journal.js';
import { clip } from '../system/text.js';

/** What is over sooner could not be read anyway, so quick steps cost the journal nothing. */
const NOTABLE_MS = 250;
const MOST_NAMED = 3;

/** Tells the journal which steps and tools a hop is at. */
export class Activity {
  private readonly journal: Journal;
  private readonly current = new Set<{ label: string; step: [string, string]; isRecorded?: boolean }>();
  private told = '';
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    subtask: Subtask,
    private readonly hop: number,
  ) {
    this.journal = journalOf(subtask);
  }

  readonly during = <Result>(label: string, work: Promise<Result>, step: [string, string]): Promise<Result> => {
    const entry = { label, step };
    this.current.add(entry);
    this.changed();
    return work.finally(() => {
      this.current.delete(entry);
      this.changed();
    });
  };

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  private changed(): void {
    if (!this.isClosed) this.timer ??= setTimeout(() => this.tell(), NOTABLE_MS);
  }

  private tell(): void {
    this.timer = undefined;
    const counts = new Map<string, number>();
    for (const { label } of this.current) counts.set(label, (counts.get(label) ?? 0) + 1);
    const named = [...counts].slice(0, MOST_NAMED);
    const more = named.reduce((rest, [, count]) => rest - count, this.current.size);
    const labels = named.map(([label, count]) => clip(label, 120) + (count > 1 ? ` ×${count}` : ''));
    const text = labels.join(', ') + (more > 0 ? ` +${more}` : '');
    const begun = [...this.current].filter(({ isRecorded }) => !isRecorded);
    if (text === this.told && begun.length === 0) return;
    for (const entry of begun) entry.isRecorded = true;
    this.told = text;
    try {
      this.journal.append(
        { type: 'activity', hop: this.hop, text, steps: begun.map(({ step }) => step) },
        { sync: false },
      );
    } catch {
      // The work's own next record meets the same fault, and reports it.
    }
  }
}
