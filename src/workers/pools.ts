import type { Redis } from 'ioredis';
import * as z from 'zod';
import { digestOf } from '../system/digest.js';
import { decode } from './messages.js';
import { KEYS } from './redis.js';

const offerSchema = z.object({
  slots: z.int().min(1).max(10_000),
  labels: z.array(z.string()),
  runsCommands: z.boolean(),
  /** Their digests. */
  skills: z.array(z.string()),
});
/** What a worker says that it can do. */
export type Offer = z.infer<typeof offerSchema>;

/** Workers that offer the same share a queue. */
export type Pool = Offer & { queue: string };

export function queueOf({ labels, runsCommands, skills }: Offer): string {
  return `hops-${digestOf(JSON.stringify([labels.toSorted(), runsCommands, skills.toSorted()]))}`;
}

/** The offer expires unless it is renewed within `ms`. */
export async function makeOffer(redis: Redis, worker: { id: string; offer: Offer; ms: number }): Promise<void> {
  const { id, offer, ms } = worker;
  await redis.multi().set(KEYS.worker(id), JSON.stringify(offer), 'PX', Math.ceil(ms)).sadd(KEYS.workers, id).exec();
}

export async function withdrawOffer(redis: Redis, id: string): Promise<void> {
  await redis.multi().del(KEYS.worker(id)).srem(KEYS.workers, id).exec();
}

export async function readPools(redis: Redis): Promise<Pool[]> {
  const ids = (await redis.smembers(KEYS.workers)).sort();
  const offers = ids.length > 0 ? await redis.mget(ids.map(KEYS.worker)) : [];
  const lapsed = ids.filter((_, index) => offers[index] === null);
  if (lapsed.length > 0) await redis.srem(KEYS.workers, lapsed);
  const pools = new Map<string, Pool>();
  for (const offer of offers.flatMap((text) => decode(offerSchema, text) ?? [])) {
    const queue = queueOf(offer);
    pools.set(queue, { ...offer, queue, slots: offer.slots + (pools.get(queue)?.slots ?? 0) });
  }
  return [...pools.values()];
}

export interface JobRequirements {
  labels: string[];
  runsCommands: boolean;
  skillDigest?: string;
}

/** The pools that can run the job. If none can, all those with the labels, so that a worker refuses it and says why. */
export function poolsFor(pools: Pool[], { labels, runsCommands, skillDigest }: JobRequirements): Pool[] {
  const labelled = withLabels(pools, labels);
  const fit = labelled.filter(
    (pool) => (pool.runsCommands || !runsCommands) && (!skillDigest || pool.skills.includes(skillDigest)),
  );
  return fit.length > 0 ? fit : labelled;
}

export function withLabels<One extends Pick<Pool, 'labels'>>(pools: One[], labels: string[]): One[] {
  return pools.filter((pool) => labels.every((label) => pool.labels.includes(label)));
}
