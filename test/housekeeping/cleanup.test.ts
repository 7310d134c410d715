import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProject } from '../../src/board/lookup.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { setLanguage } from '../../src/system/language.js';
import { renderStatus, status } from '../../src/views/status.js';
import { hasOwnTrash, rig } from '../report/rig.js';
import { script } from '../support/board.js';

const short = (path) => basename(path).replace(/_\d{8}|\.md$/g, '');
/** Each file's group and reason, with nothing approved. */
const listed = async (box, options = {}) =>
  Object.fromEntries(
    (await cleanup(box.workspace, options)).files.map((one) => [short(one.path), `${one.group} ${one.reason}`]),
  );
const clean = (box, ...flags) => box.cli(['tasks', 'cleanup', '--json', ...flags]);
const of = (box, name) => box.filesIn(box.workspace.tasks, new RegExp(`^${name}_`));

describe('the list', () => {
  test('sorts files by project and age, and keeps outputs and what is not the board’s', async () => {
    const box = rig({ 'workspace/tasks/notes.md': 'mine' });
    await box.project([{ name: 'old' }, { name: 'week' }], { project: 'other' });
    await box.project([{ name: 'a', data: '- x' }, { name: 'fresh' }]);
    await box.aggregate({ project: 'job' });
    box.handWritten('hand_20260101', { data: '- y' });
    symlinkSync(box.path('plan.yaml'), box.path('workspace/tasks/link_20260101_数据.md'));
    box.age(7.1);
    box.age(6.9, of(box, 'week'));
    box.age(3.1, of(box, 'a'));
    box.age(2.9, of(box, 'fresh'));
    expect(await listed(box, { project: 'job' })).toMatchObject({
      a_数据: 'project ended',
      fresh_任务: 'kept recent',
      old_状态: 'older idle',
      hand_数据: 'older idle',
      week_数据: 'kept other',
      notes: 'kept foreign',
      link_数据: 'kept foreign',
      job: 'kept output',
    });
    const { unaggregated, candidates, report } = await cleanup(box.workspace, { project: 'job', recent: true });
    expect(report).toContain('- 3 of other jobs, touched within 7 days');
    expect(report).not.toContain('week');
    expect(unaggregated.map(short)).toEqual(['hand_数据']);
    expect(candidates).toEqual(['a', 'fresh', 'hand', 'old'].flatMap((name) => of(box, name)));
    expect(await listed(box, { handWritten: true })).toMatchObject({
      hand_数据: 'project ended',
      a_数据: 'kept other',
    });
    // A call for a Chinese board has left its language behind.
    setLanguage('en');
    await expect(cleanup(box.workspace, {})).rejects.toThrow('Several projects');
  });

  test('a run that was left unfinished is not meant once a later run of its plan has finished', async () => {
    const box = rig();
    await box.project([{ name: 'left', state: 'waiting' }]);
    await box.project([{ name: 'a', data: '- x' }]);
    await box.aggregate({ project: 'job-2' });
    expect(findProject(box.workspace).name).toBe('job-2');
    expect(await listed(box)).toMatchObject({ left_任务: 'kept other', a_任务: 'kept recent' });
  });

  test('data appended after the output was written is flagged', async () => {
    const box = rig();
    const file = box.handWritten('a_20260426', { data: '- x\n' });
    await box.aggregate();
    expect((await cleanup(box.workspace, { recent: true })).unaggregated).toEqual([]);
    box.handWritten('a_20260426', { data: '- x\n- y\n' });
    const { unaggregated, report } = await cleanup(box.workspace, { recent: true });
    expect(unaggregated).toEqual([file]);
    expect(report).toContain('a_20260426_数据.md（8 B）：子任务已结束。⚠️ 尚未汇总');
  });

  test('running work, and the data that an open subtask needs, stay at any age', async () => {
    const box = rig();
    await box.project([
      { name: 'a', data: '- x' },
      { name: 'b', state: 'need_user', depends_on: ['a'] },
      { name: 'half', state: 'partial', data: '- y' },
      { name: 'unbegun', state: 'waiting' },
    ]);
    box.handWritten('busy_20260101', { mark: '🔄 执行中' });
    box.age(1);
    expect(await listed(box, { recent: true })).toMatchObject({ unbegun_任务: 'kept open' });
    box.age(90);
    expect(await listed(box)).toMatchObject({
      a_任务: 'project ended',
      a_数据: 'kept needed',
      b_任务: 'kept open',
      half_数据: 'kept open',
      unbegun_任务: 'project idle',
      busy_数据: 'kept running',
    });
    supervisorLease(box.workspace, 'job').take();
    expect(new Set(Object.values(await listed(box)))).toEqual(new Set(['kept running']));
  });

  test('status offers it for a project that has ended or lain idle', async () => {
    const box = rig();
    await box.project([{ name: 'a' }], { project: 'ended' });
    await box.project([{ name: 'b', state: 'need_user' }], { project: 'open' });
    const offers = () =>
      status(box.workspace).groups.map((one) => renderStatus(box.workspace, one).includes('tasks cleanup'));
    expect(offers()).toEqual([true, false]);
    box.age(7.1);
    expect(offers()).toEqual([true, true]);
  });

  test('a broken project file stops it', async () => {
    const box = rig({ 'workspace/projects/job.json': '{' });
    await expect(cleanup(box.workspace, {})).rejects.toThrow(/job\.json: is not valid JSON/);
  });
});

