import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { steadyClock } from '../system/clock.js';
import { removeLeftovers, temporaryIn } from '../system/durable.js';
import { codeOf } from '../system/errors.js';
import { isAlive, thisProcess } from '../system/processes.js';
import { namesIn } from '../system/read.js';
import { onAbort, WaitClock } from '../system/time-limit.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';

/** A limit on model calls in flight. */
export interface Slots {
  /** Waits for a slot, and gives the function that frees it. */
  take(signal?: AbortSignal): Promise<() => void>;
  /** How many slots others hold now. */
  heldElsewhere(): number;
  /** The time that has been spent in `take`. */
  readonly waits: WaitClock;
}

/** How often the folder is read by a holder that waits for a slot or has an idle one. */
const POLL_MS = 20;
const LIVENESS_MS = 500;
const WAITING = 'waiting-';

/** A file in the folder: `7` is a free slot, `7@HOLDER` a held one, and `waiting-TIME@HOLDER` a request for one. */
interface Entry {
  name: string;
  label: string;
  /** `PID@STARTED@N`, because one process may have several holders. */
  holder?: string;
}

interface Waiter {
  resolve(free: () => void): void;
  reject(error: unknown): void;
}

let holders = 0;

export function slotsOf(workspace: Workspace, project: { name: string; parallel?: number }, settings: Settings): Slots {
  return new ProjectSlots(workspace, project.name, project.parallel ?? settings.model.parallel);
}

/** Removes a project's slots, unless another live process holds or waits for one. The next call makes them again. */
export function removeSlots(workspace: Pick<Workspace, 'run'>, project: string): void {
  const folder = join(workspace.run, 'slots', project);
  const entries = namesIn(folder).flatMap((limit) => entriesIn(join(folder, limit)));
  const isInUse = entries.some(({ holder }) => holder && !holder.startsWith(`${process.pid}@`) && isLive(holder));
  if (isInUse || !existsSync(folder)) return;
  // Moved away first, so that a kill cannot leave a folder with only some of its slots.
  const removed = temporaryIn(dirname(folder));
  if (renamed(folder, removed)) rmSync(removed, { recursive: true, force: true });
  removeLeftovers(dirname(folder));
}

/**
 * One holder's use of a project's slots. They are files because a subagent may outlive its supervisor.
 * A slot is taken by renaming its file, which only one process can do. When slots are short, the holder that has the
 * fewest gets the next.
 */
export class ProjectSlots implements Slots {
  readonly waits = new WaitClock();
  private readonly folder: string;
  private readonly me = `${thisProcess().pid}@${encodeURIComponent(thisProcess().started)}@${++holders}`;
  private readonly waiters = new Set<Waiter>();
  /** Slots that are held but unused. They are kept briefly, because the next call usually follows at once. */
  private readonly idle: string[] = [];
  private readonly busy = new Set<string>();
  private request: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The folder as it was last read. Calls that start together share one reading. */
  private seen = { at: -POLL_MS, free: [] as string[], rivals: [] as { label: string; held: number }[] };
  private livenessAt = 0;

  constructor(
    workspace: Pick<Workspace, 'run'>,
    project: string,
    private readonly limit: number,
  ) {
    this.folder = join(workspace.run, 'slots', project, String(limit));
  }

  take(signal?: AbortSignal): Promise<() => void> {
    let removeListener: () => void;
    const taken = new Promise<() => void>((resolve, reject) => {
      const waiter = { resolve, reject };
      this.waiters.add(waiter);
      removeListener = onAbort(signal, () => this.waiters.delete(waiter) && reject(signal?.reason));
    });
    if (!this.request) this.update();
    return this.waits.during(taken).finally(() => removeListener());
  }

  heldElsewhere(): number {
    const held = entriesIn(this.folder).filter(({ label, holder }) => holder && !label.startsWith(WAITING));
    return held.filter(({ holder }) => holder !== this.me).length;
  }

  /** Frees all that this holder has. */
  close(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiters.clear();
    this.idle.push(...this.busy);
    this.busy.clear();
    this.update({ keepsIdle: false });
  }

