import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import type { Workspace } from './paths.js';
import { digestOf } from './text.js';

/**
 * Keeps other processes out of one read and rewrite of a file. The lock is presumed dead after a few seconds,
 * so `change` must be brief and synchronous. For anything longer, take a lease.
 */
export async function withLock<T>(workspace: Workspace, file: string, change: () => T): Promise<T> {
  const folder = join(workspace.run, 'locks');
  mkdirSync(folder, { recursive: true });
  const unlock = await lockfile.lock(file, {
    lockfilePath: join(folder, digestOf(file.slice(workspace.root.length))),
    realpath: false,
    stale: 3000,
    retries: { retries: 600, minTimeout: 2, maxTimeout: 50, randomize: true },
    onCompromised: () => {},
  });
  try {
    return change();
  } finally {
    await unlock();
  }
}
