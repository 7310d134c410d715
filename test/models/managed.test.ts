import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectModel } from '../../src/models/connect.js';
import { managed } from '../../src/models/managed.js';
import { ProjectSlots } from '../../src/models/slots.js';
import { openStopper } from '../../src/system/time-limit.js';
import { loadSettings } from '../../src/workspace/settings.js';
import { hang, modelServer } from '../support/model-server.js';
import { sandbox, until } from '../support/sandbox.js';

const HELLO = { messages: [{ role: 'user', content: 'Hello' }] };
const USAGE = { prompt_tokens: 900, completion_tokens: 100 };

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

test.each([
  ['a refusal', { message: { refusal: 'I cannot.' } }],
  ['a filtered reply', { content: 'Half', finish: 'content_filter' }],
  ['a reply that was broken off', { content: 'Half', finish: 'error' }],
  ['usage with no choices', { status: 200, body: { choices: [], usage: USAGE } }],
])('%s is charged', async (_name, reply) => {
  const calls = [];
  const prices = { scripted: { input: 1000, output: 2000 } };
  const model = await managedModel([{ ...reply, usage: USAGE }], { charge: (call) => calls.push(call) }, { prices });
  await expect(model.complete(HELLO)).rejects.toMatchObject({ name: 'Fault' });
  expect(calls).toMatchObject([{ type: 'model_call', model: 'scripted', input: 900, output: 100, cost: 1.1 }]);
});

test('a request that the server turned away is not charged, and frees its slot', async () => {
  const calls = [];
  const slots = new ProjectSlots(sandbox().workspace, 'job', 1);
  const model = await managedModel([{ status: 400 }, 'Hi'], { slots, charge: (call) => calls.push(call) });
  await expect(model.complete(HELLO)).rejects.toThrow('400');
  await model.complete(HELLO);
  slots.close();
  expect(calls).toHaveLength(1);
});

test('a call that waits to try again holds no slot', async () => {
  const stop = new AbortController();
  const slots = new ProjectSlots(sandbox().workspace, 'job', 1);
  const settings = { breaker: { network_wait_seconds: 3600 } };
  const model = await managedModel([{ status: 503 }, 'Hi'], { slots, retry: {} }, settings);
  const first = model.complete({ ...HELLO, signal: stop.signal });
  expect(await model.complete(HELLO)).toMatchObject({ text: 'Hi' });
  stop.abort(new Error('stopped'));
  await expect(first).rejects.toThrow('stopped');
  slots.close();
});

test("the wait for a slot counts against no time limit, and the call's own time does", async () => {
  const slots = new ProjectSlots(sandbox().workspace, 'job', 1);
  const model = await managedModel(hang, { slots }, { model: { timeout_seconds: 0.3 } });
  const free = await slots.take();
  const run = openStopper(undefined, { seconds: 0.1, reason: new Error('the run timed out') });
  const step = openStopper(run.signal, { seconds: 0.2, reason: new Error('the step timed out') });
  const ended = vi.fn();
  const call = model.complete({ ...HELLO, signal: step.signal }).finally(ended);
  await sleep(400);
  expect(ended).not.toHaveBeenCalled();
  free();
  await expect(call).rejects.toThrow('the run timed out');
  step.close();
  slots.close();
});

test('1,024 calls share one signal without a warning, and its abort ends them all and frees their slots', async () => {
  const warned = vi.fn();
  process.on('warning', warned);
  onTestFinished(() => void process.off('warning', warned));
  const stop = new AbortController();
  const slots = new ProjectSlots(sandbox().workspace, 'job', 32);
  const model = await managedModel(hang, { slots });
  const calls = Array.from({ length: 1024 }, () => model.complete({ ...HELLO, signal: stop.signal }).catch(String));
  await until(() => model.requests.length === 32);
  stop.abort('stopped');
  expect(new Set(await Promise.all(calls))).toEqual(new Set(['stopped']));
  await Promise.all(Array.from({ length: 32 }, () => slots.take()));
  slots.close();
  expect([model.requests.length, warned.mock.calls]).toEqual([32, []]);
});
