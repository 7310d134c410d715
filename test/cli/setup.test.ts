import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { sandboxProblem } from '../../src/sandbox/check.js';
import { CLI_FILE, shellWords } from '../../src/workspace/paths.js';
import { modelServer } from '../support/model-server.js';
import { isLinux } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';

const results = ({ json }) => Object.fromEntries(json.checks.map(({ name, result }) => [name, result]));

test('init makes one test call, keeps the other settings, and stores no key', async () => {
  const server = await modelServer(['ready']);
  const box = sandbox({ 'workspace/orchestrator.yaml': '# mine\nconcurrency: 2\n' }, { MY_PASS: 'sk-private-123456' });
  const { code } = await box.cli(['init', '--base-url', server.url, '--model', 'small', '--key-variable', 'MY_PASS']);
  expect([code, server.requests[0].headers.authorization]).toEqual([0, 'Bearer sk-private-123456']);
  expect(box.read(box.workspace.settingsFile)).toBe(
    `# mine\nconcurrency: 2\nmodel:\n  name: small\n  base_url: ${server.url}\n  api_key_env: MY_PASS\n`,
  );
});

test('init saves nothing that did not answer, or that could be a key', async () => {
  const server = await modelServer([{ status: 401 }]);
  const box = sandbox();
  const codeOf = async (...args) => (await box.cli(['init', ...args])).code;
  expect(await codeOf('--base-url', server.url, '--model', 'small')).toBe(1);
  expect(await codeOf('--base-url', server.url, '--model', 'small', '--key-variable', 'sk-oops-123')).toBe(2);
  expect(await codeOf()).toBe(2);
  expect(existsSync(box.workspace.root)).toBe(false);
});

test('init takes --api, and does not pass a model that could not be an agent', async () => {
  const noTools = { status: 400, body: { error: { message: 'small does not support tools' } } };
  const server = await modelServer([noTools, 'ready']);
  const box = sandbox();
  const { code, stdout } = await box.cli(['init', '--base-url', server.url, '--model', 'small', '--api', 'responses']);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/Saved in .*\n❌ It can read sources, but cannot be an agent/),
  ]);
  expect(server.requests.map(({ api, tools }) => `${api} ${tools?.length}`)).toEqual([
    'responses 1',
    'responses undefined',
  ]);
  expect(box.read(box.workspace.settingsFile)).toContain('api: responses');
});

test('doctor tries each model once, and names the roles that have none', async () => {
  const server = await modelServer(({ model }) => (model === 'stong' ? { status: 404 } : 'ready'));
  const settings = {
    models: { strong: { name: 'large' }, claude: { api: 'anthropic' } },
    roles: { plan: 'stong', review: 'claude', write: 'strong' },
  };
  const report = await sandbox({ 'workspace/orchestrator.yaml': settings }, server.env).cli(['doctor']);
  expect(server.requests.map(({ model }) => model)).toEqual(['scripted', 'large', 'stong']);
  expect(report.stdout).toContain('✅ model strong: large answered');
  expect(report.stdout).toMatch(/❌ model claude: No working model for roles.review.*Set ANTHROPIC_API_KEY/);
  expect(report.stdout).toContain('❌ model stong: No working model for roles.plan, as stong is not under models');
});

test.runIf(isLinux)(
  'init on a terminal first offers the server that is set, and Ctrl-D there is no success',
  async () => {
    const server = await modelServer([]);
    const box = sandbox({}, { ...server.env, TERM: 'xterm', NO_COLOR: '1' });
    const command = `stty cols 100 rows 30; ${shellWords([process.execPath, CLI_FILE, 'init'])}`;
    const terminal = spawn('script', ['-qec', command, '/dev/null'], { env: box.env });
    onTestFinished(() => void terminal.kill());
    let shown = '';
    terminal.stdout.on('data', (text) => {
      shown += text;
      if (shown.includes('Another Chat') && !terminal.stdin.writableEnded) terminal.stdin.end('\x04');
    });
    expect(await once(terminal, 'close')).toEqual([1, null]);
    expect(shown).toMatch(new RegExp(`is set, at ${new URL(server.url).host}\\W+OpenAI`));
  },
);

test('the build leaves the program executable, for a link that npm made before it', () => {
  expect(statSync(CLI_FILE).mode & 0o111).toBe(0o111);
});

test('doctor passes a new machine, says how to set a model, and writes nothing', async () => {
  const box = sandbox();
  const report = await box.cli(['doctor', '--json']);
  expect([report.code, report.json.paths.workspace, existsSync(box.workspace.root)]).toEqual([
    0,
    box.workspace.root,
    false,
  ]);
  expect(results(report)).toEqual({
    workspace: 'ok',
    settings: 'ok',
    model: 'warning',
    skills: 'ok',
    scans: 'ok',
    sandbox: (await sandboxProblem()) ? 'warning' : 'ok',
    trash: 'ok',
  });
  expect(report.stdout).toContain('openclaw-tasks init');
});

test('doctor names each thing that is broken', async () => {
  const server = await modelServer([{ status: 401 }]);
  const files = {
    'workspace/tasks': 'a file',
    'workspace/skills/bad/SKILL.md': '---\nkind: meta\n---\n',
    'home/.local': 'a file',
  };
  const report = await sandbox(files, server.env).cli(['doctor', '--json']);
  expect(report.code).toBe(1);
  expect(results(report)).toMatchObject({ workspace: 'failed', model: 'failed', skills: 'failed' });
  expect(results(report).trash).toBe(isLinux ? 'failed' : 'ok');
});
