import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { modelServer } from '../support/model-server.js';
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

test('doctor passes a new machine, says how to set a model, and writes nothing', async () => {
  const box = sandbox();
  const report = await box.cli(['doctor', '--json']);
  expect([report.code, report.json.paths.workspace, existsSync(box.workspace.root)]).toEqual([
    0,
    box.workspace.root,
    false,
  ]);
  expect(results(report)).toEqual({ workspace: 'ok', settings: 'ok', model: 'warning', skills: 'ok', trash: 'ok' });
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
  expect(results(report).trash).toBe(process.platform === 'linux' ? 'failed' : 'ok');
});
