import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasModel } from '../../models/connect.js';
import { digestWithScripts } from '../../skills/scripts.js';
import { launchProcess } from '../../subagent/launch/process-launcher.js';
import { WarmPool } from '../../subagent/launch/warm-pool.js';
import { InputError } from '../../system/errors.js';
import { tidyNames } from '../../system/text.js';
import { PASSWORD_VARIABLE, parseAddress } from '../../workers/address.js';
import { JobRunner } from '../../workers/job-runner.js';
import { beatOf } from '../../workers/messages.js';
import { makeOffer, type Offer, queueOf, withdrawOffer } from '../../workers/pools.js';
import { connect, PREFIX } from '../../workers/redis.js';
import type { Workspace } from '../../workspace/paths.js';
import { installedIn } from '../workspace/installed.js';

const MAX_SLOTS = 1000;
/** How long a shutdown waits for Redis, which may be down. */
const SHUTDOWN_MS = 2000;

export interface WorkOptions {
  redis: string;
  concurrency?: number;
  labels?: string[];
  allowCommands?: boolean;
  /** Drains the worker: it takes no more jobs, and its hops end at their next unit. */
  signal: AbortSignal;
  onNotice(text: string): void;
}

/** Runs hops for the boards that use this Redis, until it is drained. The workspace gives its settings and skills. */
export async function work(workspace: Workspace, options: WorkOptions): Promise<{ hops: number }> {
  const { signal, onNotice } = options;
  const address = parseAddress(options.redis);
  // A job's programs inherit the environment.
  delete process.env[PASSWORD_VARIABLE];
  const { catalog, settings } = installedIn(workspace);
  const lockMs = Math.round(settings.workers.lock_seconds * 1000);
  const offer: Offer = {
    slots: options.concurrency ?? settings.concurrency,
    labels: tidyNames(options.labels ?? []),
    runsCommands: options.allowCommands ?? false,
    skills: catalog.list().map((skill) => digestWithScripts(skill, catalog)),
  };
  if (offer.slots > MAX_SLOTS) throw new InputError(`--concurrency: a worker takes at most ${MAX_SLOTS} hops at once.`);
  const pool = new WarmPool(() => launchProcess('dist/workers/hop.js'));
  const runner = new JobRunner({ workspace, offer, pool, onNotice });
  const connection = await connect(address, { id: runner.id, onMessage: (text) => runner.receive(text) });
  const { bullmq, redis } = connection;

  const worker = new bullmq.Worker(queueOf(offer), ({ data }) => runner.run(connection, data), {
    connection: redis,
    prefix: PREFIX,
    concurrency: offer.slots,
    lockDuration: lockMs,
    stalledInterval: lockMs,
    runRetryDelay: beatOf(lockMs),
  });
  // A job's errors are reported through its uplink, and a lost connection below.
  worker.on('error', () => {});
  const renewOffer = (): Promise<void> => makeOffer(redis, { id: runner.id, offer, ms: lockMs });
  const renewing = setInterval(() => redis.status === 'ready' && renewOffer().catch(() => {}), 2 * beatOf(lockMs));
  const onAway = (): void => {
    onNotice(`Redis does not answer at ${address.url}. Waiting for it.`);
    redis.once('ready', () => {
      onNotice('Redis is back.');
      redis.once('reconnecting', onAway);
    });
  };
  redis.once('reconnecting', onAway);

  try {
    await renewOffer();
    if (!hasModel(settings)) onNotice('No model is set on this machine, so subtasks that need one will be blocked.');
    onNotice(`Worker ${runner.name} is ready at ${address.url}: ${describe(offer)}.`);
    if (!signal.aborted) await once(signal, 'abort');
    clearInterval(renewing);
    const closed = Promise.allSettled([withdrawOffer(redis, runner.id), worker.close()]);
    await runner.drain();
    await Promise.race([closed, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
    return { hops: runner.hops };
  } finally {
    clearInterval(renewing);
    await pool.dismissIdle();
    connection.close();
  }
}

function describe({ slots, labels, runsCommands }: Offer): string {
  const named = labels.length > 0 ? `labels ${labels.join(', ')}` : 'no labels';
  return `${slots} at once, ${named}, ${runsCommands ? 'commands allowed' : 'no commands'}`;
}