  private update({ keepsIdle = true } = {}): void {
    try {
      if (this.waiters.size > 0) this.serveWaiters();
      if (!keepsIdle) for (const slot of this.idle.splice(0)) this.giveBack(slot);
      if (this.waiters.size === 0) this.withdrawRequest();
      else if (!this.request) this.postRequest();
    } catch (error) {
      for (const waiter of this.waiters) waiter.reject(error);
      this.waiters.clear();
    }
    if (this.timer || this.waiters.size + this.idle.length === 0) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.update({ keepsIdle: false });
    }, POLL_MS);
  }

  /** Leaves a slot free for each waiting holder that has fewer than we do, or that has none and asked earlier. */
  private serveWaiters(): void {
    if (performance.now() >= this.seen.at + POLL_MS / 2) this.readFolder();
    const { free, rivals } = this.seen;
    const comesFirst = ({ label, held }: (typeof rivals)[number]): boolean =>
      held < this.busy.size || (held === 0 && (!this.request || label < this.request));
    for (const waiter of this.waiters) {
      let slot: string | undefined;
      while (!slot && this.idle.length + free.length > rivals.filter(comesFirst).length)
        slot = this.idle.pop() ?? this.claim(free.pop() as string);
      if (!slot) break;
      // Gives up our place in the queue, so that holders with no slot take turns.
      if (this.busy.size === 0) this.withdrawRequest();
      this.waiters.delete(waiter);
      this.busy.add(slot);
      waiter.resolve(this.freeOnce(slot));
    }
    if (this.waiters.size === 0) return;
    for (const slot of this.idle.splice(0)) this.giveBack(slot);
  }

  private readFolder(): void {
    let entries = entriesIn(this.folder);
    if (entries.length === 0) entries = this.create();
    const requests = entries.filter(({ label, holder }) => label.startsWith(WAITING) && holder !== this.me);
    this.seen = {
      at: performance.now(),
      free: entries.filter(({ holder }) => !holder).map(({ name }) => name),
      rivals: requests.map(({ label, holder }) => ({
        label,
        held: entries.filter((entry) => entry.holder === holder).length - 1,
      })),
    };
    if (this.request) this.freeSlotsOfDead(entries);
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

  /** Undefined if another holder was quicker. */
  private claim(slot: string): string | undefined {
    return renamed(join(this.folder, slot), this.ownFile(slot)) ? slot : undefined;
  }

  private giveBack(slot: string): void {
    if (renamed(this.ownFile(slot), join(this.folder, slot))) this.seen.free.push(slot);
  }

  private postRequest(): void {
    const request = `${WAITING}${String(steadyClock()).padStart(15, '0')}`;
    try {
      writeFileSync(this.ownFile(request), '');
      this.request = request;
    } catch (error) {
      // The folder has just been removed. The next `readFolder` makes it again.
      if (codeOf(error) !== 'ENOENT') throw error;
    }
  }

  private withdrawRequest(): void {
    if (this.request) rmSync(this.ownFile(this.request), { force: true });
    this.request = undefined;
  }

  private ownFile(label: string): string {
    return join(this.folder, `${label}@${this.me}`);
  }

  private freeSlotsOfDead(entries: Entry[]): void {
    if (performance.now() < this.livenessAt) return;
    this.livenessAt = performance.now() + LIVENESS_MS;
    const dead = [...new Set(entries.map(({ holder }) => holder))].filter((holder) => holder && !isLive(holder));
    for (const { name, label } of entries.filter(({ holder }) => dead.includes(holder))) {
      if (label.startsWith(WAITING)) rmSync(join(this.folder, name), { force: true });
      else renamed(join(this.folder, name), join(this.folder, label));
    }
  }

  /** The folder appears with all its slots at once, so two processes cannot both make one. */
  private create(): Entry[] {
    const draft = temporaryIn(dirname(this.folder));
    mkdirSync(draft, { recursive: true });
    try {
      for (let slot = 0; slot < this.limit; slot++) writeFileSync(join(draft, String(slot)), '');
      renameSync(draft, this.folder);
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      if (!['ENOTEMPTY', 'EEXIST', 'ENOENT'].includes(codeOf(error) ?? '')) throw error;
    }
    return entriesIn(this.folder);
  }
}

function entriesIn(folder: string): Entry[] {
  try {
    return readdirSync(folder).flatMap((name) => {
      const [, label, holder] = /^((?:waiting-)?\d+)(?:@(.+))?$/.exec(name) ?? [];
      return label ? { name, label, holder } : [];
    });
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
    return [];
  }
}

function isLive(holder: string): boolean {
  const [pid, started = ''] = holder.split('@');
  return isAlive({ pid: Number(pid), started: decodeURIComponent(started) });
}

/** False if another process moved it first. */
function renamed(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    return false;
  }
}
