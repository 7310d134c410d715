import { expect, test } from 'vitest';
import { connectModel } from '../../src/models/connect.js';
import { managed } from '../../src/models/managed.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { modelServer } from '../support/model-server.js';
import { sandbox } from '../support/sandbox.js';

const HELLO = { messages: [{ role: 'user', content: 'Hello' }] };

async function managedModel(script, rules, settingsFile = {}) {
  const { env, requests } = await modelServer(script);
  const settings = loadSettings(sandbox({ 'workspace/orchestrator.yaml': settingsFile }).workspace, env);
  return { ...managed(connectModel(settings, undefined, env), { settings, ...rules }), requests };
}

const patientModel = (script, waitSeconds, onNotice?) =>
  managedModel(script, { retry: { onNotice } }, { breaker: { network_wait_seconds: waitSeconds } });

test('five network faults are five requests', async () => {
  const notices = [];
  const model = await patientModel(Array(5).fill({ status: 503 }), 0, (notice) => notices.push(notice));
  await expect(model.complete(HELLO)).rejects.toMatchObject({ kind: 'network' });
  expect(notices).toEqual([2, 3, 4, 5].map((attempt) => expect.stringContaining(`Try ${attempt} of 5`)));
});

test("the server's Retry-After replaces the usual wait", async () => {
  const model = await patientModel([{ status: 429, headers: { 'retry-after': '0' } }, 'Hi'], 3600);
  expect(await model.complete(HELLO)).toMatchObject({ text: 'Hi' });
});

test.each([400, 401, 413])('a %i is not retried', async (status) => {
  await expect((await patientModel([{ status }], 0)).complete(HELLO)).rejects.toThrow(String(status));
});

test('an abort ends the wait', async () => {
  const stop = new AbortController();
  const model = await patientModel([{ status: 503 }], 3600, () => setImmediate(() => stop.abort(new Error('stopped'))));
  await expect(model.complete({ ...HELLO, signal: stop.signal })).rejects.toThrow('stopped');
});
