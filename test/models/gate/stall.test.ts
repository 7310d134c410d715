import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { connectModel } from '../../../src/models/connect.js';
import { managed } from '../../../src/models/managed.js';
import { loadSettings } from '../../../src/workspace/settings.js';
import { sandbox } from '../../support/sandbox.js';

const say = (content) => ({ messages: [{ role: 'user', content }] });
const event = (delta, finish_reason?) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const open = (out) => out.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
const finish = (out) => out.end(`${event({ content: 'Done' }, 'stop')}data: [DONE]\n\n`);
const whole = (out) => {
  open(out);
  finish(out);
};

/** Each of `answers` writes to one response. */
async function modelOf(answers, limits) {
  const server = createServer((incoming, out) => incoming.resume().on('end', () => answers.shift()(out)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const env = { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`, OPENCLAW_MODEL: 'scripted' };
  const { workspace } = sandbox({
    'workspace/orchestrator.yaml': { model: limits, breaker: { network_wait_seconds: 0 } },
  });
  const settings = loadSettings(workspace, env);
  return managed(connectModel(settings, undefined, env), { settings, gate: { run: workspace.run } });
}

const STALLS = {
  'before its headers': () => {},
  'after its headers': open,
  'in the middle': (out) => {
    open(out);
    out.write(event({ content: 'Half' }));
  },
};

test.each(Object.keys(STALLS))('a stream that stalls %s is ended, and sent again', async (when) => {
  const answers = [whole, STALLS[when], whole];
  const model = await modelOf(answers, { stall_seconds: 0.2 });
  await model.complete(say('First'));
  expect((await model.complete(say('Second'))).text).toBe('Done');
  expect(answers).toEqual([]);
});

test('the first call to stall names the setting', async () => {
  const model = await modelOf([STALLS['in the middle']], { stall_seconds: 0.1 });
  await expect(model.complete(say('First'))).rejects.toThrow(/sent nothing for 1 s.*model.stall_seconds/);
});

test.each([
  [{ timeout_seconds: 0.3 }, /timed out after 0.3 s.*model.timeout_seconds/],
  [{ stall_seconds: 0.05 }, /sent nothing for .*model.stall_seconds/],
])('keep-alives do not outlast %j', async (limits, message) => {
  const ping = async (out) => {
    for (open(out); !out.destroyed; await sleep(20)) out.write(': ping\n\n');
  };
  const model = await modelOf([ping], limits);
  await expect(model.complete(say('First'))).rejects.toThrow(message);
});

test('a long prompt may be read in silence', async () => {
  const slow = async (out) => {
    open(out);
    await sleep(600);
    finish(out);
  };
  const model = await modelOf([slow], { stall_seconds: 0.4 });
  expect((await model.complete(say('word '.repeat(10_000)))).text).toBe('Done');
});
