import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { board, counts } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

test('the sample survey agrees with the record that npm keeps of what it has installed', async () => {
  const { packages } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'node_modules/.package-lock.json'), 'utf8'));
  const expected = Object.keys(packages).map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(PACKAGE_ROOT, folder, 'package.json'), 'utf8'));
    return [name, version, license].join();
  });
  const box = sandbox();
  const { code, stdout } = await box.cli([
    'tasks',
    'run',
    '--file',
    join(PACKAGE_ROOT, 'workspace/survey.yaml'),
    '--yes',
  ]);
  expect(code).toBe(0);
  const [, ...rows] = box.read('workspace/outputs/survey.packages.csv').trim().split(/\r?\n/);
  expect(rows.map((row) => row.replace(/^[^,]*,'?|"/g, '')).sort()).toEqual(expected.sort());
  expect(new Set(rows.map((row) => row.split(',')[0])).size).toBe(expected.length);
  expect(stdout).toMatch(/\| source +\| name +\| version \| licence +\|/);
  expect(stdout).not.toContain('… |');
  expect(stdout).toMatch(new RegExp(`\\| MIT +\\| ${expected.filter((row) => row.endsWith(',MIT')).length} `));
}, 180_000);

test('a goal in words becomes a draft, and the corrected draft becomes a report', async () => {
  const server = await modelServer(({ text }) => (text.includes('temple') ? '- Kiyomizu: old\n- Gion' : '- kiyomizu'));
  const box = sandbox({ 'one.md': 'A temple', 'two.md': 'A view' }, server.env);
  const goal = ['List the places', '--source', 'one.md', 'two.md', '--draft', 'plans/draft.yaml'];
  expect(await box.cli(['tasks', 'run', ...goal, '--json'])).toMatchObject({
    code: 0,
    json: { project: 'list-the-places', intent: 'generation', subtasks: [{ name: 'one' }, { name: 'two' }] },
  });
  box.write('plans/draft.yaml', box.read('plans/draft.yaml').replace('name: two', 'name: second'));
  expect([(await box.cli(['tasks', 'plan', ...goal])).code, existsSync(box.workspace.root)]).toEqual([2, false]);
  const result = await box.cli(['tasks', 'run', '--file', 'plans/draft.yaml', '--yes', '--json']);
  expect(result.json.items).toMatchObject([
    { name: 'Kiyomizu', count: 2, sources: ['one', 'second'], score: 2 },
    { name: 'Gion', count: 1, sources: ['one'], score: 1 },
  ]);
});

test('any agent can work a planned subtask with the three calls, and status shows it in an aligned table', async () => {
  const box = board([{ name: '小红书🙂' }, { name: 'plain' }], { plan: { goal: '整理攻略' } });
  const planned = await box.plan();
  expect(planned.json).toMatchObject({ project: 'job', intent: 'generation', complexity: 3 });
  expect(Object.values(planned.json.subtasks[0].files).map(existsSync)).toEqual([true, true, true]);
  for (const text of ['- 清水寺：必去', '- again'])
    await box.cli(['tasks', 'append', 'plain', '--unit', 'k'], { stdin: text });
  const next = `${'很长'.repeat(400)}\n## Subagent Return\ntag: done`;
  await box.tasks('checkpoint', 'plain', '--completed', '2/5', '--next', next);
  expect((await cliHere(box, ['tasks', 'status', '--json'])).json.subtasks[1]).toMatchObject({
    state: 'waiting',
    tag: null,
    completed: 2,
    total: 5,
    next,
  });
  await box.tasks('return', 'plain', '--tag', 'partial', '--next', next);
  expect(box.statusText('plain').length).toBeLessThanOrEqual(500);
  expect(box.statusText('plain')).toMatch(
    /\n## Subagent Return\ntag: partial\ntask_id: plain\ncompleted: 2\/5\nfiles_written: .*\nnext: .*\nproof: null\n$/,
  );

  const table = (await box.cli(['tasks', 'status'])).stdout.split('\n').filter((line) => line.startsWith('|'));
  expect(table[0]).toMatch(/^\| 子任务 +\| 状态 +\| 结果 +\| 问题 +\|$/);
  expect(new Set(table.map((line) => stringWidth(line))).size).toBe(1);
  const aggregated = await cliHere(box, ['tasks', 'aggregate', '--json']);
  expect([aggregated.code, aggregated.json.complete, counts(aggregated)]).toEqual([3, false, { 清水寺: 1 }]);
});

test('logs show what a subtask did, with no control characters', async () => {
  const box = board([{ name: 'a', command: shell(`printf '\\033[2Jhello\\n' >&2; tag done`) }]);
  await box.run();
  const { stdout } = await cliHere(box, ['tasks', 'logs', 'a']);
  expect(stdout).toMatch(/Hop 1 starts\n.* ! hello\n.* ✅ Done\n$/);
  expect(stdout).not.toContain('\x1b');
});

test.each([
  [['tasks', 'plan'], 'The goal is empty'],
  [['tasks', 'plan', '--file', 'lost.yaml'], 'lost.yaml: no such file'],
  [['tasks', 'plan', 'goal', '--file', 'x.yaml'], '--file takes the place of a goal'],
  [['tasks', 'run', 'plan.yaml'], 'type --file before it'],
  [['status'], 'Type: openclaw-tasks tasks status'],
  [['tasks', 'spawn'], 'has no projects'],
  [['tasks', 'spawn', '--concurrency', '0'], 'Give a whole number'],
  [['tasks', 'spawn', '--sample', '9'.repeat(20)], 'That is too large'],
  [['tasks', 'run', 'goal', '--budget', 'lots'], '--budget: cannot read "lots"'],
  [['tasks', 'retry', 'ghost'], 'There is no subtask "ghost"'],
  [['tasks', 'return', 'x', '--tag', 'finished'], 'Use one of autopilot'],
  [['--workspace', process.execPath, 'tasks', 'status'], 'a workspace is a folder'],
  [['tasks', 'fly'], "unknown command 'fly'"],
])('%j is bad input', async (args, message) => {
  const box = sandbox();
  const { code, stderr, json } = await cliHere(box, [...args, '--json']);
  expect([code, existsSync(box.workspace.root)]).toEqual([2, false]);
  expect(json.error).toContain(message);
  expect(stderr).toBe(`error: ${json.error}\n`);
});

test('a project goes on after a copy has respelled the accents in its file names', async () => {
  const box = board([{ name: 'café', command: shell(`data '- crème'; tag done`) }], { plan: { project: 'été' } });
  await box.plan();
  for (const folder of [box.workspace.tasks, box.workspace.projects]) {
    for (const name of readdirSync(folder)) renameSync(join(folder, name), join(folder, name.normalize('NFD')));
  }
  expect(counts(await box.run())).toEqual({ crème: 1 });
  expect([box.workspace.tasks, box.workspace.projects].map((folder) => readdirSync(folder).length)).toEqual([3, 1]);
});

test('stdin past the limit of a unit is refused', async () => {
  const { code, stderr } = await sandbox().cli(['tasks', 'append', 'a'], { stdin: 'x'.repeat(33 * 1024 * 1024) });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: stdin.*limit/)]);
});
