import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { createFile } from './durable.js';
import { codeOf } from './errors.js';
import type { Workspace } from './paths.js';
import { identify, isAlive, type ProcessId } from './processes.js';
import { digestOf, safeName } from './text.js';

const ownerSchema = z.object({ pid: z.int().min(1), started: z.string() });

export function thisProcess(): ProcessId {
  return identify(process.pid) as ProcessId;
}

/**
 * A file that names its one owner. A dead owner loses it at once, and a frozen one keeps it.
 * Age plays no part, so a laptop that slept wakes with the same owner.
 */
export class Lease {
  private constructor(private readonly file: string) {}

  static on(workspace: Workspace, kind: string, name: string): Lease {
    return new Lease(join(workspace.run, 'leases', `${kind}-${safeName(name)}-${digestOf(name).slice(0, 8)}.json`));
  }

  /** The process named in the file, alive or not. */
  lastOwner(): ProcessId | undefined {
    return parseOwner(this.read());
  }

  liveOwner(): ProcessId | undefined {
    const owner = this.lastOwner();
    return owner && isAlive(owner) ? owner : undefined;
  }

  /** False if a live process has it. */
  take(owner: ProcessId = thisProcess()): boolean {
    for (;;) {
      const held = this.read();
      if (held === undefined) {
        if (createFile(this.file, `${JSON.stringify(owner)}\n`)) return true;
      } else {
        const holder = parseOwner(held);
        if ((holder && isAlive(holder)) || !this.evict(held)) return false;
      }
    }
  }

  /** Waits for the lease, holds it while `work` runs, and gives it back. */
  async during<T>(work: () => T | Promise<T>): Promise<T> {
    while (!this.take()) await sleep(20);
    try {
      return await work();
    } finally {
      this.release();
    }
  }

  /** Does nothing if someone else has it by now. */
  release(owner: ProcessId = thisProcess()): void {
    const held = this.read();
    const holder = parseOwner(held);
    if (held === undefined || holder?.pid !== owner.pid || holder.started !== owner.started) return;
    if (isAlive(owner)) rmSync(this.file, { force: true });
    else this.evict(held);
  }

  /** Two processes may find the same dead owner. Only one may remove its file, or the other removes the successor's. */
  private evict(held: string): boolean {
    const turn = new Lease(join(this.file, '..', `evict-${digestOf(this.file + held)}.json`));
    if (!turn.take()) return false;
    if (this.read() === held) rmSync(this.file, { force: true });
    turn.release();
    return true;
  }

  private read(): string | undefined {
    try {
      return readFileSync(this.file, 'utf8');
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }
}

function parseOwner(text: string | undefined): ProcessId | undefined {
  try {
    return ownerSchema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
