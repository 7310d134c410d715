import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryIn } from '../system/durable.js';
import { codeOf } from '../system/errors.js';
import { isAlive, thisProcess } from '../system/processes.js';
import { namesIn } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';

/** A limit on model calls in flight. */
export interface Slots {
  /** Waits for a slot, and gives the function that frees it. */
  take(signal?: AbortSignal): Promise<() => void>;
}

/** How often the folder is read while this process waits for a slot or holds an idle one. */
const POLL_MS = 20;
const LIVENESS_MS = 500;
const WAITING = 'waiting-';

/** A file in the folder: `7` is a free slot, `7@OWNER` a held one, and `waiting-TIME@OWNER` a request for one. */
interface Entry {
  name: string;
  label: string;
  owner?: string;
}

/**
 * A project's slots, shared by all of its processes. They are files because a subagent may outlive its supervisor.
 * A slot is taken by renaming its file, which only one process can do. When slots are short, the process that holds the
 * fewest gets the next.
 */
export class ProjectSlots implements Slots {
  private readonly folder: string;
  private readonly me = `${thisProcess().pid}@${encodeURIComponent(thisProcess().started)}`;
  private readonly waiters = new Set<{ resolve(free: () => void): void; reject(error: unknown): void }>();
  /** Held, and kept for a moment because the next call usually follows at once. */
  private readonly idle: string[] = [];
  private readonly busy = new Set<string>();
  private request: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private lastLook = { at: -POLL_MS, othersWait: false };
  private livenessAt = 0;

  constructor(
    workspace: Pick<Workspace, 'run'>,
    project: string,
    private readonly limit: number,
  ) {
    this.folder = join(workspace.run, 'slots', project, String(limit));
  }

  take(signal?: AbortSignal): Promise<() => void> {
    const taken = new Promise<() => void>((resolve, reject) => {
      signal?.throwIfAborted();
      const giveUp = (): void => {
        this.waiters.delete(waiter);
        reject(signal?.reason);
      };
      const waiter = {
        reject,
        resolve(free: () => void) {
          signal?.removeEventListener('abort', giveUp);
          resolve(free);
        },
      };
      signal?.addEventListener('abort', giveUp, { once: true });
      this.waiters.add(waiter);
    });
    if (!this.request) this.update();
    return taken;
  }

  /** Frees all that this process holds. */
  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiters.clear();
    this.idle.push(...this.busy);
    this.busy.clear();
    this.update({ isPoll: true });
  }

  private update({ isPoll = false } = {}): void {
    try {
      const othersWait = this.idle.length > 0 && this.othersWait();
      if (!othersWait) this.serve();
      if (isPoll || othersWait) for (const slot of this.idle.splice(0)) this.rename(`${slot}@${this.me}`, slot);
      if (this.waiters.size > 0) this.acquire();
      if (this.waiters.size === 0) this.withdrawRequest();
    } catch (error) {
      for (const waiter of this.waiters) waiter.reject(error);
      this.waiters.clear();
    }
    if (this.timer || this.waiters.size + this.idle.length === 0) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.update({ isPoll: true });
    }, POLL_MS);
  }

  private othersWait(): boolean {
    const at = performance.now();
    if (at >= this.lastLook.at + POLL_MS) this.lastLook = { at, othersWait: this.requestsIn(this.list()).length > 0 };
    return this.lastLook.othersWait;
  }

  private serve(): void {
    for (const waiter of this.waiters) {
      const slot = this.idle.pop();
      if (slot === undefined) return;
      this.waiters.delete(waiter);
      this.busy.add(slot);
      waiter.resolve(this.freeOnce(slot));
    }
  }

  private freeOnce(slot: string): () => void {
    let isFreed = false;
    return () => {
      if (isFreed || !this.busy.delete(slot)) return;
      isFreed = true;
      this.idle.push(slot);
      this.update();
    };
  }

  private acquire(): void {
    const entries = this.list();
    if (entries.length === 0) this.create();
    const free = (entries.length > 0 ? entries : this.list()).filter(({ owner }) => owner === undefined);
    const requests = this.requestsIn(entries).map(({ label, owner }) => ({
      label,
      held: entries.filter((entry) => entry.owner === owner).length - 1,
    }));
    const isBeforeUs = ({ label, held }: (typeof requests)[number]): boolean =>
      held < this.busy.size || (held === 0 && (!this.request || label < this.request));
    while (this.waiters.size > 0 && free.length > requests.filter(isBeforeUs).length) {
      const { name } = free.pop() as Entry;
      if (!this.rename(name, `${name}@${this.me}`)) continue;
      this.idle.push(name);
      this.serve();
      this.withdrawRequest();
    }
    if (this.waiters.size === 0) return;
    this.freeSlotsOfDead(entries);
    if (this.request) return;
    this.request = `${WAITING}${Date.now()}`;
    writeFileSync(join(this.folder, `${this.request}@${this.me}`), '');
  }

  private withdrawRequest(): void {
    if (this.request) rmSync(join(this.folder, `${this.request}@${this.me}`), { force: true });
    this.request = undefined;
  }

  private freeSlotsOfDead(entries: Entry[]): void {
    if (performance.now() < this.livenessAt) return;
    this.livenessAt = performance.now() + LIVENESS_MS;
    for (const owner of new Set(entries.map((entry) => entry.owner))) {
      const [pid, started = ''] = owner?.split('@') ?? [];
      if (!pid || isAlive({ pid: Number(pid), started: decodeURIComponent(started) })) continue;
      for (const { name, label } of entries.filter((entry) => entry.owner === owner)) {
        if (label.startsWith(WAITING)) rmSync(join(this.folder, name), { force: true });
        else this.rename(name, label);
      }
    }
  }

  private requestsIn(entries: Entry[]): Entry[] {
    return entries.filter(({ label, owner }) => label.startsWith(WAITING) && owner !== this.me);
  }

  private list(): Entry[] {
    return namesIn(this.folder).flatMap((name) => {
      const [, label, owner] = /^((?:waiting-)?\d+)(?:@(.+))?$/.exec(name) ?? [];
      return label ? { name, label, owner } : [];
    });
  }

  /** The folder appears with all its slots at once, so two processes cannot both make one. */
  private create(): void {
    const draft = temporaryIn(join(this.folder, '..'));
    mkdirSync(draft, { recursive: true });
    try {
      for (let slot = 0; slot < this.limit; slot++) writeFileSync(join(draft, String(slot)), '');
      renameSync(draft, this.folder);
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      if (codeOf(error) !== 'ENOTEMPTY' && codeOf(error) !== 'EEXIST') throw error;
    }
  }

  /** False if another process renamed it first. */
  private rename(from: string, to: string): boolean {
    try {
      renameSync(join(this.folder, from), join(this.folder, to));
      return true;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
      return false;
    }
  }
}
