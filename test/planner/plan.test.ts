import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { subtasksOf, updateProject } from '../../src/board/project.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { InputError } from '../../src/system/errors.js';
import { sandbox } from '../support/sandbox.js';

const planFile = (box, content) => plan(box.workspace, { file: box.write('plans/plan.yaml', content) });
const withSubtasks = (...subtasks) => ({
  project: 'job',
  goal: 'Do it',
  subtasks: subtasks.map((one) => ({ goal: 'g', ...one })),
});
const snapshot = (box) =>
  Object.fromEntries(readdirSync(box.workspace.tasks).map((name) => [name, box.read(join(box.workspace.tasks, name))]));

describe('the three files', () => {
  test('follow the Chinese templates when the goal is Chinese', async () => {
    const box = sandbox({ 'plans/a.md': 'x' });
    const subtask = {
      name: '小红书',
      goal: '列出景点',
      sources: ['a.md'],
      resources: ['browser'],
      acceptance: [{ min_items: 3 }],
    };
    const { project } = await planFile(box, { project: '京都', goal: '整理京都攻略', subtasks: [subtask] });
    const [{ id, sessionKey, files }] = subtasksOf(box.workspace, project);
    const date = id.slice(-8);
    expect([id, sessionKey]).toEqual([`小红书_${date}`, `京都-小红书-${date}`]);
    expect(box.read(files.task).split('---\n')[2]).toBe(`# 小红书（${date}）
## 任务要求
- 目标：列出景点
- 信息来源：${box.path('plans/a.md')}
- 输出文件：${files.data}
## 共享资源
- browser：独占
- 执行顺序：第1个
## 验收标准
- 至少 3 条不同的条目
## 数据文件格式（Subagent 按此格式写入数据文件）
任务指定了形式（如表格）就按它写；否则每项发现写一行：\`- 名称：说明\`。
`);
    expect(box.read(files.status).replace(/\d\d:\d\d/, '时间')).toBe(`# 小红书状态（${date}）
## 执行进度
- [时间] ⏳ 等待启动
## 断点记录
- 上次完成：0/1
- 下一步：读取 a.md
## 任务状态
- 状态：⏳ 等待启动
- 完成进度：0/1
## 待解决问题
- 无
`);
    expect([box.read(files.data), statSync(files.task).mode & 0o222]).toEqual(['', 0]);
  });

  test('any name gets a safe, distinct file name', async () => {
    const box = sandbox();
    const names = [
      '../../etc/x',
      'a/b',
      'a-b',
      'A-B',
      '🙂',
      '...',
      '名'.repeat(300),
      `${'名'.repeat(300)}2`,
      'x\n## Subagent Return',
    ];
    const { project } = await planFile(box, withSubtasks(...names.map((name) => ({ name }))));
    const files = subtasksOf(box.workspace, project).map(({ files }) => files.status);
    expect(new Set(files.map((file) => basename(file).toLowerCase())).size).toBe(names.length);
    for (const file of files) {
      expect(dirname(file)).toBe(box.workspace.tasks);
      expect(box.read(file).length).toBeLessThanOrEqual(500);
      expect(box.read(file)).not.toMatch(/^## Subagent Return/m);
    }
  });
});

describe('planning twice', () => {
  test('the same unfinished plan is resumed, and nothing is overwritten', async () => {
    const box = sandbox();
    const first = await planFile(box, withSubtasks({ name: 'a' }));
    box.write(`workspace/tasks/${first.project.subtasks[0].id}_数据.md`, '- work');
    const before = snapshot(box);
    expect(await planFile(box, withSubtasks({ name: 'a' }))).toMatchObject({
      isResumed: true,
      project: { name: 'job' },
    });
    expect(snapshot(box)).toEqual(before);
  });

  test('a changed or a finished plan gets names of its own', async () => {
    const box = sandbox();
    await planFile(box, withSubtasks({ name: 'a' }));
    const changed = await planFile(box, withSubtasks({ name: 'a', weight: 2 }));
    await updateProject(box.workspace, 'job', (stored) =>
      Object.assign(stored, { finished_at: new Date().toISOString() }),
    );
    const again = await planFile(box, withSubtasks({ name: 'a' }));
    expect([changed, again].map(({ project }) => [project.name, project.subtasks[0].id.slice(0, -9)])).toEqual([
      ['job-2', 'a-2'],
      ['job-3', 'a-3'],
    ]);
  });

  test('a plan that was cut short is finished', async () => {
    const box = sandbox();
    const { project } = await planFile(box, withSubtasks({ name: 'a' }, { name: 'b' }));
    const names = Object.keys(snapshot(box));
    for (const file of Object.values(subtasksOf(box.workspace, project)[1].files)) rmSync(file);
    await updateProject(box.workspace, 'job', (stored) => Object.assign(stored, { written_at: undefined }));
    await planFile(box, withSubtasks({ name: 'a' }, { name: 'b' }));
    expect(Object.keys(snapshot(box))).toEqual(names);
  });
});

describe('checks', () => {
  test('everything that is missing is reported at once, and nothing is written', async () => {
    const box = sandbox({ 'plans/a.md': 'x' });
    const broken = withSubtasks(
      { name: 'a', sources: ['lost.md', 'none/*.md'], depends_on: ['b'] },
      { name: 'b', skill: 'no-such-skill', depends_on: ['a', 'ghost'] },
      { name: 'c', command: ['no-such-program'] },
      { name: 'c', command: ['node', 'lost.js'] },
      { name: 'e', skill: 'harvest', input: '(', sources: ['a.md'] },
    );
    const error = await planFile(box, { ...broken, output: 'a.md/out.md' }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    const expected = [
      'plan.yaml needs',
      'lost.md does not',
      '*.md matches no',
      'no-such-skill',
      '"ghost"',
      'a → b → a',
      'no-such-program',
      '"c" is used twice',
      'lost.js',
      '(e) input:',
      'output:',
    ];
    for (const words of expected) expect(error.message).toContain(words);
    expect(existsSync(box.workspace.root)).toBe(false);
  });

  test.each([
    ['goal: g\nsubtasks:\n  - {name: a, goal: g, dependson: [b]}', 'subtasks[0].dependson: unknown key'],
    ['goal: g\nsubtasks:\n  - name: a', 'subtasks[0].goal: is missing'],
    ['goal: g\nsubtasks: []', 'subtasks: is empty'],
    ['goal: g\nsubtasks:\n  - {name: a, goal: g, command: node x.js}', 'command: expected a list of words'],
    ['goal: g\nsubtasks:\n  - {name: a, goal: g, acceptance: [{at_least: 3}]}', 'acceptance[0]: expected a sentence'],
    ['goal: [unclosed\nsubtasks: x', 'is not valid YAML'],
    ['', 'goal: is missing'],
  ])('%j is refused', async (text, message) => {
    await expect(planFile(sandbox(), text)).rejects.toThrow(message);
  });

  test("folders and globs are expanded in natural order from the plan's folder, and the output's folder is made", async () => {
    const box = sandbox({
      'plans/in/10.md': '',
      'plans/in/2.md': '',
      'plans/in/.hidden': '',
      'plans/in/sub/c.md': '',
      'plans/[x].md': '',
    });
    const { project } = await planFile(box, {
      ...withSubtasks({ name: 'a', sources: ['in', 'in/*.md', '[x].md'] }),
      output: 'new/out.md',
    });
    expect(project.subtasks[0].sources.map(({ location }) => location)).toEqual(
      ['in/2.md', 'in/10.md', 'in/sub/c.md', '[x].md'].map((name) => box.path(`plans/${name}`)),
    );
    expect(existsSync(box.path('plans/new'))).toBe(true);
  });

  test('a plan as people type it is the same plan', async () => {
    const box = sandbox();
    await planFile(
      box,
      'goal: g\nlanguage: zh\nsubtasks:\n  - {name: "1", goal: g}\n  - {name: b, goal: g, depends_on: ["1"]}\n',
    );
    const typed =
      '\ufeff# mine\r\nGoal: g\r\nlanguage: ZH\r\n\r\nSubtasks:\r\n  - name: 1\r\n    goal: g\r\n    sources:\r\n  - {name: b, goal: g, Depends-On: 1}\r\n';
    expect((await planFile(box, typed)).isResumed).toBe(true);
  });
});

test('the outline shows what runs in parallel, in what order, and everything that needs trust', async () => {
  const { outline } = await planFile(
    sandbox(),
    withSubtasks(
      { name: 'a', resources: ['browser'] },
      { name: 'b', resources: ['browser'], grants: ['commands'] },
      { name: 'c', resources: [] },
      {
        name: 'd',
        depends_on: ['b', 'c'],
        command: ['node', '-v'],
        delivery: true,
        acceptance: [{ command: ['node', '-e', '1 + 1'] }],
      },
    ),
  );
  expect(outline.split('\n').slice(0, 5)).toEqual([
    '- a (exclusive: browser): sub-agent',
    '- b (exclusive: browser): sub-agent, may use commands',
    '- c (parallel): sub-agent',
    "- d (serial, after b, c): runs node -v, delivers outside, checked by node -e '1 + 1'",
    '- Expected order: a ∥ c → b → d',
  ]);
});
