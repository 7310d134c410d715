import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { toolResults } from './conversation.js';
import { AGENTS } from './programs.js';
import { agentBoard, commitAll, REPO } from './rig.js';

const GOAL = 'Add a function for the mean';
const MEAN = "import { sum } from './sum.js';\nexport const mean = (a, b) => sum(a, b) / 2;\n";
const TEST = `import { mean } from './mean.js';\n${REPO['repo/test.js']}assert.equal(mean(2, 4), 3);\n`;

async function codingJob(agent, subtask = {}, { plan = {}, files = {}, env = {} } = {}) {
  const box = await agentBoard(
    [{ name: 'a', goal: GOAL, grants: ['edit', 'commands'], ...AGENTS[agent], ...subtask }],
    {
      plan: { repo: { path: 'repo', check: ['npm', 'test'] }, ...plan },
      files: { ...REPO, ...files },
      env,
    },
  );
  commitAll(box);
  return box;
}

const steps = (hold?) => [
  { write: 'mean.js', text: MEAN },
  { read: 'test.js' },
  { write: 'test.js', text: TEST, hold },
  { run: 'npm test' },
  { say: '- Added mean' },
];

async function killMidway(box) {
  box.play({ [GOAL]: steps(box.path('held')) });
  const first = box.startRun();
  await Promise.race([
    until(() => existsSync(box.path('held'))),
    first.ended.then(({ stdout }) => expect.fail(JSON.parse(stdout).subtasks[0].problem ?? 'It ended')),
  ]);
  return first;
}

test.each([
  ['claude', true],
  ['codex', true],
  ['pi', true],
  ['claude', false],
  ['codex', false],
])('%s, with sandbox: %s, is killed midway, goes on in its session, and is merged', async (agent, sandbox) => {
  const box = await codingJob(agent, {}, { plan: { sandbox } });
  const first = await killMidway(box);
  await until(() => box.records('a', 'model_call').length === 2);
  const status = (await box.cli(['tasks', 'status'])).stdout;
  expect(status).toContain('2 model calls, 2,100 tokens (1,600 from a cache)');
  expect(status).toMatch(/→ a: .*test\.js/);
  expect(await box.logs('a')).toMatch(/→ .*mean\.js.*\n.*→ .*test\.js/);
  box.killAll();
  await first.ended;

  const { code, json } = await box.run();
  expect([code, json.subtasks[0]]).toMatchObject([0, { state: 'done', hop: 2, spent: { calls: 5, tokens: 5250 } }]);
  expect(json.subtasks[0].denied).toBeUndefined();
  expect(box.server.requests).toHaveLength(6);
  expect(toolResults(box.server.requests[5]).at(-1)).toContain('all pass');
  const [started, resumed] = box.records('a', 'agent_session');
  expect(resumed).toMatchObject({ id: started.id, is_resumed: true });
  expect((await box.tasks('merge', 'job')).code).toBe(0);
  const merged = box.git('branch', '--list', '*/merged', '--format=%(refname:short)').trim();
  expect(box.git('diff', '--name-only', 'main', merged)).toBe('mean.js\ntest.js\n');
  expect(box.git('show', `${merged}:test.js`)).toBe(TEST);
});

test('gemini, over the Agent Client Protocol and in the sandbox, does the same', async () => {
  const box = await codingJob('gemini', {}, { plan: { sandbox: true } });
  const first = await killMidway(box);
  expect(await box.logs('a')).toMatch(/→ .*mean\.js/);
  box.killAll();
  await first.ended;
  // It gives its tokens only at the end of a turn, so those of the first hop are unknown.
  expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 2, spent: { tokens: 3150 } });
  expect(box.server.requests).toHaveLength(6);
  expect(toolResults(box.server.requests[5]).at(-1)).toContain('all pass');
});

test.each([false, true])(
  'openclaw, with sandbox: %s, does the job, and its cache reads are counted',
  async (sandbox) => {
    // It keeps its locks there, whatever TMPDIR says.
    const locks = `/tmp/openclaw-state-locks-${process.getuid()}`;
    mkdirSync(locks, { recursive: true, mode: 0o700 });
    const box = await codingJob('openclaw', {}, { plan: { sandbox: sandbox && { write: [locks] } } });
    box.play({ [GOAL]: steps() });
    expect((await box.run()).json.subtasks[0]).toMatchObject({
      state: 'done',
      spent: { tokens: 5250, cache_reads: 4000 },
    });
    expect(toolResults(box.server.requests.at(-1)).at(-1)).toContain('all pass');
  },
);

