import type { Launcher } from './launcher.js';
import { launchProcess } from './process-launcher.js';
import { WarmPool } from './warm-pool.js';

/** Runs every hop in a process on this machine. It always has room, so `concurrency` is the only limit. */
export function localLauncher(concurrency: number): Launcher {
  const pool = new WarmPool(launchProcess);
  return { concurrency, roomFor: () => 'free', launch: () => pool.launch(), dismissIdle: () => pool.dismissIdle() };
}
