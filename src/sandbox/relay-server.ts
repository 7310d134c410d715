import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Board } from './order.js';
import { RELAY_VARIABLE, type Relay, type RelayedReply } from './relay-client.js';

const MAX_CALL_BYTES = 256 * 1024 * 1024;

/** Takes the calls of `openclaw-tasks` from inside. `env` is for running them, and the one returned is for the sandbox. */
export async function serveRelay(
  board: Board,
  env: NodeJS.ProcessEnv,
): Promise<{ host: string; env: NodeJS.ProcessEnv }> {
  const path = `/${randomUUID()}`;
  const server = createServer((request, response) => {
    if (request.url !== path) return void response.writeHead(404).end();
    void bodyOf(request)
      .then(async (body) => (await import('./relayed-call.js')).runRelayed(body, board, env))
      .catch((error): RelayedReply => ({ status: 2, stdout: '', stderr: `${t`error: ${messageOf(error)}`}\n` }))
      .then((reply) => response.end(JSON.stringify(reply)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const relay: Relay = { url: `http://${host}${path}`, workspace: board.workspace };
  return { host, env: { [RELAY_VARIABLE]: JSON.stringify(relay) } };
}

async function bodyOf(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_CALL_BYTES) throw new Error(t`stdin: is too large.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