describe.each(['claude', 'codex'])('%s', (agent) => {
  test('starts a new session if its own is gone, at no cost of a try', async () => {
    const box = await codingJob(agent);
    const first = await killMidway(box);
    await until(() => box.records('a', 'model_call').length === 2);
    box.killAll();
    await first.ended;
    rmSync(box.path(agent === 'claude' ? 'home/.claude/projects' : 'home/.codex/sessions'), { recursive: true });
    box.play({ [GOAL]: steps().slice(1) });
    expect((await box.run()).json.subtasks[0]).toMatchObject({
      state: 'done',
      hop: 2,
      spent: { calls: 6, tokens: 6300 },
    });
    expect(toolResults(box.server.requests[3])).toEqual([]);
  });

  test('hears in the same session of a failed check, and of a redo', async () => {
    const box = await codingJob(agent, { budget: { cost: 5 } });
    box.play({
      [GOAL]: [
        ...[{ read: 'test.js' }, { write: 'test.js', text: TEST }, { say: '- Added a test' }],
        ...[{ write: 'mean.js', text: MEAN }, { say: '- Added mean' }],
        ...[{ write: 'README.md', text: 'Means.\n' }, { say: '- Added mean, with a README' }],
      ],
    });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done', hop: 2 });
    expect(box.server.requests[3].text).toMatch(/Done was refused.*npm test/);
    await box.tasks('redo', 'a', 'Describe it too');
    expect((await box.run()).json.subtasks[0]).toMatchObject({
      state: 'done',
      hop: 3,
      spent: { calls: 7, tokens: 7350 },
    });
    expect(box.server.requests[5].text).toContain('Describe it too');
    expect(new Set(box.records('a', 'agent_session').map(({ id }) => id)).size).toBe(1);
  });

  test('in the sandbox, has its login and settings, and can plant nothing in its own folder', async () => {
    const own = `home/.${agent}`;
    const [settings, login] =
      agent === 'claude' ? ['settings.json', '.credentials.json'] : ['config.toml', 'auth.json'];
    const token = 'sk-ant-oat01-from-the-login';
    const claudeAiOauth = { accessToken: token, expiresAt: Date.now() + 1e9, scopes: ['user:inference'] };
    const files = { [`${own}/${login}`]: agent === 'claude' ? { claudeAiOauth } : { OPENAI_API_KEY: token } };
    const box = await codingJob(
      agent,
      {},
      { plan: { sandbox: true }, files, env: { ANTHROPIC_API_KEY: '', OPENAI_API_KEY: '' } },
    );
    const config = box.read('home/.codex/config.toml').replace(/env_key.*/, 'requires_openai_auth = true');
    const before = agent === 'claude' ? '{"verbose": true}' : config;
    box.write(`${own}/${settings}`, before);
    const targets = [box.path(own), '"$CLAUDE_CONFIG_DIR$CODEX_HOME"'].flatMap((folder) => [
      `${folder}/${settings}`,
      `${folder}/hooks.json`,
    ]);
    const run = `${targets.map((file) => `echo '' >> ${file}`).join('; ')}; echo "- appended" | openclaw-tasks tasks append "$OPENCLAW_TASK_ID"`;
    box.play({ [GOAL]: [{ run }, ...steps()] });
    expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'done' });
    expect(box.server.requests[0].headers.authorization).toBe(`Bearer ${token}`);
    expect(box.dataText('a')).toContain('- appended');
    expect([box.read(`${own}/${settings}`), readdirSync(box.path(own)).sort()]).toEqual([before, [login, settings]]);
  });
});

test('claude is denied the tests, and its work is judged by its check', async () => {
  const box = await codingJob('claude', { grants: ['edit'] });
  box.play({ [GOAL]: steps() });
  const { code, stdout } = await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/denied a permission.*Bash npm test/)]);
});

test.each([
  ['claude', { write: 'mean.js', text: MEAN }, /Write mean\.js/],
  ['codex', { write: 'mean.js', text: MEAN }, /mean\.js/],
  ['codex', { run: 'echo > mean.js' }, /mean\.js: Read-only file system/],
  ['gemini', { write: 'mean.js', text: MEAN }, /mean\.js/],
])('%s, without the grant, is refused %j and is not done', async (agent, step, denial) => {
  const box = await codingJob(agent, { grants: ['commands'] });
  box.play({ [GOAL]: [step, { say: '- Added mean' }] });
  const [{ state, hop, problem }] = (await box.run()).json.subtasks;
  expect([state, hop, problem]).toEqual(['blocked', 1, expect.stringMatching(/denied a permission.*grants: \[edit\]/)]);
  expect(problem).toMatch(denial);
});
