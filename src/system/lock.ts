import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf } from './digest.js';
import { codeOf } from './errors.js';

// The library makes this signal fatal unless someone else listens. Without it, a write past `ulimit -f` is an error.
process.on('SIGXFSZ', () => {});

/**
 * Keeps other processes out of one read and rewrite of a file. The lock is presumed dead after a few seconds,
 * so `change` must be brief and synchronous. Where a frozen writer must not be overtaken, take a lease.
 */
export async function withLock<T>(workspace: { root: string; run: string }, file: string, change: () => T): Promise<T> {
  const folder = join(workspace.run, 'locks');
  mkdirSync(folder, { recursive: true });
  const unlock = await lock(file, join(folder, digestOf(file.slice(workspace.root.length))));
  try {
    return change();
  } finally {
    await unlock();
  }
}

/** The library's own retries would go on for a full or read-only disk too. */
async function lock(file: string, lockfilePath: string): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  for (;;) {
    try {
      return await lockfile.lock(file, { lockfilePath, realpath: false, stale: 3000, onCompromised: () => {} });
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
    }
    await sleep(2 + 20 * Math.random());
  }
}
