import { type FSWatcher, watch } from 'node:fs';
import { sep } from 'node:path';
import { steadyClock } from '../system/clock.js';
import type { Workspace } from '../workspace/paths.js';

/** Changes within this time cause one wake-up. */
export const BURST_MS = 15;
/** The longest wait. A process can die without changing a file, so callers poll its lease this often. */
export const TICK_MS = 500;

/** The delay before a change to this file wakes the loop. With `undefined`, it is reported but wakes nothing. */
type Urgency = (file: string) => number | undefined;

/**
 * Wakes a loop on a file change, on `ring`, or at a set time. Callers also poll, so a missed change only delays them.
 */
export class Alarm {
  private readonly unwatched: Set<string>;
  private readonly watchers: FSWatcher[] = [];
  private changed = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private ringAt = Number.POSITIVE_INFINITY;
  private isRung = false;
  private wake: (() => void) | undefined;

  constructor(
    workspace: Workspace,
    private readonly delayFor: Urgency = () => BURST_MS,
  ) {
    this.unwatched = new Set([workspace.tasks, workspace.journals, workspace.projects]);
    this.listen();
  }

  ring(): void {
    this.isRung = true;
    this.wake?.();
  }

  /** Gives the files that have changed since the last wait. `until` is on the steady clock. */
  async wait(until = Number.POSITIVE_INFINITY): Promise<Set<string>> {
    this.listen();
    if (!this.isRung) {
      this.ringWithin(Math.min(TICK_MS, until - steadyClock()));
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    // Yields to the event loop, so that constant ringing cannot starve I/O.
    await new Promise(setImmediate);
    const { changed } = this;
    clearTimeout(this.timer);
    this.ringAt = Number.POSITIVE_INFINITY;
    this.changed = new Set();
    this.isRung = false;
    return changed;
  }

  close(): void {
    this.unwatched.clear();
    clearTimeout(this.timer);
    for (const watcher of this.watchers) watcher.close();
  }

  private ringWithin(ms: number): void {
    const at = performance.now() + ms;
    if (at >= this.ringAt) return;
    this.ringAt = at;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.ring(), ms);
  }

  private onChange(file: string): void {
    this.changed.add(file);
    const ms = this.delayFor(file);
    if (ms !== undefined) this.ringWithin(ms);
  }

  /**
   * Watching fails for a missing folder or at the system's limit of watches. Until it works, only the timer wakes the
   * loop.
   */
  private listen(): void {
    for (const folder of this.unwatched) {
      try {
        const watcher = watch(folder, (_event, name) => {
          if (name && !name.endsWith('.tmp')) this.onChange(`${folder}${sep}${name}`);
        });
        this.watchers.push(watcher.on('error', () => {}));
        this.unwatched.delete(folder);
      } catch {
        // It is tried again at the next wait.
      }
    }
  }
}
