import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { rescue } from '../../src/operations/hosts/rescue.js';
import { resume } from '../../src/operations/hosts/resume.js';
import { assess } from '../../src/operations/tasks/assess.js';
import { plan as planProject } from '../../src/operations/tasks/plan.js';
import { isGoAhead } from '../../src/system/consent.js';
import { board, script } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { shell } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

describe('resume', () => {
  test('tells what is done, running and waiting, and its commands lead to the report', async () => {
    const box = board([
      { name: 'quick', resources: [], command: shell("data '- a'; tag done") },
      { name: 'slow', depends_on: ['quick'], command: shell('log slow; gate go; tag done') },
      {
        name: 'asks',
        depends_on: ['slow'],
        command: script("tag(hop > 1 ? 'done' : 'need_user', { next: 'Which year?' })"),
      },
    ]);
    const tasks = (...args) => cliHere(box, ['tasks', ...args, '--json']);
    const next = async () => (await tasks('resume')).json.next;
    await tasks('plan', '--file', box.path('plan.yaml'));
    expect(await next()).toBe('openclaw-tasks tasks spawn job');
    await box.tasks('spawn', '--yes', '--detach');
    await box.event('slow');
    appendFileSync(box.fileOf('quick', '数据'), '- more\n'.repeat(100_000));

    const { stdout } = await cliHere(box, ['tasks', 'resume']);
    expect(stdout).toContain(
      'Goal: Do the job\nDone, do not redo: quick\nRunning now, do not start again:\n- slow 0/1\n',
    );
    expect(stdout).toContain('Waiting:\n- asks 0/1, on slow\n');
    expect(stdout).toMatch(/\nNext: openclaw-tasks tasks wait job\n$/);
    expect(stdout.length).toBeLessThan(700);
    expect(await tasks('wait', '--timeout', '0')).toMatchObject({ code: 0, json: { outcome: 'running' } });

    box.write('go', '');
    let waited = await tasks('wait');
    // The supervisor may not have left yet when the question is first seen.
    if (waited.json.outcome === 'needs_person') waited = await tasks('wait');
    expect(waited).toMatchObject({ code: 3, json: { next: expect.stringMatching(/tasks answer asks_\d{8} TEXT$/) } });
    expect(resume(box.workspace).brief).toContain('need_user: Which year?');
    await tasks('answer', 'asks', '2026');
    expect(resume(box.workspace).next).toMatch(/tasks spawn job$/);
    await box.tasks('spawn');
    expect(resume(box.workspace).next).toMatch(/tasks aggregate job$/);
    await tasks('aggregate');
    expect(resume(box.workspace)).toMatchObject({ next: undefined, brief: expect.stringContaining('outputs/job.md') });
  });

  test.each(['word ', '很长'])('stays within 2,000 characters on a huge board of %s', async (word) => {
    const box = sandbox();
    const long = word.repeat(2000);
    const notes = Array.from({ length: 40 }, (_, n) => `${n} ${long}`);
    await rescue(box.workspace, { name: 'notes', goal: long, next: long, notes });
    const subtasks = Array.from({ length: 60 }, (_, n) => ({
      name: `${n}${word.repeat(15)}`,
      goal: long,
      depends_on: n > 0 ? `0${word.repeat(15)}` : [],
    }));
    await planProject(box.workspace, { plan: { project: 'wide', goal: long, subtasks } });
    for (const project of ['notes', 'wide']) {
      const { brief, next } = resume(box.workspace, { project });
      expect(brief.length).toBeLessThan(2000);
      expect(brief.endsWith(next)).toBe(true);
      expect(brief).toMatch(/and \d+ more|另有 \d+ 个/);
    }
  });

  test('reads a board that was written by hand', async () => {
    const box = sandbox({
      'workspace/tasks/小红书_20260426_任务.md':
        '\ufeff# 小红书\r\n## 任务要求\r\n- **目标**：收集京都攻略\r\n## 备注\r\n1. 不要广告\r\n',
      'workspace/tasks/小红书_20260426_状态.md':
        '# 小红书状态\n- 上次完成：3/10\n- 下一步：第4篇\n- 状态：⚠️ 部分完成\n',
      'workspace/tasks/携程_20260426_状态.md': '- 状态：✅ 完成\n',
      'workspace/tasks/坏的_20260426_状态.md': Buffer.from([0xc7, 0xe5]),
      'workspace/projects/broken.json': '{',
    });
    const { code, stdout } = await cliHere(box, ['tasks', 'resume']);
    expect(code).toBe(0);
    for (const part of [
      '收集京都攻略',
      '- 不要广告',
      '已完成，不要重做：携程',
      '小红书 3/10',
      '第4篇',
      'UTF-8',
      'broken.json',
    ]) {
      expect(stdout).toContain(part);
    }
  });

  test('says so when the board is empty', async () => {
    expect(await cliHere(sandbox(), ['tasks', 'resume'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('empty'),
    });
  });
});

describe('assess', () => {
  test.each([
    ...['大型任务拆分', '任务分工', '子任务编排', '多Agent协作', '复杂任务执行', '任务分流'].map((phrase) => [
      { message: `请做${phrase}。` },
      'plan',
    ]),
    [{ message: '上下文溢出了' }, 'rescue'],
    [{ message: 'Ｃｏｎｔｅｘｔ 快满了' }, 'rescue'],
    [{ message: 'My context is almost full', sources: 50 }, 'rescue'],
    [{ message: 'Summarise these 30 PDF files' }, 'plan'],
    [{ message: '读这11篇旅游攻略' }, 'plan'],
    [{ message: 'Split this string at 30 characters' }, 'stay'],
    [{ sources: 10, turns: 20, outputLength: 2000, contextUsed: 0.69, parts: 1 }, 'stay'],
    ...[{ sources: 11 }, { turns: 21 }, { outputLength: 2001 }, { parts: 2 }, { browsing: true }].map((signs) => [
      signs,
      'plan',
    ]),
    [{ contextUsed: 0.7 }, 'rescue'],
  ])('%j is %s', (signs, action) => {
    expect(assess(signs)).toMatchObject({ action, move: action !== 'stay' });
  });

  test('gives every reason', async () => {
    const { json } = await cliHere(sandbox(), [
      'tasks',
      'assess',
      '--sources',
      '14',
      '--context',
      '160000/200000',
      '--json',
    ]);
    expect(json.reasons).toEqual([expect.stringContaining('80% of the context'), '14 sources are more than 10.']);
  });
});

describe('quoted words', () => {
  test.each([
    '好',
    '开始',
    '执行',
    '好的，开始吧！',
    '没问题',
    'Yes.',
    'OK, go ahead and start them',
    '"go"',
    '确认，按这个计划执行',
    'Yes please, run the plan',
    '行',
    'Looks good to me, go for it',
    'I approve',
  ])('%s approves', (words) => {
    expect(isGoAhead(words)).toBe(true);
  });

  test.each([
    ...['', '先看看', '不要开始', '可以开始吗', '开始执行？', '好贵', '好，但是去掉第二个', '嗯', 'true', 'yesterday'],
    ...['no', "Don't start", 'ok?', 'Should I start', 'yes, but not yet', 'Start after lunch', 'go away'],
    ...[
      'OK, do it yourself',
      'OK, you do it',
      '我执行吧',
      'Start over',
      'Proceed alone',
      '好，你自己做',
      '行，删掉第二个',
      'can you start',
      '不行',
      '不是',
      'the plan',
    ],
  ])('%s does not', (words) => {
    expect(isGoAhead(words)).toBe(false);
  });
});
