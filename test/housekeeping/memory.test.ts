import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { projectJournal } from '../../src/board/project.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { answer } from '../../src/operations/tasks/intervene.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { rig } from '../report/rig.js';
import { modelServer } from '../support/model-server.js';

const today = '2026-04-26';
const NOTE = `workspace/memory/${today}.md`;
const three = ['a', 'b', 'c'].map((name) => ({ name, data: '- 清水寺' }));
const remembered = async (box) => (await cleanup(box.workspace, {})).memory;

test('two subtasks that went well leave nothing', async () => {
  const box = rig();
  await box.project(three.slice(1));
  await box.aggregate();
  expect(await remembered(box)).toEqual([]);
  expect(box.filesIn(box.workspace.memory)).toEqual([]);
});

test("three leave one short line after the host's own text, once, even across a crash", async () => {
  vi.setSystemTime(`${today}T12:00`);
  onTestFinished(() => void vi.useRealTimers());
  const box = rig({ [NOTE]: 'The host wrote this' });
  await box.project(three, { goal: `分析${'京都'.repeat(100)}` });
  await box.aggregate();
  const [[line], again] = await Promise.all([remembered(box), remembered(box)]);
  expect(line).toMatch(/^- 分析: 分析京都.*…（完成 3\/3；居前：清水寺） → outputs\/job\.md$/);
  expect(line.length).toBeLessThan(100);
  expect(again).toEqual([]);

  const journal = join(box.workspace.journals, 'memory.jsonl');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace(/.*memory_saved.*\n/, ''));
  expect(await remembered(box)).toEqual([]);
  expect(box.read(NOTE)).toBe(`The host wrote this\n\n## ${today} 任务记忆（按需）\n${line}\n`);
});

test('a failure is kept with its cure, and so are lessons and decisions', async () => {
  const box = rig();
  await box.project([
    { name: 'fetch', state: 'blocked', reason: 'A captcha.' },
    { name: 'pick', state: 'need_user', reason: 'Which hotel?' },
  ]);
  box.track('fetch').record({ type: 'skipped', source: 'https://x.example/page' });
  box.track('fetch').record({ type: 'verdict', state: 'done', failures: 0, refusals: 0 });
  await answer(box.workspace, 'pick', 'The cheapest');
  await box.cli(['tasks', 'return', 'pick', '--tag', 'done', '--lesson', 'Use the feed\n# when pages block']);
  projectJournal(box.workspace, 'job').append({ type: 'note', text: 'Prices in yen' });
  expect(await remembered(box)).toEqual([
    '- New failure: fetch: A captcha. → went on without page',
    '- Better way: Use the feed # when pages block',
    '- User preference: Prices in yen',
    '- User preference: Which hotel? → The cheapest',
  ]);
});

test('a delivery that a person confirmed was not tried again, and every failure has a cure', async () => {
  const box = rig();
  await box.project([
    { name: 'post', state: 'blocked', reason: 'No proof.' },
    { name: 'save', state: 'blocked', reason: 'No room.' },
  ]);
  const counts = { failures: 0, refusals: 0 };
  const proof = 'channel=news; message_id=7; location=#news';
  box.track('post').record({ type: 'return', tag: 'done', completed: 1, total: 1, next: '', files: [], proof });
  box.track('post').record({ type: 'verdict', state: 'done', ...counts });
  box.track('save').record({ type: 'verdict', state: 'blocked', reason: 'No room.', cause: 'disk', ...counts });
  expect(await remembered(box)).toEqual([
    '- New failure: post: No proof. → its delivery was confirmed',
    '- New failure: save: No room. → needs a person, then a retry',
  ]);
});

test('many failures write few lines', async () => {
  const box = rig();
  await box.project(
    Array.from({ length: 8 }, (_, n) => ({ name: `s${n}`, state: 'blocked', reason: `${n} ${'x'.repeat(900)}` })),
  );
  const lines = await remembered(box);
  expect(lines.map((line) => line.length < 120)).toEqual([true, true, true]);
});

test('the planner is given the saved preferences, and nothing else from memory', async () => {
  const server = await modelServer(['{"subtasks": [{"name": "a", "goal": "b"}]}']);
  const box = rig({ 'workspace/memory/2026-04-01.md': 'A private remark\r\n- 用户偏好：只看寺庙\r\n' }, server.env);
  await box.project([{ name: 'pick' }]);
  projectJournal(box.workspace, 'job').append({ type: 'note', text: 'Prices in yen' });
  await remembered(box);
  await plan(box.workspace, { goal: '分析并比较多个方案的利弊，然后设计完整的系统架构，最后制定详细的分阶段实施计划' });
  expect(server.requests[0].text).toContain('\n- 只看寺庙\n- Prices in yen\n');
  expect(server.requests[0].text).not.toContain('private');
});
