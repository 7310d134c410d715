import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { addCall, NOTHING_SPENT, type Spent } from '../board/budget.js';
import { projectJournal } from '../board/project.js';
import type { Journal } from '../journal/journal.js';
import type { Workspace } from '../workspace/paths.js';
import type { RedisAddress } from './address.js';
import { beatOf, callSchema, decode } from './messages.js';
import type { HopToSend } from './pack.js';
import { type JobRequirements, type Pool, poolsFor, readPools } from './pools.js';
import { type Connection, connect, PREFIX } from './redis.js';
import { RelayedHop } from './relayed-hop.js';
import type { StandIn } from './stand-in.js';

export interface RelaySettings {
  address: RedisAddress;
  workspace: Workspace;
  project: string;
  lockMs: number;
}

/** The board's end of all of one project's remote hops. */
export class Relay {
  readonly id = randomUUID();
  /** Undefined while Redis is away. */
  pools: Pool[] | undefined;
  connection!: Connection;
  private readonly hops = new Map<string, RelayedHop>();
  private readonly queues = new Map<string, Queue>();
  private readonly ledger: Journal;
  private readonly total = { ...NOTHING_SPENT };

  constructor(readonly settings: RelaySettings) {
    this.ledger = projectJournal(settings.workspace, settings.project);
  }

  /** `onPools` is called now, and after each look at the workers. */
  async open(onPools: () => void): Promise<void> {
    this.connection = await connect(this.settings.address, {
      id: this.id,
      onMessage: (text) => {
        const call = decode(callSchema, text);
        if (call) this.hops.get(call.id)?.receive(call);
      },
    });
    const { redis } = this.connection;
    const show = (pools?: Pool[]): void => {
      this.pools = pools;
      onPools();
    };
    const look = async (): Promise<void> => {
      show(await readPools(redis).catch(() => undefined));
      setTimeout(look, beatOf(this.settings.lockMs));
    };
    redis.on('close', () => show());
    await look();
  }

  /** Settles when the hop is over on the board. */
  async run(order: HopToSend, standIn: StandIn): Promise<void> {
    const hop = new RelayedHop(this, order);
    this.hops.set(hop.id, hop);
    await hop.run(standIn).finally(() => this.hops.delete(hop.id));
  }

  /** Picks the least busy pool. Labelled workers are kept free while unlabelled ones have room. */
  choosePool(needs: JobRequirements, current?: string): string | undefined {
    const pools = poolsFor(this.pools ?? [], needs);
    const hops = [...this.hops.values()];
    const loadOf = (pool: Pool): number => hops.filter(({ queue }) => queue === pool.queue).length / pool.slots;
    const [best] = pools
      .map((pool) => ({ ...pool, load: loadOf(pool) }))
      .sort((a, b) => Math.floor(a.load) - Math.floor(b.load) || a.labels.length - b.labels.length || a.load - b.load);
    const own = pools.find(({ queue }) => queue === current);
    return own && best && (loadOf(own) <= 1 || best.load >= 1) ? own.queue : best?.queue;
  }

  queue(name: string): Queue {
    const { bullmq, redis } = this.connection;
    const queue =
      this.queues.get(name) ??
      new bullmq.Queue(name, { connection: redis, prefix: PREFIX, streams: { events: { maxLen: 100 } } }).on(
        'error',
        () => {},
      );
    this.queues.set(name, queue);
    return queue;
  }

  /** What the whole project has spent, here and on workers. */
  spent(): Spent {
    for (const record of this.ledger.readNew()) if (record.type === 'model_call') addCall(this.total, record);
    return this.total;
  }
}
