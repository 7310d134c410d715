import { isAlive } from '../../system/processes.js';
import type { Launcher, Subagent } from './launcher.js';

/** Starting a process costs more than a short hop, so one that has ended its hop cleanly is kept for the next. */
export class WarmPool {
  private readonly idle: Subagent[] = [];

  constructor(private readonly launcher: Launcher) {}

  readonly launch: Launcher = async () => {
    for (let warm = this.idle.pop(); warm; warm = this.idle.pop()) if (isAlive(warm.process)) return warm;
    return this.launcher();
  };

  /** Only once no lease names it, or whoever stops its last hop would stop its next. */
  keep(subagent: Subagent): void {
    this.idle.push(subagent);
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((subagent) => subagent.dismiss()));
  }
}
