import { expect, test, vi } from 'vitest';
import { borrowTools, lendTools } from '../../src/tools/lent-tools.js';
import { sandbox } from '../support/sandbox.js';

test('a lent tool runs for a subagent, and not for a caller without its token', async () => {
  const box = sandbox();
  const scope = { workspace: box.workspace, project: 'job' };
  const run = vi.fn(async () => 'ran');
  await lendTools(scope, [{ name: 'own', description: '', parameters: {}, run }], async () => {
    const { port } = JSON.parse(box.read('workspace/run/lent-tools/job.json')).lender;
    const reply = await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: '{"name":"own","args":{}}' });
    expect([reply.status, await borrowTools(scope).get('own').run({})]).toEqual([403, 'ran']);
  });
  expect(run).toHaveBeenCalledOnce();
});
