import { isAlive } from '../../system/processes.js';
import type { Subagent, SubagentProcess } from './launcher.js';

/** Starting a process costs more than a short hop, so one that has ended its hop cleanly is kept for the next. */
export class WarmPool {
  private readonly idle: Subagent[] = [];

  constructor(private readonly start: () => Promise<SubagentProcess>) {}

  async launch(): Promise<Subagent> {
    for (let warm = this.idle.pop(); warm; warm = this.idle.pop()) if (isAlive(warm.process)) return warm;
    const subagent: Subagent = { ...(await this.start()), keep: () => void this.idle.push(subagent) };
    return subagent;
  }

  async dismissIdle(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((subagent) => subagent.dismiss()));
  }
}
