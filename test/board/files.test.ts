import { mkdirSync, readdirSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readData } from '../../src/board/data-file.js';
import { journalOf } from '../../src/board/events.js';
import { readProject, writeProject } from '../../src/board/project.js';
import { writeCheckpoint } from '../../src/board/report-back.js';
import { readTaskFile } from '../../src/board/task-file.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { plan } from '../../src/operations/tasks/plan.js';
import { temporaryIn } from '../../src/system/durable.js';
import { status } from '../../src/views/status.js';
import { programFor, started } from '../support/processes.js';
import { project, shell } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

const works = shell('data "- $OPENCLAW_TASK_ID"; tag done');
function makeFolder(file) {
  rmSync(file, { force: true });
  mkdirSync(file, { recursive: true });
}

test('eight processes make 50 updates each, all 400 survive once, and every read parses', async () => {
  const box = await project([{ name: 'a' }]);
  const argv = programFor(
    box,
    `import { append, checkpoint } from './src/operations/tasks/report-back.js';
    import { workspaceAt } from './src/workspace/paths.js';
    const [workspace, call] = [workspaceAt('workspace'), { id: 'a', caller: {} }];
    for (let turn = 0; turn < 50; turn++) {
      await append(workspace, { ...call, text: process.pid + ' ' + turn, unit: turn % 2 ? process.pid + ' ' + turn : undefined });
      if (turn % 5) continue;
      await append(workspace, { ...call, text: 'shared', unit: 'shared ' + turn });
      await checkpoint(workspace, { ...call, completed: turn + '/50' });
    }`,
  );
  const writers = Array.from({ length: 8 }, () => started(argv, { cwd: box.dir }));
  while (writers.some(({ child }) => child.exitCode === null)) {
    expect(box.views()[0].problem).toBeNull();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const texts = [...readData(box.subtask('a').files.data)].map(({ text }) => text);
  expect([texts.length, new Set(texts).size, box.dataText('a').match(/^shared/gm).length]).toEqual([410, 401, 10]);
  expect(box.journal('a').filter(({ type }) => type === 'checkpoint')).toHaveLength(80);
});

test('a file that cannot be used is named, holds up only its own subtask, and is taken up again once mended', async () => {
  const names = ['journal', 'newer', 'data', 'huge', 'status'];
  const box = await project([...names, 'fine'].map((name) => ({ name, resources: [], command: works })));
  const files = names.map((name, index) =>
    index < 2 ? journalOf(box.subtask(name)).file : box.subtask(name).files[name === 'status' ? name : 'data'],
  );
  for (const index of [0, 2, 4]) makeFolder(files[index]);
  writeFileSync(files[1], '{"at":"2030-01-01T00:00:00Z","type":"journal","version":2}\n');
  truncateSync(files[3], 2 ** 32);

  await box.supervise();
  const { views, items, complete } = await aggregate(box.workspace, {});
  const blocked = files.map((file) => ({ state: 'blocked', problem: expect.stringContaining(file) }));
  expect([views, items.length, complete]).toMatchObject([[...blocked, { state: 'done' }], 1, false]);
  for (const file of files) rmSync(file, { recursive: true });
  expect((await box.supervise()).map(({ state, hop }) => [state, hop])).toEqual(Array(6).fill(['done', 1]));
});

test('one broken status among three written by hand is named, and a new plan overwrites none', async () => {
  const date = new Date().toLocaleDateString('sv').replaceAll('-', '');
  const files = {
    [`workspace/tasks/a_${date}_状态.md`]: 'oops',
    'workspace/tasks/b_2026-04-26_状态.md': '- 状态：✅ 完成',
    'workspace/tasks/c_2026年4月26日_状态.md': '- 状态：🔄 执行中\n- 完成进度：1/3',
  };
  const box = sandbox({
    ...files,
    'plan.yaml': { goal: 'x', subtasks: [{ name: 'a', goal: 'x', command: ['true'] }] },
  });
  expect(status(box.workspace).groups[0].views).toMatchObject([
    { name: 'a', state: 'blocked', problem: expect.stringContaining(`a_${date}_状态.md: has no state`) },
    { name: 'b', state: 'done' },
    { name: 'c', state: 'running', completed: 1 },
  ]);
  await plan(box.workspace, { file: box.path('plan.yaml') });
  expect(Object.keys(files).map(box.read)).toEqual(Object.values(files));
});

test('a plan that was killed after any of its writes is finished by the same command', async () => {
  const box = await project([{ name: 'a' }, { name: 'b' }]);
  const { workspace } = box;
  const order = ['a', 'b'].flatMap((name) => ['data', 'status', 'task'].map((kind) => box.subtask(name).files[kind]));
  const whole = readdirSync(workspace.tasks);
  const dead = started(['true']);
  await dead.ended;
  for (const written of order.keys()) {
    writeProject(workspace, { ...readProject(workspace, 'job'), written_at: undefined });
    for (const file of order.slice(written)) rmSync(file);
    writeFileSync(temporaryIn(workspace.tasks).replace(`-${process.pid}-`, `-${dead.child.pid}-`), 'half');
    expect(await plan(workspace, { file: box.path('plan.yaml') })).toMatchObject({ isResumed: true });
    expect([readdirSync(workspace.tasks), readTaskFile(box.subtask('b')).task.goal]).toEqual([whole, 'Do b']);
  }
});

test('a task whose texts hold CRLF or half a character is not taken for one that was edited', async () => {
  const box = await project([{ name: 'a', goal: 'one\r\ntwo\rthree \ud83d', format: 'x\r\ny' }]);
  expect(readTaskFile(box.subtask('a')).task.format).toBe('x\r\ny');
});

test('a journal whose name was respelled by a Mac is still found', async () => {
  const box = await project([{ name: 'café' }]);
  box.track('café').record({ type: 'closed', reason: 'By the user.' });
  const { file } = journalOf(box.subtask('café'));
  renameSync(file, file.normalize('NFD'));
  expect(box.views()[0].state).toBe('closed');
});

test('a checkpoint does not bring a judged tag back to life', async () => {
  const box = await project([{ name: 'a' }]);
  writeFileSync(box.subtask('a').files.status, '## Subagent Return\ntag: done');
  const tracked = box.track('a');
  tracked.recordVerdict({ state: 'waiting', failures: 1, refusals: 1, claim: tracked.claim });
  await writeCheckpoint(tracked.subtask, { completed: 1, total: 2, next: '' });
  expect(box.track('a').claim).toBeUndefined();
});
