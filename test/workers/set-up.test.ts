import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readProject } from '../../src/board/project.js';
import { retry } from '../../src/operations/tasks/intervene.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { parseAddress } from '../../src/workers/address.js';
import { board, counts, states } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { isLinux, processesOf, started } from '../support/processes.js';
import { shell } from '../support/project.js';
import { endsWithTest, freePort, lacksRedis, redisServer, sayIfSkipped, worker } from '../support/redis.js';
import { sandbox, until } from '../support/sandbox.js';
import { served } from '../web/served.js';
import { ECHO, metaSkill, remoteBoard, sourcesNamed, viewsByName } from './rig.js';

const harvest = { skill: 'harvest', input: '\\w+', sources: ['a.md'], resources: [] };

test('a URL is read as people write it, and one that cannot be read is not repeated', () => {
  expect(parseAddress(' rediss://me:p%40ss:w%rd@[::1]:7000/2\n')).toMatchObject({
    url: 'rediss://me@[::1]:7000/2',
    ...{ host: '::1', port: 7000, db: 2, isTls: true, username: 'me' },
  });
  expect(parseAddress('REDIS://:p@ss%2F@queue.lan')).toMatchObject({ url: 'redis://queue.lan', password: 'p@ss/' });
  for (const text of ['redis://:hunter2/x@host', 'redis://:hunter2#@host', 'host:6379', 'http://:hunter2@host', '']) {
    expect(() => parseAddress(text)).toThrow(/^--redis: expected redis:(?!.*hunter2)/);
  }
});

test('a Redis that is not there, missing packages and a slip each give a clear error, without the password', async () => {
  const url = `redis://:hunter2@127.0.0.1:${await freePort()}`;
  const box = board([{ name: 'h', ...harvest }], { files: sourcesNamed('a') });
  const [spawned, slip] = await Promise.all([
    box.run('--redis', url, '--detach'),
    box.tasks('status', `--redis=${url}`),
  ]);
  expect([spawned.code, slip.code]).toEqual([1, 2]);
  expect(spawned.json.error).toMatch(
    /^Cannot use Redis at redis:\/\/127.0.0.1:\d+: ECONNREFUSED. Check that it is running/,
  );
  expect(JSON.stringify([spawned, slip])).not.toContain('hunter2');

  for (const part of ['dist', 'templates', 'skills', 'package.json'])
    cpSync(join(PACKAGE_ROOT, part), box.path(`bare/${part}`), {
      recursive: true,
      filter: (from) => !from.endsWith('cmaps'),
    });
  const bare = started([process.execPath, box.path('bare/dist/cli/main.js'), 'worker', '--redis', url], {
    env: box.env,
  });
  expect((await bare.child.stderr.toArray()).join('')).toMatch(/^error: --redis needs the packages bullmq and ioredis/);
  expect((await bare.ended)[0]).toBe(2);
});

sayIfSkipped('the tests of labels, refusals, passwords and TLS');

