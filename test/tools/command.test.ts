import { afterEach, expect, test, vi } from 'vitest';
import { identify } from '../../src/system/processes.js';
import { addSecret } from '../../src/system/secrets.js';
import { sandbox } from '../support/sandbox.js';
import { fault, toolsIn } from '../support/toolbox.js';

afterEach(() => vi.unstubAllEnvs());

const exec = async (box, args) => (await toolsIn(box, { grants: ['commands'] })).call('exec_command', args);

test('a command gets its input, variables and folder', async () => {
  const box = sandbox({ 'sub/a.txt': 'A' });
  const args = { command: 'cat - a.txt; echo $N >&2\n', timeout: '20', stdin: '寺', env: { N: 3 }, workdir: 'sub' };
  expect(await exec(box, args)).toBe('exit_code=0\n寺A\n[stderr]\n3');
  await expect(exec(box, { command: 'true', workdir: 'no' })).rejects.toThrow('is not a folder');
});

test('a command that fails is a failure, with its output', async () => {
  await expect(exec(sandbox(), { command: 'echo why; exit 3' })).rejects.toMatchObject(
    fault('other', 'exit_code=3\nwhy'),
  );
});

test('a time-out ends the command and its children', async () => {
  const box = sandbox();
  await expect(exec(box, { command: 'sleep 600 & echo $! > pid; wait', timeout: 1 })).rejects.toThrow(
    'timed out after 1 s',
  );
  expect(identify(Number(box.read('pid')))).toBeUndefined();
});

test('keys are kept out of its environment and its output', async () => {
  const secret = 'made-up-0123456789';
  addSecret(secret);
  const hidden = {
    OPENAI_API_KEY: 'a',
    AWS_SECRET_ACCESS_KEY: 'b',
    PGPASSWORD: 'c',
    MINE: 'd',
    DB: 'postgres://u:p@db/x',
    COPY: secret,
  };
  for (const [name, value] of Object.entries({ ...hidden, MONKEY: 'kept' })) vi.stubEnv(name, value);
  const box = sandbox({ 'workspace/orchestrator.yaml': 'model: {api_key_env: MINE}', key: secret });
  const command = `echo $${Object.keys(hidden).join(' $')} $MONKEY; cat key`;
  expect(await exec(box, { command })).toBe('exit_code=0\nkept\n[redacted]');
});
