import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { findProgram } from '../../src/system/programs.js';
import { processesOf, send } from './processes.js';
import { sandbox, until } from './sandbox.js';

/** With REQUIRE_REDIS, as in CI, the tests run and fail without it. */
export const lacksRedis = !process.env.REQUIRE_REDIS && !findProgram('redis-server', '.');

export function sayIfSkipped(what) {
  if (lacksRedis) process.stderr.write(`Skipped ${what}: redis-server is not on the PATH.\n`);
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A redis-server of the test's own, on a free port of loopback, that saves nothing. */
export async function redisServer(moreFlags = []) {
  const port = await freePort();
  const { dir } = sandbox();
  let child = null;
  const start = async () => {
    const flags = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--dir', dir, ...moreFlags];
    child = spawn('redis-server', flags.map(String));
    let log = '';
    child.stdout.on('data', (text) => {
      log += text;
    });
    await once(child, 'spawn');
    await until(() => /Ready to accept/i.test(log) || child.exitCode !== null);
    if (child.exitCode !== null) throw new Error(`redis-server did not start:\n${log}`);
  };
  const kill = () => child.kill('SIGKILL') && once(child, 'exit');
  await start();
  onTestFinished(async () => void (await kill()));
  const client = (options) => {
    const redis = new Redis({ host: '127.0.0.1', port, ...options }).on('error', () => {});
    onTestFinished(() => redis.disconnect());
    return redis;
  };
  return { port, url: `redis://127.0.0.1:${port}`, start, kill, client };
}

/** A worker that is ready, with a home and a workspace of its own. */
export async function worker(url, { flags = [], files = {}, settings = {}, env = {} } = {}) {
  const box = sandbox({ 'workspace/orchestrator.yaml': settings, ...files }, env);
  const started = box.start(['worker', '--redis', url, ...flags]);
  endsWithTest(box);
  await until(() => started.output.stderr.includes('is ready') || started.child.exitCode !== null);
  return { ...box, ...started };
}

/** Relays and subagents outlive whoever started them. */
export function endsWithTest(box) {
  onTestFinished(() => {
    if (process.platform === 'linux') for (const one of processesOf(box)) send(one, 'SIGKILL');
  });
}
