import { randomUUID } from 'node:crypto';
import { readdirSync, utimesSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer as everything } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { afterEach, expect, test, vi } from 'vitest';
import { identify } from '../../src/system/processes.js';
import { sandbox } from '../support/sandbox.js';
import { fault, serving, toolsIn, webServer } from '../support/toolbox.js';

const EVERYTHING = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');

afterEach(() => vi.unstubAllEnvs());

const withServers = (mcp_servers) => sandbox({ 'workspace/orchestrator.yaml': { mcp_servers } });

/** The published server as a program that notes its pid in the workspace each time it starts. */
const program = { command: 'sh', args: ['-c', 'echo $$ >> pids; exec "$0" "$1" stdio', process.execPath, EVERYTHING] };
const pidsIn = (box) => box.read('workspace/pids').trim().split('\n').map(Number);

/** A server over streamable HTTP, one for each session. */
async function overHttp(make) {
  const sessions = new Map();
  const web = await webServer(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await make().connect(transport);
    await transport.handleRequest(request, response);
  });
  return { ...web, sessions };
}

const offering = (server, ...names) =>
  overHttp(() => {
    const mcp = new McpServer({ name: server, version: '1' });
    for (const name of names)
      mcp.registerTool(name, {}, () => ({ content: [{ type: 'text', text: `${server} ${name}` }] }));
    return mcp;
  });

test('a program adds its tools, gets only the variables named for it, and ends with the toolbox', async () => {
  vi.stubEnv('DATABASE', 'handed on');
  vi.stubEnv('UNRELATED', 'kept back');
  const box = withServers({ demo: { ...program, env: { PORT: 8 }, pass_env: ['DATABASE'] } });
  const { tools, call, close } = await toolsIn(box);
  expect(tools.get('get-sum').parameters).toMatchObject({ type: 'object', required: ['a', 'b'] });
  expect(await call('get-sum', { a: '2', b: 3 })).toContain('is 5');
  expect(await call('get-tiny-image', {})).toContain('[image/png content, not shown]');
  await expect(call('get-sum', { a: 'two' })).rejects.toMatchObject(fault('other', 'MCP server demo: get-sum failed'));
  const env = JSON.parse(await call('get-env', {}));
  expect([env.PORT, env.DATABASE, env.UNRELATED]).toEqual(['8', 'handed on', undefined]);
  await close();
  expect(pidsIn(box).map(identify)).toEqual([undefined]);
});

test('a later hop starts the program only to call it, once, and again if it dies', async () => {
  const box = withServers({ demo: program });
  await (await toolsIn(box)).close();
  const { call } = await toolsIn(box);
  expect(pidsIn(box)).toHaveLength(1);
  expect(await Promise.all(['a', 'b'].map((message) => call('echo', { message })))).toEqual(['Echo: a', 'Echo: b']);
  expect(pidsIn(box)).toHaveLength(2);

  const cutShort = call('trigger-long-running-operation', { duration: 600, steps: 1 });
  process.kill(pidsIn(box)[1], 'SIGKILL');
  await expect(cutShort).rejects.toMatchObject(fault('other', 'Connection closed'));
  expect(await call('echo', { message: 'c' })).toBe('Echo: c');
  expect(pidsIn(box)).toHaveLength(3);
});

test('over HTTP it is sent its key, a forgotten session is renewed, and the session is ended', async () => {
  vi.stubEnv('DEMO_AUTH', 'open-sesame');
  const { url, requests, sessions } = await overHttp(() => everything().server);
  const { call, close } = await toolsIn(withServers({ demo: { url, api_key_env: 'DEMO_AUTH' } }));
  expect(await call('echo', { message: '清水寺' })).toBe('Echo: 清水寺');
  sessions.clear();
  await expect(call('echo', { message: 'lost' })).rejects.toMatchObject({ kind: 'other' });
  expect(await call('echo', { message: 'again' })).toBe('Echo: again');
  await close();
  expect(sessions.size).toBe(0);
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer open-sesame']));
});

test('a call ends when its signal aborts', async () => {
  const stop = new AbortController();
  const { url } = await overHttp(() => {
    const mcp = new McpServer({ name: 'slow', version: '1' });
    mcp.registerTool('wait', {}, () => new Promise(() => stop.abort(new Error('Stopped'))));
    return mcp;
  });
  const { call } = await toolsIn(withServers({ slow: { url } }));
  await expect(call('wait', {}, stop.signal)).rejects.toThrow(/^Stopped$/);
});

test('a name that clashes or is not valid gets its server in front, and still reaches its own tool', async () => {
  const long = 'x'.repeat(70);
  const a = await offering(
    'a',
    'only',
    'query',
    'read_file',
    'exec_command',
    'checkpoint',
    'db.get',
    'a__db_get',
    long,
  );
  const b = await offering('b', 'query');
  const { tools, call } = await toolsIn(withServers({ a: { url: a.url }, b: { url: b.url } }));
  const names = [...tools.keys()].slice(-9);
  expect(names.slice(0, 5)).toEqual(['only', 'a__query', 'a__read_file', 'a__exec_command', 'a__checkpoint']);
  expect(names.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
  expect(await Promise.all(names.slice(-4).map((name) => call(name, {})))).toEqual([
    'a db.get',
    'a a__db_get',
    `a ${long}`,
    'b query',
  ]);
});

test('`tools` picks among them, and a name that is not there is reported', async () => {
  const { url } = await offering('a', 'one', 'two');
  const { tools } = await toolsIn(withServers({ a: { url, tools: ['two'] } }));
  expect([tools.has('one'), tools.has('two')]).toEqual([false, true]);
  await expect(toolsIn(withServers({ a: { url, tools: ['tow'] } }))).rejects.toThrow(
    'it has no tow. It has: one, two.',
  );
});

test('an old list of tools is asked for again', async () => {
  const { url, sessions } = await offering('a', 'one');
  const box = withServers({ a: { url } });
  await (await toolsIn(box)).close();
  await toolsIn(box);
  expect(sessions.size).toBe(0);
  const folder = join(box.workspace.run, 'mcp');
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), 0, 0);
  await toolsIn(box);
  expect(sessions.size).toBe(1);
});

test.each([
  [{ command: 'no-such-program' }, 'MCP server db (no-such-program) did not start: spawn no-such-program ENOENT'],
  [{ command: 'sh', args: ['-c', 'read request; echo no database >&2; exit 1'] }, 'It printed: no database'],
  [{ command: 'sh', pass_env: ['NOT_SET_HERE'] }, 'needs the environment variable NOT_SET_HERE'],
])('a program that will not start is reported: %j', async (db, message) => {
  await expect(toolsIn(withServers({ db }))).rejects.toMatchObject(fault('permanent', message));
});

test('a program that never answers is ended, with its children', async () => {
  const box = withServers({
    db: { command: 'sh', args: ['-c', 'sleep 600 & echo $! > pids; wait'], timeout_seconds: 1 },
  });
  await expect(toolsIn(box)).rejects.toMatchObject(fault('permanent', 'timed out'));
  expect(pidsIn(box).map(identify)).toEqual([undefined]);
});

test.each([
  [401, 'permanent'],
  [503, 'network'],
])('a server that answers %i is a %s fault', async (status, kind) => {
  const { url } = await serving('', {}, status);
  await expect(toolsIn(withServers({ db: { url } }))).rejects.toMatchObject(fault(kind, `(${url}) did not start`));
});
