import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { codeOf, InputError } from '../system/errors.js';
import type { Workspace } from '../workspace/paths.js';
import { appFor } from './app.js';
import { admits } from './guard.js';

const LISTEN_PROBLEMS: Record<string, string> = { EADDRINUSE: 'is in use', EACCES: 'needs more rights than you have' };

/** Serves the board on loopback until the process ends. Port 0 is any free one. */
export async function serveBoard(workspace: Workspace, port: number): Promise<{ url: string; port: number }> {
  const token = randomBytes(24).toString('hex');
  const route = getRequestListener(appFor(workspace, token).fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => admits(token, request, response) && route(request, response));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const problem = LISTEN_PROBLEMS[codeOf(error) ?? ''];
    throw problem
      ? new InputError(`--port: ${port} ${problem}. Give another, or leave it out for any free one.`)
      : error;
  }
  const bound = (server.address() as AddressInfo).port;
  return { url: `http://127.0.0.1:${bound}/?token=${token}`, port: bound };
}
