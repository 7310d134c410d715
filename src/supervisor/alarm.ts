import { type FSWatcher, watch } from 'node:fs';
import { sep } from 'node:path';
import type { Workspace } from '../workspace/paths.js';

/** Writes come several at a time, and one look does for them all. */
const BURST_MS = 15;

/**
 * Wakes a loop when the board changes, when it is rung, or at a set time. A missed change costs only time.
 * The folders are flat, so Node's own watcher does. chokidar lists a whole folder again for each file that is replaced in it.
 */
export class Alarm {
  private readonly unwatched: Set<string>;
  private readonly watchers: FSWatcher[] = [];
  private changed = new Set<string>();
  private burst: NodeJS.Timeout | undefined;
  private isRung = false;
  private wake: (() => void) | undefined;

  constructor(workspace: Workspace) {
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
    clearTimeout(this.burst);
    this.burst = undefined;
    this.changed = new Set();
    this.isRung = false;
    return changed;
  }

  close(): void {
    this.unwatched.clear();
    clearTimeout(this.burst);
    for (const watcher of this.watchers) watcher.close();
  }

  /** A folder may not have been made yet. On a network folder, or with no watches left, the timer does all the waking. */
  private listen(): void {
    for (const folder of this.unwatched) {
      try {
        const watcher = watch(folder, (_event, name) => {
          if (!name || name.endsWith('.tmp')) return;
          this.changed.add(`${folder}${sep}${name}`);
          this.burst ??= setTimeout(() => this.ring(), BURST_MS);
        });
        this.watchers.push(watcher.on('error', () => {}));
        this.unwatched.delete(folder);
      } catch {
        // It is tried again at the next wait.
      }
    }
  }
}
