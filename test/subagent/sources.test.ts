import { expect, test, vi } from 'vitest';
import { answer } from '../../src/operations/tasks/intervene.js';
import { board, counts, states } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { quickBoard } from '../support/quick-board.js';
import { ASKER, metaSkill } from '../support/skills.js';
import { serving, webServer } from '../support/toolbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const harvest = (sources) => ({ name: 'h', skill: 'harvest', input: 'FACT-\\w+', sources });

test('a missing, wrong or unreadable source is never replaced: the rest is finished, then one question names them', async () => {
  const { url } = await webServer(({ url: path }, response) =>
    response.writeHead(path === '/ok' ? 200 : 404, { 'content-type': 'text/html' }).end('<p>FACT-web</p>'),
  );
  const files = {
    'wrong.md': 'FACT-wrong',
    'photo.png': Buffer.from([0x89, 0x50, 0, 0xff]),
    'right.md': 'Ctrip FACT-right',
  };
  const sources = [
    `${url}/gone`,
    { source: 'wrong.md', mark: 'Ctrip' },
    'photo.png',
    `${url}/ok`,
    { source: 'right.md', mark: 'Ctrip' },
  ];
  const box = board([harvest(sources)], { files });
  const first = await box.run();
  expect(counts(first)).toEqual({ 'FACT-web': 1, 'FACT-right': 1 });
  expect(first.json.subtasks[0]).toMatchObject({ state: 'need_user', hop: 1, completed: 2, total: 5 });
  expect(first.json.subtasks[0].problem).toMatch(/\/gone.*\n.*wrong.md: does not hold its mark.*\n.*photo.png/);
  expect(box.dataText('h')).toContain(`"source":"${url}/ok"`);

  expect((await box.tasks('skip', 'h', 'other.md')).code).toBe(2);
  for (const source of [`${url}/gone`, 'photo.png']) await box.tasks('skip', 'h', source);
  box.write('wrong.md', 'Ctrip FACT-mended');
  const second = await box.run();
  expect([second.code, counts(second)]).toEqual([0, { 'FACT-web': 1, 'FACT-right': 1, 'FACT-mended': 1 }]);
  expect(box.read(second.json.output)).toMatch(/Skipped sources:\n> - h: .*\/gone\n> - h: .*photo.png/);
});

test('a source that stays down trips the breaker and can be skipped, and one that is forbidden blocks at once', async () => {
  const { url, requests } = await serving('', {}, 503);
  const { url: locked } = await serving('', {}, 403);
  const box = quickBoard([harvest([url, 'a.md']), { ...harvest([locked]), name: 'locked' }], {
    files: { 'a.md': 'FACT-a' },
    settings: { breaker: { limit: 3, network_wait_seconds: 0 } },
  });
  const result = await box.run();
  expect([requests.length, counts(result)]).toEqual([3, { 'FACT-a': 1 }]);
  expect(result.json.subtasks).toMatchObject([
    { state: 'blocked', failures: 3, problem: expect.stringContaining(url) },
    { state: 'blocked', hop: 1 },
  ]);
  expect(box.read(result.json.subtasks[0].files.status)).toContain('❌ Paused: 3 failures in a row');
  expect((await box.tasks('skip', 'h', url)).json.state).toBe('waiting');
});

test("a MetaSkill with no sources works on its dependencies' data", async () => {
  const subtasks = [harvest(['a.md']), { name: 'again', skill: 'harvest', input: 'FACT-(\\w+)', depends_on: ['h'] }];
  expect(counts(await quickBoard(subtasks, { files: { 'a.md': 'FACT-a' } }).run())).toEqual({ 'FACT-a': 1, a: 1 });
});

test('a question in a skill is need_user, and the answer resumes it without repeating a step', async () => {
  const box = quickBoard([{ name: 'q', skill: 'asker' }], {
    files: { 'workspace/skills/asker/SKILL.md': ASKER },
    env: (await modelServer(['shoes'])).env,
  });
  expect((await box.run()).json.subtasks[0]).toMatchObject({
    state: 'need_user',
    problem: expect.stringContaining('size'),
  });
  await answer(box.workspace, 'q', 'size: large');
  expect(states(await box.run())).toEqual({ q: 'need_user' });
  await answer(box.workspace, 'q', 'size: 42');
  expect(counts(await box.run())).toEqual({ 'shoes 42': 1 });
});

test('a refused done does not repeat a side effect unasked', async () => {
  const pay = { id: 'pay', kind: 'llm_chat', side_effect: 'external_paid_submit', with: { task: 'Pay' } };
  const skill = metaSkill([pay]);
  const options = { files: { 'workspace/skills/payer/SKILL.md': skill }, env: (await modelServer(['paid'])).env };
  expect(
    states(await quickBoard([{ name: 'p', skill: 'payer', acceptance: [{ min_items: 1 }] }], options).run()),
  ).toEqual({
    p: 'need_user',
  });
});
