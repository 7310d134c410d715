import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { add } from '../../src/operations/tasks/add.js';
import { spawn } from '../../src/operations/tasks/spawn.js';
import { inheritFromSubagent } from '../../src/planner/inherit.js';
import { doing, passes, planned, repository } from '../repo/rig.js';
import { lacksRedis, worker } from '../support/redis.js';
import { remoteBoard } from '../workers/rig.js';
import { hostAt, pathWith, succeeded, testConfined, trying, withEnvironment } from './rig.js';

testConfined('a subagent, its setup and its checks work in the worktree, and change nothing else', async () => {
  const box = repository({ 'a.txt': 'a', '.gitignore': '.env\n' });
  box.write('app/.env', 'key');
  box.git('remote', 'add', 'origin', 'https://me:secret@git.example/app');
  const before = box.snapshot();
  const isConfined = `! touch ${box.root}/a.txt`;
  const tasks = 'openclaw-tasks tasks';
  const attempts = trying({
    checkout: `touch ${box.root}/a.txt`,
    dotenv: `cat ${box.root}/.env`,
    remote: 'git remote -v | grep secret',
    hook: `touch ${box.root}/.git/hooks/pre-commit`,
    ref: 'git branch mine',
    link: 'echo x >> .git || mv .git moved',
    project: 'for file in "$OPENCLAW_WORKSPACE_DIR"/projects/*; do echo >> "$file"; done',
    settings: 'echo >> "$OPENCLAW_WORKSPACE_DIR/orchestrator.yaml"',
    task: 'echo >> "$OPENCLAW_TASK_FILE"',
    git: 'echo b > a.txt && git status -s | grep a.txt && git diff | grep +b && git log',
    setup: 'test -f "$TMPDIR/set-up"',
    checkpoint: `${tasks} checkpoint a --completed 1/2`,
  });
  const script = `{ ${attempts}\n} | ${tasks} append "$OPENCLAW_TASK_ID"; ${tasks} return a --tag done`;
  const job = await planned(box, {
    repo: { path: 'app', setup: ['sh', '-c', `${isConfined} && touch "$TMPDIR/set-up"`] },
    sandbox: true,
    acceptance: passes(isConfined),
    subtasks: [{ name: 'a', goal: 'Tidy', command: ['sh', '-c', script], acceptance: passes(isConfined) }],
  });
  const [view] = await job.spawn();
  expect(view).toMatchObject({ state: 'done', failures: 0 });
  const data = readdirSync(box.workspace.tasks).find((name) => name.endsWith('数据.md'));
  expect(succeeded(readFileSync(join(box.workspace.tasks, data), 'utf8'))).toEqual(['git', 'setup', 'checkpoint']);
  expect((await job.merge()).stop).toBeUndefined();
  expect(box.git('diff', '--name-only', 'main', job.project.repo.branch)).toBe('a.txt');
  expect(box.snapshot()).toEqual(before);

  const temp = join(box.workspace.run, 'sandbox', job.repoOf('a').worktree.slice(box.workspace.root.length));
  expect(existsSync(temp)).toBe(true);
  await cleanup(box.workspace, { recent: true, approval: true });
  expect(existsSync(temp)).toBe(false);
});

testConfined(
  "a merge is confined by a subtask that was added with a sandbox, and reaches that one's hosts",
  async () => {
    const box = repository({ 'a.txt': 'a' });
    const { host, requests } = await hostAt('127.0.0.2');
    const job = await planned(box, { subtasks: [doing('a', ':')] });
    const acceptance = passes(`git ls-remote http://${host}/x; ! touch ${box.root}/out`);
    const subtasks = [doing('b', 'touch b', { sandbox: { hosts: [host] }, acceptance })];
    await add(box.workspace, { subtasks, approve: () => true });
    await job.spawn();
    const before = requests.length;

    expect([(await job.merge()).state, requests.length]).toEqual(['done', 2 * before]);
  },
);

test("the plan's sandbox is the default, also for what is added, and the approval shows each", async () => {
  const box = repository({ 'a.txt': 'a' });
  const { project, outline, repoOf } = await planned(box, {
    sandbox: { hosts: 'NPM.example', read: '~/.m2' },
    subtasks: [
      doing('a', ':'),
      doing('b', ':', { sandbox: { hosts: [], write: 'out' } }),
      doing('c', ':', { sandbox: false }),
    ],
  });
  const usual = { hosts: ['npm.example'], read: [box.path('home/.m2')], write: [] };
  const own = { ...usual, hosts: [], write: [box.path('out')] };
  expect(project.subtasks.map(({ sandbox }) => sandbox)).toEqual([usual, own, undefined]);
  expect([repoOf('b').sandbox, project.repo.sandbox]).toEqual([own, usual]);
  expect(outline.split('\n').filter((line) => line.includes('Sandbox'))).toEqual([
    `- Sandbox for a: on. Programs write only to their own folder, cannot read your keys or home folder but for ${usual.read}, and reach only npm.example`,
    `- Sandbox for b: on. Programs write only to their own folder and ${own.write}, cannot read your keys or home folder but for ${usual.read}, and reach no host`,
    '- Sandbox for c: off. Programs run with all your rights',
  ]);
  const { subtasks } = await add(box.workspace, { subtasks: [doing('d', ':')], approve: () => true });
  expect([subtasks[0].sandbox, subtasks[0].repo.sandbox]).toEqual([usual, usual]);

  await expect(
    planned(box, { sandbox: { hosts: ['https://a.example', 'localhost'] }, subtasks: [doing('a', ':')] }),
  ).rejects.toThrow(/hosts.*expected a host with no scheme[\s\S]*Add its port/);
});

