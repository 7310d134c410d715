import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { recordEvent } from '../../src/board/events.js';
import { project } from '../support/project.js';

test('a large project is shown from its cache, but for the subtasks whose files have changed', async () => {
  const box = await project(Array.from({ length: 100 }, (_, index) => ({ name: `s${index}` })));
  const cache = `${box.workspace.run}/views/${box.scope.project}.json`;
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  const fresh = box.views();
  writeFileSync(cache, readFileSync(cache, 'utf8').replaceAll('"hop":0', '"hop":77'));

  recordEvent(box.subtask('s0'), { type: 'closed', reason: 'Not wanted.' });
  appendFileSync(box.subtask('s1').files.status, '## Subagent Return\ntag: blocked\n');
  appendFileSync(box.subtask('s2').files.data, '- found\n');
  expect(box.views().slice(0, 4)).toMatchObject([
    { state: 'closed', hop: 0 },
    { state: 'blocked', hop: 0 },
    { state: 'waiting', hop: 0 },
    { state: 'waiting', hop: 77 },
  ]);

  writeFileSync(cache, '{"basis":');
  expect(box.views().slice(2)).toEqual(fresh.slice(2));
});
