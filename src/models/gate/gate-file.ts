import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { steadyClock } from '../../system/clock.js';
import { temporaryIn } from '../../system/durable.js';
import { Lease } from '../../system/lease.js';
import { stampOf } from '../../system/read.js';
import { allowanceSchema, newAllowance } from './allowance.js';
import { newPace, paceSchema } from './pace.js';
import { troubleSchema } from './trouble.js';

/** Changes that no other process waits for are written together. */
const BATCH_MS = 100;
/** What was learnt longer ago than this, with no call since, may no longer hold. */
const STALE_MS = 5 * 60_000;

/** Times are those of `steadyClock`. */
const stateSchema = z.object({
  changedAt: z.number(),
  pace: paceSchema,
  allowance: allowanceSchema,
  trouble: troubleSchema.optional(),
  /** When the latest call that was answered had been sent. */
  answeredAt: z.number().optional(),
  outageEndedAt: z.number().optional(),
  /** Every call since then has been throttled. */
  throttledSince: z.number().optional(),
  /** `message` is the last fault's. */
  gaveUp: z
    .object({ at: z.number(), since: z.number(), wasThrottled: z.boolean(), message: z.string(), language: z.string() })
    .optional(),
  /** How often each request has failed, by its digest, latest last. */
  failures: z.array(z.tuple([z.string(), z.number()])),
  /** The requests that have failed while the server answered others. */
  atFault: z.array(z.string()),
  /** The latest output of any call, and when that call was sent. */
  heard: z.object({ at: z.number(), sentAt: z.number() }).optional(),
  /** The same for a call whose prompt the server is reading. */
  reading: z.object({ at: z.number(), sentAt: z.number() }).optional(),
  /** The longest that a streamed reply has been silent, and the size of its request. */
  silence: z.object({ ms: z.number(), tokens: z.number() }).optional(),
});
export type GateState = z.infer<typeof stateSchema>;

const newState = (): GateState => ({
  changedAt: 0,
  pace: newPace(),
  allowance: newAllowance(),
  failures: [],
  atFault: [],
});

/**
 * What all the processes of a workspace know of one server. Nothing is synced, since all of it can be learnt again.
 * Where the file cannot be written, this process goes on with what it knows itself.
 */
export class GateFile {
  private readonly file: string;
  private readonly lease: Lease;
  private readonly openedAt = steadyClock();
  private known = { stamp: '', state: newState() };
  private unwritten: ((state: GateState) => void)[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly run: string,
    name: string,
  ) {
    this.file = join(run, 'gates', `${name}.json`);
    this.lease = Lease.on({ run }, 'gate', name);
  }

  read(): GateState {
    const stamp = stampOf(this.file);
    if (stamp === this.known.stamp) return this.known.state;
    const state = this.parse();
    for (const change of this.unwritten) change(state);
    this.known = { stamp, state };
    return state;
  }

  /** Other processes see it within a moment. */
  changeSoon(change: (state: GateState) => void): void {
    change(this.read());
    // A command that has written nothing, such as a draft of a plan, must not make a workspace.
    if (!this.timer && !existsSync(this.run)) return;
    this.unwritten.push(change);
    this.timer ??= setTimeout(() => void this.change(() => {}), BATCH_MS).unref();
  }

  /** No other process changes the state meanwhile. */
  async change<Result>(change: (state: GateState) => Result): Promise<Result> {
    let changed: { result: Result } | undefined;
    const write = (): void => {
      // Two writes within one tick of the file system's clock may leave the same stamp.
      if (existsSync(this.file)) this.known.stamp = 'unread';
      const state = this.read();
      changed = { result: change(state) };
      state.changedAt = steadyClock();
      mkdirSync(dirname(this.file), { recursive: true });
      const draft = temporaryIn(dirname(this.file));
      writeFileSync(draft, `${JSON.stringify(state)}\n`);
      renameSync(draft, this.file);
      this.known.stamp = stampOf(this.file);
    };
    if (existsSync(this.run)) await this.lease.briefly(this.file, () => this.settle(write)).catch(() => {});
    return changed ? changed.result : this.settle(() => change(this.read()));
  }

  private settle<Result>(write: () => Result): Result {
    try {
      return write();
    } finally {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.unwritten = [];
    }
  }

  /** A time in the future is from before the machine was restarted. */
  private parse(): GateState {
    try {
      const state = stateSchema.parse(JSON.parse(readFileSync(this.file, 'utf8')));
      const isStale = Math.max(state.changedAt, state.pace.nextAt) < this.openedAt - STALE_MS;
      return isStale || state.changedAt > steadyClock() ? { ...newState(), silence: state.silence } : state;
    } catch {
      return newState();
    }
  }
}
