// A worker that runs nothing, and answers each job with what a one-step hop sends. It leaves the cores to the board.
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundle = new URL('../dist/remote.mjs', import.meta.url);
await build({
  stdin: {
    resolveDir: fileURLToPath(new URL('../../src/workers', import.meta.url)),
    contents: ['address', 'redis', 'pools', 'uplink'].map((name) => `export * from './${name}.js';`).join('\n'),
  },
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});
const { connect, KEYS, makeOffer, PREFIX, parseAddress, queueOf, Uplink, withdrawOffer } = await import(bundle);

/** `records` are those of a real hop. `hold()` is awaited while the job is open. */
export async function idleWorker(url, { slots, records, hold = () => {} }) {
  const id = randomUUID();
  const uplinks = new Map();
  const onMessage = (text) => uplinks.get(JSON.parse(text).id)?.receive(JSON.parse(text));
  const { bullmq, redis, close } = await connect(parseAddress(url), { id, onMessage });
  const offer = { slots, labels: [], runsCommands: false, skills: [] };
  const answer = async ({ data: ticket }) => {
    const uplink = new Uplink(redis, ticket, { worker: id, owner: id });
    uplinks.set(ticket.id, uplink);
    await uplink.send([{ kind: 'taken', worker: 'idle' }]);
    const { plan } = JSON.parse(await redis.hget(KEYS.hop(ticket.id), 'job'));
    await hold();
    await uplink.send([
      { kind: 'data', text: `<!-- unit {"key":"main","attempt":1} -->\n- ${plan.goal}: found\n<!-- /unit -->` },
      ...records.map((record) => ({ kind: 'record', record })),
      { kind: 'return', claim: { tag: 'done', completed: 1, total: 1, next: '', files: [] } },
      { kind: 'end' },
    ]);
    uplink.close();
    uplinks.delete(ticket.id);
  };
  const worker = new bullmq.Worker(queueOf(offer), answer, { connection: redis, prefix: PREFIX, concurrency: slots });
  await makeOffer(redis, { id, offer, ms: 3_600_000 });
  return { close: () => Promise.all([withdrawOffer(redis, id), worker.close()]).finally(close) };
}
