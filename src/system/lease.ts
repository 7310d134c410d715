import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { digestOf } from './digest.js';
import { parseJson } from './documents.js';
import { removeLeftovers, temporaryIn, writingTo } from './durable.js';
import { codeOf } from './errors.js';
import { isAlive, isSameProcess, type ProcessId, thisProcess } from './processes.js';
import { namesIn } from './read.js';
import { safeName } from './text.js';

const ownerSchema = z.object({ pid: z.int().min(1), started: z.string() });
const FROZEN_AFTER_MS = 30_000;

/** A lease folder that this process gave back, kept for the next one: making and removing folders is slow. */
let spare: string | undefined;
process.once('exit', dropSpare);

/**
 * A folder with one file, which names the owner. A dead owner loses it at once, and a frozen one keeps it.
 * Age plays no part, so a laptop that slept wakes with the same owner. Nothing is synced: a power cut ends every owner.
 *
 * A folder can be renamed over an empty one but not over a full one, so one taker wins. No two owners' files have the same
 * name, so whoever clears out a dead owner cannot remove its successor.
 */
export class Lease {
  private path: string | undefined;

  /** Most lines' leases are never looked at, so the folder is worked out when it is needed. */
  private constructor(private readonly locate: () => string) {}

  private get folder(): string {
    this.path ??= this.locate();
    return this.path;
  }

  static on(workspace: { run: string }, kind: string, name: string): Lease {
    return new Lease(() => {
      const digest = digestOf(name.normalize()).slice(0, 8);
      return join(workspace.run, 'leases', `${kind}-${safeName(name)}-${digest}`);
    });
  }

  /** Of every lease of one kind. */
  static liveOwners(workspace: { run: string }, kind: string): ProcessId[] {
    const folder = join(workspace.run, 'leases');
    const names = namesIn(folder).filter((name) => name.startsWith(`${kind}-`));
    return names.flatMap((name) => new Lease(() => join(folder, name)).liveOwner() ?? []);
  }

  /** What takers left behind when they were killed. */
  static removeLeftovers(workspace: { run: string }): void {
    dropSpare();
    removeLeftovers(join(workspace.run, 'leases'));
  }

  /** The process named in the file, alive or not. */
  lastOwner(): ProcessId | undefined {
    return this.read().find(({ owner }) => owner)?.owner;
  }

  liveOwner(): ProcessId | undefined {
    const owner = this.lastOwner();
    return owner && isAlive(owner) ? owner : undefined;
  }

  /** False if a live process has it. */
  take(owner: ProcessId = thisProcess()): boolean {
    for (;;) {
      const entries = this.read();
      if (entries.some((entry) => entry.owner && isAlive(entry.owner))) return false;
      if (entries.length > 0) this.removeOwners(entries);
      if (writingTo(dirname(this.folder), () => this.tryAcquire(owner))) return true;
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

  /** The same for a change to `file` that takes a moment, so that an owner who keeps it for long must be frozen. */
  async briefly<T>(file: string, change: () => T): Promise<T> {
    for (let seen = { file: '', since: 0 }; !this.take(); await sleep(1 + 10 * Math.random())) {
      const [held] = this.read();
      if (held?.file !== seen.file) seen = { file: held?.file ?? '', since: performance.now() };
      if (performance.now() - seen.since < FROZEN_AFTER_MS) continue;
      throw new Error(`${file}: process ${held?.owner?.pid} is frozen while changing it. Resume or end that process.`);
    }
    try {
      return change();
    } finally {
      this.release();
    }
  }

  /** Does nothing if someone else has it by now. */
  release(owner: ProcessId = thisProcess()): void {
    const entries = this.read();
    const own = entries.filter((entry) => entry.owner && isSameProcess(entry.owner, owner));
    // Nobody else takes a live owner's lease, so between the look and the move it stays ours.
    if (entries.length === 1 && own.length === 1 && isSameProcess(owner, thisProcess()) && this.keepAsSpare()) return;
    this.removeOwners(own);
  }

  /** False on a disk too full for another name. */
  private keepAsSpare(): boolean {
    dropSpare();
    try {
      const aside = temporaryIn(dirname(this.folder));
      renameSync(this.folder, aside);
      spare = aside;
      return true;
    } catch {
      return false;
    }
  }

  private tryAcquire(owner: ProcessId): boolean {
    const parent = dirname(this.folder);
    const canUseSpare = spare && dirname(spare) === parent && isSameProcess(owner, thisProcess()) && existsSync(spare);
    const draft = canUseSpare ? (spare as string) : temporaryIn(parent);
    try {
      if (canUseSpare) spare = undefined;
      else {
        mkdirSync(parent, { recursive: true });
        // On its own, because the recursive kind hides the reason on a read-only disk.
        mkdirSync(draft);
        writeFileSync(join(draft, `${randomUUID()}.json`), `${JSON.stringify(owner)}\n`);
      }
      renameSync(draft, this.folder);
      return true;
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      if (isTaken(error)) return false;
      throw error;
    }
  }

  private removeOwners(entries: { file: string }[]): void {
    for (const { file } of entries) rmSync(file, { recursive: true, force: true });
    try {
      rmdirSync(this.folder);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' && !isTaken(error)) throw error;
    }
  }

  private read(): { file: string; owner?: ProcessId }[] {
    // Most leases are free, and an exception costs more than a look.
    if (statSync(this.folder, { throwIfNoEntry: false }) === undefined) return [];
    try {
      const files = readdirSync(this.folder).map((name) => join(this.folder, name));
      return files.map((file) => ({ file, owner: ownerSchema.safeParse(parseJson(readFileSync(file, 'utf8'))).data }));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  }
}

function dropSpare(): void {
  try {
    if (spare) rmSync(spare, { recursive: true, force: true });
  } catch {
    // It is cleared away later, like one whose process was killed.
  }
  spare = undefined;
}

function isTaken(error: unknown): boolean {
  return codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST';
}