describe.skipIf(!hasOwnTrash)('with the trash', () => {
  test('the travel guide, from four sources to the trash', async () => {
    const source = (name, resources, items) => ({
      name,
      goal: `收集${name}推荐的景点`,
      resources,
      command: script(
        `${resources.length ? "log('open ' + name);" : ''}
         ${items ? `data(${JSON.stringify(items)}); tag('done');` : "console.error('验证码'); process.exitCode = 1;"}
         ${resources.length ? "log('close ' + name);" : ''}`,
      ),
    });
    const subtasks = [
      { ...source('小红书', ['browser'], '- 清水寺：早去\n- **伏见稻荷**'), weight: 2 },
      source('马蜂窝', ['browser'], '- 金阁寺\n- 清 水 寺：人多'),
      source('携程', [], '- 金阁寺\n- 清水寺\n- 伏见稻荷'),
      source('公众号', []),
    ];
    const box = rig({ 'plan.yaml': { project: '京都', goal: '汇总京都攻略推荐的景点', subtasks } });
    const run = await box.cli(['tasks', 'run', '--file', 'plan.yaml', '--yes']);
    expect(run.code).toBe(3);
    expect(run.stdout).toContain('【任务未完成】');
    expect(run.stdout).toContain('tasks cleanup 京都');
    expect(box.read('events')).toMatch(/^open (.+)\nclose \1\nopen (.+)\nclose \2\n$/);
    const output = box.read('workspace/outputs/京都.md');
    expect(output).toMatch(/^# .*\n\n> ⚠️ \*\*不完整.*\n> - 公众号：❌.*验证码/);
    expect([...output.matchAll(/^\| \d +\| (\S+) +\| (\d) +\| (\d)/gm)].map((row) => row.slice(1).join(' '))).toEqual([
      '清水寺 3 4',
      '伏见稻荷 2 3',
      '金阁寺 2 2',
    ]);

    box.age(4);
    const before = box.filesIn();
    const look = await clean(box, '--approve', '先看看');
    expect([look.code, look.json.trashed, box.filesIn(), box.trashed()]).toEqual([3, [], before, {}]);
    expect(look.json.candidates).toEqual(before.filter((file) => !file.includes('公众号')));
    const memory = box.read(box.filesIn(box.workspace.memory)[0]);
    expect(memory).toMatch(/居前：清水寺.* → outputs\/京都\.md\n- 新失败类型: 公众号：/);

    const go = await clean(box, '--approve', '可以清理');
    expect([go.code, go.json.trashed]).toEqual([0, look.json.candidates]);
    expect(Object.keys(box.trashed()).sort()).toEqual(look.json.candidates);
    expect(box.filesIn()).toEqual(of(box, '公众号'));
    expect(box.read(box.filesIn(box.workspace.memory)[0])).toBe(memory);
    await expect(box.aggregate()).rejects.toThrow('的数据已被清理');
    expect(box.read('workspace/outputs/京都.md')).toBe(output);
  });

  test('an approval reaches no further than its words, the list, or the exact name', async () => {
    const box = rig();
    await box.project([{ name: 'mine' }, { name: 'late' }]);
    box.handWritten('[ab]_20260101');
    box.age(8);
    box.age(0, of(box, 'late'));
    box.handWritten('a_20260101');
    await cleanup(box.workspace, {});
    box.age(4, of(box, 'late'));
    const [mine, older] = [of(box, 'mine'), of(box, '.ab.')];
    expect((await clean(box, '--approve', '只清这次')).json.trashed).toEqual(mine);
    box.age(0, of(box, 'late'));
    expect((await clean(box, '--yes')).json.trashed).toEqual(older);
    expect(box.filesIn()).toEqual([...of(box, 'a'), ...of(box, 'late')]);
    expect(box.filesIn()).toHaveLength(6);
  });

  test('when the trash fails nothing is deleted', async () => {
    const box = rig({ 'home/.local': 'a file' });
    await box.project([{ name: 'a', data: '- x' }]);
    const before = box.filesIn();
    const { code, json } = await clean(box, '--recent', '--yes');
    expect([code, json.trashed, box.filesIn()]).toEqual([1, [], before]);
    expect(json.failure).toContain('The trash failed');
    expect((await box.aggregate()).complete).toBe(true);
  });

  test('afterwards nothing restarts, the output stands, and restoring brings it all back', async () => {
    const box = rig();
    const command = script('log(name)');
    await box.project([
      { name: 'a', data: '- x', command },
      { name: 'unjudged', state: 'waiting', command },
      { name: 'unbegun', state: 'waiting', command },
    ]);
    box.write(box.track('unjudged').subtask.files.status.slice(box.dir.length), '## Subagent Return\ntag: done\n');
    const { output, items } = await box.aggregate();
    const text = box.read(output);
    box.age(8);
    await clean(box, '--yes');
    expect(box.filesIn()).toEqual([]);

    expect(status(box.workspace).groups).toEqual([]);
    const spawned = await box.cli(['tasks', 'spawn', 'job', '--yes', '--json']);
    expect(spawned.json.subtasks.map(({ state, problem }) => [state, problem])).toEqual([
      ['done', null],
      ['done', null],
      ['closed', 'Cleaned up before it finished.'],
    ]);
    expect([spawned.code, existsSync(box.path('events')), box.filesIn()]).toEqual([0, false, []]);
    await expect(box.aggregate()).rejects.toThrow(`Its output is still ${output}`);
    expect(box.read(output)).toBe(text);

    for (const [path, inTrash] of Object.entries(box.trashed())) renameSync(inTrash, path);
    expect(await box.aggregate()).toMatchObject({ output, items });
    expect((await plan(box.workspace, { file: box.path('plan.yaml') })).project.name).toBe('job-2');
  });
});
