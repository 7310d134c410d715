import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { modelServer } from '../../support/model-server.js';
import { sandbox } from '../../support/sandbox.js';

const AGENT = fileURLToPath(new URL('killable-agent.mjs', import.meta.url));

test('an agent that gets SIGKILL in the second tool of a turn repeats only that call', async () => {
  const calls = ['a', 'b', 'c'].map((item) => ({ name: 'work', args: { item } }));
  const server = await modelServer([
    { calls },
    ({ messages }) =>
      messages
        .slice(2)
        .map((one) => one.content)
        .join(', '),
  ]);
  const { env } = sandbox({}, server.env);

  const child = spawn(process.execPath, [AGENT, 'b'], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const closed = once(child, 'close');
  for await (const line of createInterface(child.stdout)) if (line === 'working on b') child.kill('SIGKILL');
  expect(await closed).toEqual([null, 'SIGKILL']);

  const { stdout } = await promisify(execFile)(process.execPath, [AGENT], { env });
  expect(stdout).toBe('working on b\nworking on c\ndid a, did b, did c\n');
});
