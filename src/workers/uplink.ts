import type { Redis } from 'ioredis';
import {
  beatOf,
  type RelayAnswer,
  type SlotCounts,
  type StreamItem,
  type Ticket,
  type WorkerCall,
} from './messages.js';
import { KEYS } from './redis.js';

/** Items that no relay takes are kept this long for the next hop. */
const KEPT_MS = 7 * 24 * 3600 * 1000;

// Adds items atomically. The first caller owns the job, and nobody can add to one that was withdrawn or lost. A
// repeated item is added once, and none is added after a missing one.
const SEND = `
local owner, first, channel, call, hopMs, itemsMs = unpack(ARGV, 1, 6)
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
if first == '1' then redis.call('HSETNX', KEYS[1], 'owner', owner) end
if redis.call('HGET', KEYS[1], 'owner') ~= owner then return 0 end
local count = tonumber(redis.call('HGET', KEYS[1], 'count') or 0)
if tonumber(first) > count + 1 then return 0 end
for index = 7 + count + 1 - first, #ARGV do
  count = count + 1
  redis.call('XADD', KEYS[2], '0-' .. count, 'item', ARGV[index])
end
redis.call('HSET', KEYS[1], 'count', count)
redis.call('PEXPIRE', KEYS[1], hopMs)
redis.call('PEXPIRE', KEYS[2], itemsMs)
redis.call('PUBLISH', channel, call)
return 1`;

/** A worker's connection to the board, for one job. */
export class Uplink {
  /** Settles when the job is no longer this worker's: it was fenced off, or the board has been silent for a lock's time. */
  readonly lost: Promise<void>;
  isLost = false;
  /** The board's latest answer. */
  answer: RelayAnswer | undefined;
  onAnswer: (answer: RelayAnswer) => void = () => {};
  /** Gives the items to send with the next heartbeat. */
  onBeat: () => StreamItem[] = () => [];
  /** Sent with each call. */
  slots: SlotCounts = { asked: 0, freed: 0 };
  private items = 0;
  private calls = 0;
  private readonly waiting = new Map<number, (isAnswered: boolean) => void>();
  private readonly silence: NodeJS.Timeout;
  private readonly beat: NodeJS.Timeout;
  private onLost = (): void => {};

  constructor(
    private readonly redis: Redis,
    private readonly ticket: Ticket,
    private readonly ids: { worker: string; owner: string },
  ) {
    this.lost = new Promise((resolve) => {
      this.onLost = resolve;
    });
    this.silence = setTimeout(() => this.close(), ticket.lockMs);
    this.beat = setInterval(() => void this.send(this.onBeat()), beatOf(ticket.lockMs));
  }

  /** True once these and all earlier items are on the board, and false if the job is lost. */
  async send(items: StreamItem[]): Promise<boolean> {
    if (this.isLost) return false;
    const { id, relay, lockMs } = this.ticket;
    const call: WorkerCall = { id, worker: this.ids.worker, call: ++this.calls, slots: this.slots };
    const head = [this.ids.owner, this.items + 1, KEYS.channel(relay), JSON.stringify(call), 4 * lockMs, KEPT_MS];
    this.items += items.length;
    const args = [KEYS.hop(id), KEYS.items(id), ...head, ...items.map((item) => JSON.stringify(item))];
    this.redis.call('EVAL', [SEND, 2, ...args]).then(
      (isTaken) => isTaken || this.close(),
      () => this.close(),
    );
    return new Promise((resolve) => this.waiting.set(call.call, resolve));
  }

  receive(answer: RelayAnswer): void {
    if (this.isLost) return;
    this.silence.refresh();
    this.answer = answer;
    this.onAnswer(answer);
    this.settle(answer.call, true);
  }

  close(): void {
    this.isLost = true;
    clearTimeout(this.silence);
    clearInterval(this.beat);
    this.settle(this.calls, false);
    this.onLost();
  }

  private settle(upTo: number, isAnswered: boolean): void {
    for (const [call, resolve] of this.waiting) {
      if (call > upTo) break;
      this.waiting.delete(call);
      resolve(isAnswered);
    }
  }
}
