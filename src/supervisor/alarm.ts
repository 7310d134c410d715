import { type FSWatcher, watch } from 'node:fs';
import { sep } from 'node:path';
import type { Workspace } from '../workspace/paths.js';

/** Writes come several at a time, and one look does for them all. */
export const BURST_MS = 15;

/** How soon a change to this file is to wake the loop. With `undefined`, the next wait that ends gives it. */
type Urgency = (file: string) => number | undefined;

/** Wakes a loop when the board changes, when it is rung, or at a set time. A missed change costs only time. */
export class Alarm {
  private readonly unwatched: Set<string>;
  private readonly watchers: FSWatcher[] = [];
  private changed = new Set<string>();
  /** By their delay. */
  private readonly timers = new Map<number, NodeJS.Timeout>();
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

  /** Gives the files that have changed since the last wait. */
  async wait(until: number): Promise<Set<string>> {
    this.listen();
    if (!this.isRung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        timer = setTimeout(resolve, until - Date.now());
        this.wake = resolve;
      });
      clearTimeout(timer);
    }
    // A loop that is always rung must not starve the events that it waits for.
    await new Promise(setImmediate);
    const { changed } = this;
    this.clearTimers();
    this.changed = new Set();
    this.isRung = false;
    return changed;
  }

  close(): void {
    this.unwatched.clear();
    this.clearTimers();
    for (const watcher of this.watchers) watcher.close();
  }

  private clearTimers(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.timers.clear();
  }

  private onChange(file: string): void {
    this.changed.add(file);
    const ms = this.delayFor(file);
    if (ms !== undefined && !this.timers.has(ms))
      this.timers.set(
        ms,
        setTimeout(() => this.ring(), ms),
      );
  }

  /** A folder may not have been made yet. On a network folder, or with no watches left, the timer does all the waking. */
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
