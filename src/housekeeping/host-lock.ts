import { readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { createFile } from '../system/durable.js';
import { Fault } from '../system/errors.js';
import { identify } from '../system/processes.js';
import { PROGRAM } from '../workspace/paths.js';
import { factsOf, isOlderThan } from './file-facts.js';

/** The age at which OpenClaw itself treats a lock as stale. */
const STALE_MS = 30 * 60_000;
const TRIES = 20;
const WAIT_MS = 100;

const holderSchema = z.object({ pid: z.int().min(1), program: z.string().optional() });

/** Holds OpenClaw's lock on a file, in OpenClaw's own way, so that neither of us writes over the other. */
export async function withHostLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const lock = `${file}.lock`;
  const holder = (): string => JSON.stringify({ pid: process.pid, createdAt: new Date(), program: PROGRAM });
  for (let tries = 1; !createFile(lock, holder()); tries++) {
    if (tries === TRIES) throw new Fault('other', `${lock} is held, so that folder is left alone. Try again later.`);
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    else await sleep(WAIT_MS);
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** The host may run in a container, where its pids are not ours. So its lock is abandoned only if it is also stale. */
function isAbandoned(lock: string): boolean {
  const holder = holderOf(lock);
  if (holder && identify(holder.pid)) return false;
  return holder?.program === PROGRAM || factsOf([lock]).some((file) => isOlderThan(STALE_MS, file));
}

function holderOf(lock: string): z.infer<typeof holderSchema> | undefined {
  try {
    return holderSchema.parse(JSON.parse(readFileSync(lock, 'utf8')));
  } catch {
    return undefined;
  }
}
