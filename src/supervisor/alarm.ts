import { watch } from 'chokidar6';
import type { Workspace } from '../workspace/paths.js';

/** Wakes a loop when the board changes, when it is rung, or at a set time. A missed change costs only time. */
export class Alarm {
  private readonly watcher;
  private changed = new Set<string>();
  private isRung = false;
  private wake: (() => void) | undefined;

  constructor(workspace: Workspace) {
    this.watcher = watch([workspace.tasks, workspace.journals, workspace.projects], {
      depth: 0,
      ignoreInitial: true,
      ignored: (path) => path.endsWith('.tmp'),
    })
      .on('all', (_event, path) => this.ring(path))
      // On a network folder, or with no watches left, the timer does all the waking.
      .on('error', () => {});
  }

  ring(path?: string): void {
    if (path) this.changed.add(path);
    this.isRung = true;
    this.wake?.();
  }

  /** Gives the files that have changed since the last wait. */
  async wait(until: number): Promise<Set<string>> {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, this.isRung ? 0 : until - Date.now());
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    const { changed } = this;
    this.changed = new Set();
    this.isRung = false;
    return changed;
  }

  close(): Promise<void> {
    return this.watcher.close();
  }
}