describe.skipIf(lacksRedis)('with Redis', () => {
  test('a subtask waits for its label and holds up no other, and a worker refuses what it may not run', async () => {
    const box = await remoteBoard(
      [
        { name: 'gpu', ...harvest, labels: 'GPU' },
        { name: 'plain', ...harvest },
        { name: 'command', command: shell('log ran; tag done'), resources: [] },
        { name: 'granted', ...harvest, grants: ['commands'] },
        { name: 'edited', ...harvest, skill: 'echo' },
      ],
      { files: { ...ECHO, ...sourcesNamed('a') } },
    );
    await worker(box.redis.url, {
      files: metaSkill('echo', [{ id: 'ask', kind: 'llm_chat', with: { task: 'Other' } }]),
    });
    await plan(box.workspace, { file: box.path('plan.yaml') });
    const page = await served(box);
    const start = () => page.act('start', { project: 'job' });
    expect((await start()).error).toMatch(/^gpu has labels.*tasks spawn job --redis URL/);
    const running = box.startRun('--concurrency', '1');
    await until(() => running.output.stderr.includes('edited') && box.statusText('edited').includes('tag: blocked'));
    expect(viewsByName(box)).toMatchObject({
      gpu: { state: 'waiting', hop: 0, problem: 'No worker has the label gpu. Waiting for one.' },
      plain: { state: 'done' },
      command: { state: 'blocked', problem: expect.stringContaining('--allow-commands') },
      granted: { state: 'blocked', problem: expect.stringContaining('--allow-commands') },
      edited: { state: 'blocked', problem: expect.stringMatching(/its skill echo .* is not the board's/) },
    });
    expect(box.events()).toEqual([]);
    expect((await start()).error).toMatch(/still running/);

    await retry(box.workspace, 'command');
    await until(() => box.journal('command').filter(({ type }) => type === 'verdict').length === 2);
    await box.addWorker('--label', 'Gpu', '--allow-commands');
    await running.ended;
    // Each goes to the worker that can run it, though the other is there too.
    for (const name of ['command', 'granted']) await retry(box.workspace, name);
    // The page can name no Redis, and so keeps to the last.
    await start();
    expect(states(await box.tasks('status', '--watch'))).toMatchObject({
      gpu: 'done',
      command: 'done',
      granted: 'done',
    });
    expect(box.journal('granted').filter(({ type }) => type === 'hop_taken')).toHaveLength(2);

    await box.redis.kill();
    const { id, hop } = (await page.read('rows', { project: 'job' })).at(-1);
    expect((await page.act('retry', { id, hop })).message).toMatch(/^Noted, but job is paused. Cannot use Redis/);
    await page.act('close', { id });
    expect((await box.tasks('spawn')).stderr).toContain('job last ran on workers, and now runs on this machine');
    expect(readProject(box.workspace, 'job').redis).toBeUndefined();
  });

  test('a hop that waits in the queue does not time out, and is queued again when Redis loses it', async () => {
    const box = await remoteBoard([{ name: 'h', command: shell('tag done'), timeout_seconds: 1 }]);
    const redis = box.redis.client();
    // A worker that offers itself and takes nothing.
    const offer = { slots: 1, labels: [], runsCommands: true, skills: [] };
    await redis.multi().set('openclaw:worker:idle', JSON.stringify(offer)).sadd('openclaw:workers', 'idle').exec();
    const running = box.startRun();
    await until(async () => (await redis.keys('openclaw:hop:*')).length === 1);
    const { at } = box.journal('h').find(({ type }) => type === 'hop_queued');
    await redis.flushall();
    await until(() => /No worker is connected/.test(viewsByName(box).h.problem) && Date.now() > Date.parse(at) + 1500);
    await box.addWorker('--allow-commands');
    await running.ended;
    // On a busy machine, its second may run out once it has been taken.
    expect(box.journal('h').filter(({ type, hop }) => type === 'hop_taken' && hop === 1)).toHaveLength(1);
  });

  test('a password and TLS work, in the background too, and no key or password gets out', async () => {
    const keys = sandbox();
    const [cert, key] = [keys.path('cert.pem'), keys.path('key.pem')];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const password = 'p@ss/w';
    const tlsPort = await freePort();
    const tls = ['--tls-port', tlsPort, '--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no'];
    const server = await redisServer([...tls, '--requirepass', password]);
    const url = `rediss://:${encodeURIComponent(password)}@127.0.0.1:${tlsPort}/3`;
    const trust = { NODE_EXTRA_CA_CERTS: cert };
    const refusals = await Promise.all([
      keys.cli(['worker', '--redis', url]),
      keys.cli(['worker', '--redis', url.replace('p%40ss', 'wrong')], { env: trust }),
      keys.cli(['worker', '--redis', server.url]),
    ]);
    expect(refusals).toMatchObject([
      { code: 1, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') },
      { code: 1, stderr: expect.stringContaining('refused the user or the password') },
      { code: 1, stderr: expect.stringContaining('it needs a password') },
    ]);

    let traffic = '';
    const monitor = await server.client({ password }).monitor();
    monitor.on('monitor', (_time, words) => {
      traffic += words.join(' ');
    });
    const model = await modelServer(({ headers }) => `- ${headers.authorization}`);
    const boardKey = 'sk-board-0123456789';
    const leak =
      'echo "$OPENAI_API_KEY" > "$OPENCLAW_WORKSPACE_DIR/outputs/$OPENCLAW_TASK_ID/key"; data "- $OPENAI_API_KEY"';
    const box = board(
      [
        {
          name: 'read',
          skill: 'echo',
          sources: ['a.md'],
          acceptance: [{ command: ['sh', '-c', 'env > workspace/env'] }],
        },
        {
          name: 'leak',
          command: shell(`mkdir -p "$OPENCLAW_WORKSPACE_DIR/outputs/$OPENCLAW_TASK_ID"; ${leak}; env; tag done`),
        },
      ],
      { files: { ...ECHO, 'a.md': `Its key is ${boardKey}` }, env: { ...trust, OPENAI_API_KEY: boardKey } },
    );
    endsWithTest(box);
    const detached = await box.run('--redis', url, '--detach');
    expect(detached.stderr).not.toContain('needs a model');
    const one = await worker(url, { flags: ['--allow-commands'], files: ECHO, env: { ...trust, ...model.env } });
    const commands = isLinux ? [box, one].flatMap(processesOf) : [];
    await box.tasks('status', '--watch');
    expect(counts(await box.tasks('aggregate'))).toEqual({ 'Bearer [redacted]': 1, '[redacted]': 1 });
    monitor.disconnect();

    expect(traffic).toContain('Its key is [redacted]');
    const workerKey = model.env.OPENAI_API_KEY;
    for (const secret of [boardKey, workerKey, btoa(`${workerKey}\n`)]) expect(traffic).not.toContain(secret);
    const files = readdirSync(box.workspace.root, { recursive: true })
      .map((name) => join(box.workspace.root, name))
      .filter((file) => existsSync(file) && statSync(file).isFile());
    for (const name of ['/key', '/env']) expect(files.some((file) => file.endsWith(name))).toBe(true);
    const shown = JSON.stringify([
      refusals,
      detached,
      one.output,
      commands,
      files.map((file) => readFileSync(file, 'utf8')),
    ]);
    for (const secret of [password, encodeURIComponent(password), workerKey]) expect(shown).not.toContain(secret);
  });
});
