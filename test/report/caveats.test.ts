import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { advance } from '../../src/board/advance.js';
import { newProgress } from '../../src/board/progress.js';
import { secondsLeft } from '../../src/board/time-left.js';
import { resume } from '../../src/operations/hosts/resume.js';
import { answer } from '../../src/operations/tasks/intervene.js';
import { steer } from '../../src/operations/tasks/steer.js';
import { renderStatus, status } from '../../src/views/status.js';
import { rig } from './rig.js';

const statusOf = ({ workspace }) => renderStatus(workspace, status(workspace, 'job').groups[0]);

test.each([
  ['en', '⚠️ Criterion not met: ', 'The data has 1.', 'nothing, it has ended incomplete: ', 'Ended incomplete.'],
  ['zh', '⚠️ 验收标准未满足：', '数据里有 1 条。', '无，已结束但不完整：', '已结束，但不完整。'],
])('status and resume name an unmet criterion, in %s', async (language, caveat, reason, next, ending) => {
  const box = rig();
  await box.project([{ name: 'a', data: '- one' }], { language, acceptance: [{ min_items: 500 }] });
  await box.aggregate();
  for (const text of [caveat, reason, next]) expect(statusOf(box)).toContain(text);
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

test("the time left goes by the open hop's own units, and not by an outage", () => {
  const progress = newProgress();
  const add = (second, record) => advance(progress, { at: new Date(second * 1000).toISOString(), ...record });
  const left = (second, completed) => secondsLeft(progress, { completed, total: 100 }, second * 1000);
  add(0, { type: 'hop_start', hop: 1, completed: 50, total: 100 });
  expect([left(20, 60), left(20, 52), left(20, 100)]).toEqual([80, undefined, undefined]);
  add(20, { type: 'server_wait', wait: { kind: 'outage', text: '' } });
  expect(left(30, 60)).toBeUndefined();
  add(3620, { type: 'server_wait' });
  expect(left(3620, 60)).toBe(80);
});
