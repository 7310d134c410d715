import { createRequire } from 'node:module';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { codeOf, Fault, InputError, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { PASSWORD_VARIABLE, type RedisAddress } from './address.js';

const CONNECT_MS = 10_000;
const RECONNECT_MS = 250;

/** The prefix of every key and channel. */
export const PREFIX = 'openclaw';

export const KEYS = {
  /** A hash: the job, its files, and the worker that has it. Deleting it fences that worker off. */
  hop: (id: string): string => `${PREFIX}:hop:${id}`,
  /** A stream of what the hop has made and the board has yet to apply. */
  items: (id: string): string => `${PREFIX}:hop:${id}:items`,
  workers: `${PREFIX}:workers`,
  worker: (id: string): string => `${PREFIX}:worker:${id}`,
  /** The channel that a relay or a worker listens on. */
  channel: (id: string): string => `${PREFIX}:to:${id}`,
};

export interface Connection {
  bullmq: typeof import('bullmq');
  redis: Redis;
  close(): void;
}

/** Fails if the server cannot be used now. After that it reconnects for ever, and commands wait meanwhile. */
export async function connect(
  address: RedisAddress,
  listener: { id: string; onMessage(text: string): void },
): Promise<Connection> {
  const [bullmq, ioredis] = loadPackages();
  const { host, port, db, username, password, isTls } = address;
  const redis = new ioredis.Redis({
    ...{ host, port, db, username, password },
    tls: isTls ? { servername: isIP(host) ? undefined : host } : undefined,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
  });
  const subscriber = redis.duplicate().on('message', (_channel, text) => listener.onMessage(text));
  const close = (): void => {
    for (const client of [redis, subscriber]) client.disconnect();
  };
  const refused = new Promise<never>((_, reject) => {
    for (const client of [redis, subscriber]) client.on('error', reject);
  });
  const silent = sleep(CONNECT_MS, undefined, { ref: false }).then(() => Promise.reject(new Error(t`no answer`)));
  try {
    await Promise.race([refused, silent, redis.ping().then(() => subscriber.subscribe(KEYS.channel(listener.id)))]);
    return { bullmq, redis, close };
  } catch (error) {
    close();
    throw new Fault('network', t`Cannot use Redis at ${address.url}: ${problemOf(error, address)}`);
  }
}

/** Both are CommonJS, and `import` would first scan their hundreds of files for names. Every spawn waits for this. */
function loadPackages(): [typeof import('bullmq'), typeof import('ioredis')] {
  const load = createRequire(import.meta.url);
  try {
    return [load('bullmq'), load('ioredis')];
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND') throw error;
    throw new InputError(
      t`--redis needs the packages bullmq and ioredis. Run \`npm install bullmq@6 ioredis@6\` where this package is installed.`,
    );
  }
}

function problemOf(error: unknown, { isTls }: RedisAddress): string {
  const message = messageOf(error);
  if (/NOAUTH/.test(message)) return t`it needs a password. Put it in the URL or in ${PASSWORD_VARIABLE}.`;
  // The server's own words may quote the command, and with it the password.
  if (/WRONGPASS|\b(AUTH|HELLO)\b/i.test(message)) return t`it refused the user or the password. Check them.`;
  if (/NOPERM/.test(message)) return t`${message}. Give the user the keys and channels ${PREFIX}:*.`;
  if (/certificate/i.test(message)) return t`${message}. For a private authority, set NODE_EXTRA_CA_CERTS to its file.`;
  const scheme = isTls ? t`that it speaks TLS` : t`whether it needs TLS (rediss://)`;
  return t`${codeOf(error) ?? message}. Check that it is running there, and ${scheme}.`;
}
