import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../system/errors.js';
import { setLanguage } from '../system/language.js';
import type { ProcessId } from '../system/processes.js';
import type { Language } from '../system/text.js';
import type { HopToSend } from './pack.js';
import type { Pool } from './pools.js';
import { Relay, type RelaySettings } from './relay.js';
import { SILENCE_LIMIT_IN_LOCKS } from './relayed-hop.js';
import { type StandIn, startStandIn } from './stand-in.js';

// The entry point of a relay's process. Like a local subagent, it outlives its supervisor until its hops are over.

export type ToRelay =
  | { type: 'open'; settings: RelaySettings; language: Language }
  | { type: 'launch' | 'dismiss'; slot: number }
  | { type: 'run'; slot: number; order: HopToSend };

export type FromRelay =
  | { type: 'failed'; message: string; isInputError: boolean }
  | { type: 'pools'; pools?: Pick<Pool, 'labels' | 'slots'>[] }
  | { type: 'launched'; slot: number; process: ProcessId }
  | { type: 'ended'; slot: number; isClean: boolean };

let relay: Relay;
let shown: string | undefined;
const idle = new Map<number, StandIn>();
const working = new Set<Promise<void>>();

function tell(message: FromRelay): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

function showPools(): void {
  const message = { type: 'pools', pools: relay.pools?.map(({ labels, slots }) => ({ labels, slots })) } as const;
  if (shown !== JSON.stringify(message)) void tell(message);
  shown = JSON.stringify(message);
}

async function handle(message: ToRelay): Promise<void> {
  if (message.type === 'open') {
    setLanguage(message.language);
    relay = new Relay(message.settings);
    return relay.open(showPools);
  }
  const { slot } = message;
  if (message.type === 'launch') {
    const standIn = await startStandIn(relay.settings.lockMs * SILENCE_LIMIT_IN_LOCKS);
    idle.set(slot, standIn);
    return void tell({ type: 'launched', slot, process: standIn.process });
  }
  const standIn = idle.get(slot);
  idle.delete(slot);
  // It fails only if the journal cannot be written, and then the hop is judged as one that died.
  if (standIn && message.type === 'run') await relay.run(message.order, standIn).catch(() => {});
  // Like a warm process, it serves again once the supervisor has given its leases back.
  const isClean = message.type === 'run' && standIn?.isSpent === false && process.connected;
  if (isClean) idle.set(slot, standIn);
  else await standIn?.end();
  void tell({ type: 'ended', slot, isClean });
}

process.on('message', (message: ToRelay) => {
  const work = handle(message)
    .catch((error) => tell({ type: 'failed', message: messageOf(error), isInputError: error instanceof InputError }))
    .then(() => void working.delete(work));
  working.add(work);
});

process.once('disconnect', async () => {
  await Promise.all([...idle.values()].map((standIn) => standIn.end()));
  await Promise.all(working);
  await Promise.race([relay?.connection?.redis.quit().catch(() => {}), sleep(1000)]);
  process.exit();
});
