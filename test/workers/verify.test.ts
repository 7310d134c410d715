import { expect, test } from 'vitest';
import { modelServer } from '../support/model-server.js';
import { lacksRedis } from '../support/redis.js';
import { remoteBoard } from './rig.js';

test.skipIf(lacksRedis)('a worker is sent the claims that stand', async () => {
  const model = await modelServer(({ text }) =>
    JSON.stringify({ reason: 'Read.', verdict: text.includes('answer: pad') ? 'refuted' : 'supported' }),
  );
  const harvest = { skill: 'harvest', input: '^- (.+)$' };
  const box = await remoteBoard(
    [
      { name: 'read', ...harvest, sources: ['a.md'] },
      { name: 'check', verify: 'read' },
      { name: 'copy', ...harvest, depends_on: ['check'] },
    ],
    { files: { 'a.md': '- zod\n- pad\n' } },
  );
  // The verifier runs on the board's machine, so only that has a model.
  Object.assign(box.env, model.env);
  await box.addWorker();
  await box.run();
  expect(box.dataText('copy').match(/^- .*/gm)).toEqual(['- zod']);
  expect(box.journal('copy').some(({ type }) => type === 'hop_queued')).toBe(true);
});
