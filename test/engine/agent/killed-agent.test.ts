import { expect, test } from 'vitest';
import { modelServer } from '../../support/model-server.js';
import { sandbox } from '../../support/sandbox.js';

test('an agent that gets SIGKILL in the second tool of a turn repeats only that call', async () => {
  const killOnce = '[ -e killed ] || { touch killed; kill -9 $PPID; }';
  const commands = ['echo a | tee -a log', `echo b | tee -a log; ${killOnce}`, 'echo c | tee -a log'];
  const server = await modelServer([
    { calls: commands.map((command) => ({ name: 'exec_command', args: { command } })) },
    ({ messages }) => messages.flatMap(({ role, content }) => (role === 'tool' ? content.at(-1) : [])).join(),
  ]);
  const box = sandbox({}, server.env);
  const run = () => box.cli(['skills', 'run', 'sub-agent', '--input', 'Go.', '--session', 's', '--grant', 'commands']);

  expect((await run()).code).toBeNull();
  expect(await run()).toMatchObject({ code: 0, stdout: 'a,b,c\n' });
  expect(box.read('log')).toBe('a\nb\nb\nc\n');
});