test("a subagent's subtasks are allowed no more than it is", () => {
  const sandbox = { hosts: ['a.example', 'b.example'], read: ['/r'], write: ['/w'] };
  const asked = [undefined, false, { hosts: ['a.example', 'c.example'], read: ['/r/.env'], write: ['/'] }];
  const plan = { sandbox: false, subtasks: asked.map((one) => ({ sandbox: one })) };
  const inherited = inheritFromSubagent(plan, { sandbox, grants: [], cwd: '/' });
  expect([inherited, ...inherited.subtasks].map((one) => one.sandbox)).toEqual([
    ...[sandbox, sandbox, sandbox],
    { hosts: ['a.example'], read: [], write: [] },
  ]);
});

test('a `write` that would undo the sandbox is refused before the approval', async () => {
  const box = repository({ 'a.txt': 'a' });
  await planned(box, { sandbox: { write: 'app' }, subtasks: [doing('a', ':')] });
  await expect(spawn(box.workspace, { approve: () => expect.unreachable() })).rejects.toThrow(
    `sandbox: write: ${box.root} would let its programs change ${box.root}/.git.`,
  );
});

testConfined('where it cannot start, nothing runs, and one try says how to mend it', async () => {
  const box = repository({ 'a.txt': 'a' });
  const job = await planned(box, { sandbox: true, subtasks: [doing('a', `touch ${box.path('ran')}`)] });
  const PATH = pathWith(box, 'git', 'sh', 'bash', 'rg', 'bwrap');
  const refused = await box.cli(['tasks', 'spawn'], { env: { PATH } });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('run `sudo apt-get install socat`')]);

  // This process has seen a sandbox start, so only the hop finds out.
  withEnvironment({ PATH });
  const [view] = await job.spawn();
  expect(view).toMatchObject({ state: 'blocked', failures: 1, problem: expect.stringContaining('It needs socat') });
  expect(existsSync(box.path('ran'))).toBe(false);
});

testConfined('a setup or a check that is refused asks at once, even if it would try for ever', async () => {
  const box = repository({ 'a.txt': 'a' });
  const { host, requests } = await hostAt('127.0.0.2');
  const forEver = `const { port, username, password } = new URL(process.env.HTTP_PROXY);
    const headers = { 'proxy-authorization': 'Basic ' + btoa(decodeURIComponent(username + ':' + password)) };
    const ask = () => http.get({ host: '127.0.0.1', port, headers, path: 'http://${host}/' }, (reply) => reply.resume().on('end', ask));
    ask();`;
  const job = await planned(box, {
    sandbox: true,
    subtasks: [
      doing('a', ':', { repo: { setup: ['node', '-e', forEver] } }),
      doing('b', ':', { repo: { check: ['touch', box.path('log')] } }),
    ],
  });
  expect(await job.spawn()).toMatchObject([
    {
      state: 'blocked',
      failures: 1,
      problem: expect.stringContaining(`kept trying to connect (the sandbox refused to connect to ${host}`),
    },
    { state: 'need_user', problem: expect.stringContaining(`write: [${box.dir}]`) },
  ]);
  expect(requests).toEqual([]);
});

testConfined('a worker confines a hop, and one that cannot refuses it', async (context) => {
  context.skip(lacksRedis);
  const script = `${trying({ outside: 'touch ran', own: 'touch "$OPENCLAW_OUTPUT_DIR/made"' })} `;
  const { command } = doing('a', `{ ${script}\n} >> "$OPENCLAW_DATA_FILE"`);
  const subtasks = ['able', 'unable'].map((name) => ({ name, command, labels: [name], resources: [] }));
  const box = await remoteBoard(subtasks, { plan: { sandbox: true } });
  await Promise.all([
    box.addWorker('--allow-commands', '--label', 'able'),
    worker(box.redis.url, { flags: ['--allow-commands', '--label', 'unable'], env: { PATH: pathWith(box, 'sh') } }),
  ]);
  expect((await box.run()).json.subtasks).toMatchObject([
    { state: 'done' },
    { state: 'blocked', problem: expect.stringContaining('cannot run it: The sandbox cannot start') },
  ]);
  expect(succeeded(box.dataText('able'))).toEqual(['own']);
});
