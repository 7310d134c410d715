import { existsSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { updateProject } from '../../src/board/project.js';
import { sweep, sweepDaily } from '../../src/housekeeping/run-folder.js';
import { Journal } from '../../src/journal/journal.js';
import { Lease } from '../../src/system/lease.js';
import { hasOwnTrash } from '../report/rig.js';
import { board, runCommandsWith } from '../support/board.js';
import { cliHere } from '../support/command-line.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const harvest = (name, more) => ({ name, goal: 'List', skill: 'harvest', input: '\\w+', sources: ['a.md'], ...more });
const STUCK = harvest('few', { acceptance: [{ min_items: 5 }] });
const OPTIONS = { files: { 'a.md': 'heron', 'home/.profile': '' }, settings: { breaker: { limit: 1 } } };

test('the whole board shows what is unfinished or finished lately, and counts the rest', async () => {
  const box = board([STUCK], OPTIONS);
  await box.run();
  for (const day of [1, 2, 3, 4, 5]) {
    box.write('day.yaml', { project: `day${day}`, goal: 'List', subtasks: [harvest(`list${day}`)] });
    await box.tasks('run', '--file', 'day.yaml', '--yes');
  }
  await updateProject(box.workspace, 'day2', (stored) => void Object.assign(stored.last_report, { gaps: 1 }));
  const text = async (...args) => (await box.cli(['tasks', ...args])).stdout;
  const projectsIn = (status) => Array.from(status.matchAll(/Progress: (\w+)/g), ([, name]) => name).join(' ');

  const status = await text('status');
  expect(projectsIn(status)).toBe('job day3 day4 day5');
  expect(status).toContain(
    'Not shown: 2 projects that ended earlier, 1 incomplete (day2). To see all: openclaw-tasks tasks status --all',
  );
  expect(status).toMatch(/few\n {2}Its work so far is kept in /);
  expect(projectsIn(await text('status', '--all'))).toBe('job day1 day2 day3 day4 day5');
  expect((await box.tasks('status')).json.subtasks).toHaveLength(6);

  const logs = await box.cli(['tasks', 'logs']);
  expect(logs.stderr).toContain('Not shown: 2 projects');
  expect(new Set(logs.stdout.match(/\[\w+\]/g))).toEqual(new Set(['[few]', '[list3]', '[list4]', '[list5]']));
  expect(await text('logs', '--all')).toContain('[list1]');
  expect(await text('logs', '--json')).toContain('list1_');

  box.write(box.fileOf('list1', '数据').replace(box.dir, ''), '- otter\n');
  expect(projectsIn(await text('status'))).toBe('job day1 day3 day4 day5');
});

test('run/ loses what nothing can want again, and keeps what running or resumable work needs', async () => {
  const box = board([harvest('fine'), STUCK], OPTIONS);
  const { workspace } = box;
  const [fine, few] = (await box.plan()).json.subtasks.map(({ id }) => id);
  const scratchOf = (id) => box.write(`workspace/run/scratch/${id}/result.txt`, 'A long result');
  const [ofDone, ofBlocked] = [fine, few].map(scratchOf);
  await box.run();
  expect([ofDone, ofBlocked].map(existsSync)).toEqual([false, true]);

  const started = { type: 'run_started', run: 'r', skill: 's', digest: '', input: '', plan: [] };
  new Journal(workspace, 'cut off').append(started);
  new Journal(workspace, 'over').append([started, { type: 'run_finished', run: 'r', isStructured: false }]);
  const error = { code: 'llm_failed', message: 'It failed.', kind: 'other' };
  new Journal(workspace, 'failed').append([started, { type: 'run_failed', run: 'r', error, isStructured: false }]);
  const kept = ['job.log', 'scratch/live_1/a', `scratch/${few}/result.txt`, 'spill/cut-off/a', 'spill/failed/a'];
  const spent = [`scratch/${fine}/a`, 'scratch/gone_1/a', 'spill/over/a', 'spill/gone/a', 'gone.log', 'replies/a.md'];
  for (const name of [...kept, ...spent]) box.write(`workspace/run/${name}`, 'x');
  const paths = () => readdirSync(workspace.run, { recursive: true }).map((name) => join(workspace.run, name));
  const files = () =>
    paths()
      .flatMap((path) => (statSync(path).isFile() ? relative(workspace.run, path) : []))
      .filter((name) => !/^(swept|leases)/.test(name))
      .sort();
  sweepDaily(workspace);
  expect(files()).toHaveLength(kept.length + spent.length);

  for (const path of paths()) utimesSync(path, 0, 0);
  box.write('workspace/run/replies/new.md', 'x');
  await Lease.on(workspace, 'subtask', 'live_1').during(() => sweepDaily(workspace));
  expect(files()).toEqual([...kept, 'replies/new.md'].sort());

  if (!hasOwnTrash) return;
  await box.tasks('close', 'few');
  await box.tasks('cleanup', 'job', '--yes', '--recent');
  expect(existsSync(ofBlocked)).toBe(false);
});

test.each(['scratch', 'spill', 'replies'])('a folder that run/%s is linked to is not swept', (name) => {
  const box = board([STUCK], OPTIONS);
  const mine = box.write('mine/notes.md', 'x');
  utimesSync(mine, 0, 0);
  box.write('workspace/run/swept', '');
  symlinkSync(box.path('mine'), join(box.workspace.run, name));
  sweep(box.workspace);
  expect(existsSync(mine)).toBe(true);
});

test.each([
  [true, [], true],
  [true, ['--no-synthesis'], false],
  [false, ['--synthesis'], true],
])('with synthesis: %s and the flags %j, the approval tells of one: %s', async (synthesis, flags, isTold) => {
  const box = board([harvest('list')], { ...OPTIONS, plan: { synthesis } });
  const { stderr } = await box.tasks('run', '--file', 'plan.yaml', ...flags);
  expect(stderr).toContain('Start?');
  expect(stderr.includes('A model writes a synthesis')).toBe(isTold);
});
