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
import { t } from './language.js';
import { isAlive, isSameProcess, type ProcessId, thisProcess } from './processes.js';
import { namesIn } from './read.js';
import { safeName } from './text.js';

const ownerSchema = z.object({ pid: z.int().min(1), started: z.string() });
const FROZEN_AFTER_MS = 30_000;

/** A released lease folder, kept for reuse because making and removing folders is slow. */
let spare: string | undefined;
process.once('exit', dropSpare);

/**
 * A lock between processes: a folder with one file, which names the owner. A dead owner loses it at once. It never
 * expires, so a frozen process or a laptop that slept keeps it. Nothing is synced, because a power cut ends every
 * owner. Taking it is a rename, which fails on a folder that is not empty, so only one process wins. Each owner's file
 * has a unique name, so removing a dead owner's file cannot remove the next owner's.
 */
export class Lease {
  private path: string | undefined;

  /** The path is computed lazily, because most subtasks' leases are never read. */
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

  static liveOwners(workspace: { run: string }, kind: string): ProcessId[] {
    const folder = join(workspace.run, 'leases');
    const names = namesIn(folder).filter((name) => name.startsWith(`${kind}-`));
    return names.flatMap((name) => new Lease(() => join(folder, name)).liveOwner() ?? []);
  }

  /** Removes the temporary folders of processes that were killed while taking a lease. */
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

  /** `during` for a quick change to `file`. Throws if one owner keeps the lease so long that it must be frozen. */
  async briefly<T>(file: string, change: () => T): Promise<T> {
    for (let seen = { file: '', since: 0 }; !this.take(); await sleep(1 + 10 * Math.random())) {
      const [held] = this.read();
      if (held?.file !== seen.file) seen = { file: held?.file ?? '', since: performance.now() };
      if (performance.now() - seen.since < FROZEN_AFTER_MS) continue;
      throw new Error(t`${file}: process ${held?.owner?.pid} is frozen while changing it. Resume or end that process.`);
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
    // No other process takes a live owner's lease, so it is still ours at the rename.
    if (entries.length === 1 && own.length === 1 && isSameProcess(owner, thisProcess()) && this.keepAsSpare()) return;
    this.removeOwners(own);
  }

  /** False if the rename fails, as on a full disk. */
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
    // Most leases are free, and a stat is cheaper than an exception.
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
    // `removeLeftovers` removes it later.
  }
  spare = undefined;
}

function isTaken(error: unknown): boolean {
  return codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST';
}
