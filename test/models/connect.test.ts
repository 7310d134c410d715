import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { connectModel, hasModel, NO_MODEL } from '../../src/models/connect.js';
import { samplingOf, tuningFor } from '../../src/models/tuning.js';
import { PACKAGE_ROOT } from '../../src/workspace/paths.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

const HELLO = { messages: [{ role: 'user', content: 'Hello' }] };
const settingsFor = (env, model = {}) =>
  loadSettings(sandbox({ 'workspace/orchestrator.yaml': { model } }).workspace, env);

test.each([
  [{}],
  [{ OPENAI_API_KEY: 'key' }],
  [{ OPENCLAW_MODEL: 'm' }],
  [{ OPENCLAW_MODEL: 'm', OPENAI_API_KEY: ' ' }],
  [{ OPENAI_BASE_URL: 'http://127.0.0.1/v1', OPENAI_API_KEY: 'key' }],
])('no model is set by %j', (env) => {
  expect(hasModel(settingsFor(env), env)).toBe(false);
  expect(() => connectModel(settingsFor(env), undefined, env)).toThrow(
    expect.objectContaining({ kind: 'permanent', message: NO_MODEL }),
  );
});

test.each([[{ OPENAI_API_KEY: 'key' }], [{ OPENAI_BASE_URL: 'http://127.0.0.1/v1' }]])(
  'a name and %j set one',
  (env) => {
    expect(hasModel(settingsFor(env, { name: 'm' }), env)).toBe(true);
  },
);

test('another name picks another model on the same server', async () => {
  const { env, requests } = await modelServer(['Hi']);
  const model = connectModel(settingsFor(env, { context_tokens: 9000 }), 'small', env);
  await model.complete(HELLO);
  expect([model.name, model.contextTokens, requests[0].model]).toEqual(['small', 9000, 'small']);
});

test("OpenAI's own servers get max_completion_tokens from the start", () => {
  const sent = (url) => samplingOf({ maxTokens: 5 }, tuningFor({ url }));
  expect(sent('https://api.openai.com/v1')).toEqual({ max_completion_tokens: 5 });
  expect(sent('http://localhost:11434/v1')).toEqual({ max_tokens: 5 });
});

test('the Agents SDK is given no trace to export', async () => {
  const sdk = await import('@openai/agents');
  const seen = [];
  const note = async (item) => void seen.push(item);
  const idle = async () => {};
  // This replaces the exporter, so nothing could leave the machine. The SDK turns tracing off by itself under test.
  sdk.setTraceProcessors([
    { onTraceStart: note, onTraceEnd: note, onSpanStart: note, onSpanEnd: note, shutdown: idle, forceFlush: idle },
  ]);
  sdk.setTracingDisabled(false);
  onTestFinished(() => sdk.setTracingDisabled(true));
  const { env } = await modelServer(['Hi']);
  await connectModel(settingsFor(env, { runtime: 'agents-sdk' }), undefined, env).complete(HELLO);
  expect(seen).toEqual([]);
  await sdk.withTrace('the host program', idle);
  expect(seen).not.toEqual([]);
});

test('without the Agents SDK installed, the native runtime works and the other says what to install', async () => {
  const { env } = await modelServer(['Hi']);
  const box = sandbox({}, env);
  for (const part of ['package.json', 'dist', 'skills', 'templates'])
    cpSync(join(PACKAGE_ROOT, part), box.path(`package/${part}`), { recursive: true });
  const argv = [box.path('package/dist/cli/main.js'), 'skills', 'run', 'sub-agent', '--input', 'Hello'];
  const run = () => promisify(execFile)(process.execPath, argv, { env: box.env });

  expect((await run()).stdout).toBe('Hi\n');
  box.write('workspace/orchestrator.yaml', { model: { runtime: 'agents-sdk' } });
  await expect(run()).rejects.toMatchObject({ stderr: expect.stringContaining('npm install @openai/agents') });
});
