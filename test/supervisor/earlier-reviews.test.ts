import { expect, test, vi } from 'vitest';
import { unlessPassedBefore } from '../../src/supervisor/earlier-reviews.js';
import { sandbox } from '../support/sandbox.js';

test('a review that passed just before a kill is not paid for again, unless the work has changed', async () => {
  const subtask = { workspace: sandbox().workspace, sessionKey: 'job-a', plan: { session_key: 'job-a' } };
  const pass = vi.fn(async () => ({ outcome: 'accepted' }));
  const refuse = async () => ({ outcome: 'refused', reason: 'Too short.' });

  await unlessPassedBefore(subtask, 'the work', pass);
  expect(await unlessPassedBefore(subtask, 'the work', pass)).toEqual({ outcome: 'accepted' });
  expect(pass).toHaveBeenCalledTimes(1);

  for (const _ of [1, 2]) expect((await unlessPassedBefore(subtask, 'other work', refuse)).outcome).toBe('refused');
});
