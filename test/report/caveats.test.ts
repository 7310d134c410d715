import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { secondsLeft } from '../../src/board/time-left.js';
import { resume } from '../../src/operations/hosts/resume.js';
import { answer } from '../../src/operations/tasks/intervene.js';
import { steer } from '../../src/operations/tasks/steer.js';
import { renderStatus, status } from '../../src/views/status.js';
import { rig } from './rig.js';

const statusOf = ({ workspace }) => renderStatus(workspace, status(workspace, 'job').groups[0]);

test.each([
  ['en', '⚠️ Criterion not met: ', 'nothing, it has ended incomplete: ', 'Ended incomplete.'],
  ['zh', '⚠️ 验收标准未满足：', '无，已结束但不完整：', '已结束，但不完整。'],
])('status and resume name an unmet criterion, in %s', async (language, caveat, next, ending) => {
  const box = rig();
  await box.project([{ name: 'a', data: '- one' }], { language, acceptance: [{ min_items: 500 }] });
  await box.aggregate();
  for (const text of [caveat, 'The data has 1.', next]) expect(statusOf(box)).toContain(text);
  for (const text of [caveat, ending]) expect(resume(box.workspace).brief).toContain(text);
});

test('status tells of a missing synthesis, of data that has changed by one letter, and of data that has gone', async () => {
  const box = rig();
  await box.project([{ name: 'a', data: '- bug' }], { synthesis: true });
  await box.aggregate();
  expect(statusOf(box)).toMatch(/⚠️ The report has no synthesis: No model is set.*\nNext: nothing, it is finished/);

  const { data } = box.track('a').subtask.files;
  box.age(1, [data]);
  expect(statusOf(box)).not.toContain('has changed');
  writeFileSync(data, box.read(data).replace('bug', 'bag'));
  expect(statusOf(box)).toMatch(/⚠️ The data has changed since the report was written.\nNext: .* aggregate job$/);
  await box.aggregate();
  expect(statusOf(box)).not.toContain('has changed');

  rmSync(data);
  expect(statusOf(box)).toMatch(/⚠️ The data file has gone: a\n.*ended incomplete/s);
});

test('a late note and an answer that nobody asked for are called so, and a waiting subtask names what it waits for', async () => {
  const box = rig();
  await box.project([
    { name: 'a', state: 'waiting', acceptance: [{ contains: 'x' }] },
    { name: 'b', state: 'waiting', depends_on: ['a'] },
  ]);
  expect(statusOf(box)).toMatch(/\| b .*\| after a /);
  expect((await answer(box.workspace, 'b', 'Blue')).notice).toContain('It was not waiting for an answer.');
  box.track('a').record({ type: 'return', tag: 'done', completed: 1, total: 1, next: '', files: [] });
  expect((await steer(box.workspace, 'a', 'Shorter')).message).toContain('only if its work is refused');
  box.track('a').record({ type: 'verdict', state: 'done', failures: 0, refusals: 0 });
  expect(statusOf(box)).toContain('⚠️ Finished before it read your note: a\n');
});

test("the time left goes by the open hop's own units", () => {
  const left = (completed, more) =>
    secondsLeft({ open: { startedAt: 0, ...more }, bestCompleted: 50 }, { completed, total: 100 }, 20_000);
  expect([left(60), left(52), left(100), left(60, { serverWait: { kind: 'outage' } })]).toEqual([
    80,
    undefined,
    undefined,
    undefined,
  ]);
});
