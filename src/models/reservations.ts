import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../system/errors.js';
import { isAlive, thisProcess } from '../system/processes.js';
import { namesIn } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import type { ModelRequest } from './model.js';
import type { Served } from './prices.js';

export interface CallBudget {
  /**
   * Waits while the calls in flight may use up a cap, and throws if one is used up. Gives the function to call once
   * the call has been charged, or has failed.
   */
  reserve(request: ModelRequest, served: Served): Promise<() => void>;
  /** Throws if a cap is used up. A call that is held or sent again may outlast the room that it reserved. */
  check(served: Served): void;
}

/** What some calls to one model are likely to use. */
export interface Reserved {
  /** A digest of its name. */
  model: string;
  calls: number;
  tokens: number;
  cost: number;
}

const LIVENESS_MS = 500;

let holders = 0;

/**
 * Shows one holder's reservations to the other processes that spend the same budget. Each holder has one empty file,
 * named `BUDGET@MODEL@CALLS@TOKENS@COST@PID@STARTED@N`, so that one reading of the folder gives them all.
 */
export class SharedReservations {
  private readonly folder: string;
  private readonly me = `${thisProcess().pid}@${encodeURIComponent(thisProcess().started)}@${++holders}`;
  private shown: string | undefined;
  /** When each other process was last seen alive. */
  private readonly seenAt = new Map<string, number>();

  /** `budget` is a digest that tells projects apart. */
  constructor(
    workspace: Pick<Workspace, 'run'>,
    private readonly budget: string,
  ) {
    this.folder = join(workspace.run, 'reserved');
  }

  show({ model, calls, tokens, cost }: Reserved): void {
    const before = this.shown;
    const file = join(this.folder, [this.budget, model, calls, tokens, cost, this.me].join('@'));
    this.shown = calls > 0 ? file : undefined;
    if (calls === 0) return void (before && rmSync(before, { force: true }));
    try {
      if (before) renameSync(before, file);
      else writeFileSync(file, '');
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(file, '');
    }
  }

  /** Those of a process that has died are removed. */
  others(): Reserved[] {
    return namesIn(this.folder).flatMap((name) => {
      const [budget, model = '', calls, tokens, cost, pid = '', started = ''] = name.split('@');
      if (budget !== this.budget || name.endsWith(`@${this.me}`)) return [];
      if (this.isLive(pid, started)) return { model, calls: Number(calls), tokens: Number(tokens), cost: Number(cost) };
      rmSync(join(this.folder, name), { force: true });
      return [];
    });
  }

  private isLive(pid: string, started: string): boolean {
    const key = `${pid}@${started}`;
    if (performance.now() < (this.seenAt.get(key) ?? -LIVENESS_MS) + LIVENESS_MS) return true;
    if (!isAlive({ pid: Number(pid), started: decodeURIComponent(started) })) return false;
    this.seenAt.set(key, performance.now());
    return true;
  }
}
