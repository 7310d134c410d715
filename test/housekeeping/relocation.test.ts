import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readProject } from '../../src/board/project.js';
import { rewritten } from '../../src/housekeeping/relocation/rewrite.js';
import { stage } from '../../src/housekeeping/relocation/staging.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { textMover } from '../../src/workspace/moves.js';
import { workspaceAt } from '../../src/workspace/paths.js';
import { placeFile, placeNow } from '../../src/workspace/place.js';
import { counts } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const ALL = { bird1: 1, bird2: 1, bird3: 1 };
const birdIn = ({ text }) => /bird\d+/.exec(text)[0];

function textsIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** A job in `job` that has read the first of three sources. */
async function halfDone({ workspace = 'job/ws', notes = 'job/notes', subtask = {} } = {}) {
  const model = await modelServer((request) => `- ${birdIn(request)}: seen`);
  const box = sandbox(Object.fromEntries([1, 2, 3].map((n) => [`${notes}/${n}.md`, `A bird${n}.`])), model.env);
  const sources = [`${notes.startsWith('job/') ? notes.slice(4) : box.path(notes)}/*.md`];
  const subtasks = [{ name: 'read', goal: 'List the birds', skill: 'extract', sources, ...subtask }];
  box.write('job/plan.yaml', { project: 'birds', goal: 'List', output: 'out/birds.md', synthesis: false, subtasks });
  const tasks = (at, ...args) => cliHere(box, ['--workspace', at, 'tasks', ...args, '--json']);
  const run = (at, folder, ...flags) => tasks(at, 'run', '--file', `${folder}/plan.yaml`, '--yes', ...flags);
  await run(workspace, 'job', '--sample', '1');
  const carry = (how) => (from, to) => {
    mkdirSync(dirname(box.path(to)), { recursive: true });
    how(box.path(from), box.path(to), { recursive: true });
  };
  return {
    ...box,
    tasks,
    run,
    move: carry(renameSync),
    copy: carry(cpSync),
    paid: () => model.requests.map(birdIn).sort(),
  };
}

test.each([
  ['beside its sources', 'job/ws', 'job/notes'],
  ['round its sources', 'job', 'job/notes'],
  ['among its sources', 'job/notes/.ws', 'job/notes'],
  ['with sources that stay', 'job/ws', 'job (2)/notes'],
])('a workspace %s goes on after two moves, and its plan is run again for nothing', async (_, workspace, notes) => {
  const box = await halfDone({ workspace, notes });
  box.move('job', 'a');
  await box.tasks(workspace.replace('job', 'a'), 'status');
  const folder = 'deep/我的 job #2';
  box.move('a', folder);
  const at = workspace.replace('job', folder);

  const resumed = await box.run(at, folder);
  expect(resumed.json).toMatchObject({ complete: true, output: box.path(`${folder}/out/birds.md`) });
  expect(counts(resumed)).toEqual(ALL);
  expect(readdirSync(box.path(`${at}/projects`))).toEqual(['birds.json']);
  expect(counts(await box.run(at, folder))).toEqual(ALL);
  expect(box.paid()).toEqual(Object.keys(ALL));
  expect([existsSync(box.path('job')), existsSync(box.path('a'))]).toEqual([false, false]);
});

test('a copy takes no notice of its running original, and neither reads nor writes there', async () => {
  const box = await halfDone({ subtask: { write_to: 'made/{{ source.relpath }}' } });
  const lease = supervisorLease(workspaceAt(box.path('job/ws')), 'birds');
  lease.take();
  box.copy('job', 'job copy');
  for (const n of [1, 2, 3]) box.write(`job/notes/${n}.md`, 'A bird99.');
  // The first run may still be saving what its gate has learnt.
  const original = () => Object.entries(textsIn(box.path('job'))).filter(([file]) => !/gates|\.tmp/.test(file));
  const before = original();

  expect((await box.tasks('job copy/ws', 'spawn')).code).toBe(0);
  expect((await box.tasks('job copy/ws', 'aggregate')).json.output).toBe(box.path('job copy/out/birds.md'));
  expect(Object.values(textsIn(box.path('job copy/made')))).toEqual([1, 2, 3].map((n) => `- bird${n}: seen\n`));
  expect(box.paid()).toEqual(Object.keys(ALL));
  expect(original()).toEqual(before);
  lease.release();
});

test('a workspace that moves alone keeps its sources, though others of their names lie beside it', async () => {
  const box = await halfDone();
  for (const n of [1, 2, 3]) box.write(`other/notes/${n}.md`, 'A bird99.');
  box.move('job/ws', 'other/ws');
  const run = await box.run('other/ws', 'job');
  expect(run.stderr).toContain(`are read where they were, such as ${box.path('job/notes/1.md')}`);
  expect(run.json.output).toBe(box.path('job/out/birds.md'));
  expect(box.paid()).toEqual(Object.keys(ALL));
});

test.each([
  [['--workspace-only'], ['bird1', 'bird2', 'bird3']],
  [
    ['--from', 'job', '--to', 'other'],
    ['bird1', 'bird7', 'bird8', 'bird9'],
  ],
])('where two sets of sources could be meant, nothing runs until a person says %j', async (flags, paid) => {
  const box = await halfDone();
  for (const n of [1, 2, 3]) box.write(`other/notes/${n}.md`, `A bird${n + 6}.`);
  box.copy('job/ws', 'other/ws');
  const refused = await box.tasks('other/ws', 'spawn');
  expect([refused.code, refused.json.error]).toEqual([2, expect.stringContaining('tasks relocate --workspace-only')]);
  await box.tasks('other/ws', 'relocate', ...flags);
  await box.tasks('other/ws', 'spawn');
  expect(box.paid()).toEqual(paid);
});

test('a copy does not take on the sources that happen to lie beside it', async () => {
  const box = await halfDone({ notes: 'shared' });
  for (const n of [1, 2, 3]) box.write(`far/shared/${n}.md`, 'A bird99.');
  box.copy('job', 'far/job');
  const { json } = await box.tasks('far/job/ws', 'spawn');
  expect(json.error).toContain(`--from ${box.path('job')} --to ${box.path('far/job')}`);
});

test('sources that move without the workspace are named as lost, and followed when told', async () => {
  const box = await halfDone({ workspace: 'ws' });
  box.move('job', 'new');
  expect((await box.tasks('ws', 'spawn')).stderr).toContain(`tasks relocate --from ${box.path('job')} --to NEW`);
  expect((await box.tasks('ws', 'relocate', '--from', 'typo', '--to', 'new')).code).toBe(2);
  await box.tasks('ws', 'relocate', '--from', 'job', '--to', 'new');
  await box.tasks('ws', 'retry', 'read');
  expect((await box.run('ws', 'new')).json).toMatchObject({ complete: true, gaps: [] });
  expect(box.paid()).toEqual(Object.keys(ALL));
});

test('a link to the folder is the same place', async () => {
  const box = await halfDone();
  symlinkSync(box.path('job'), box.path('link'));
  const run = await box.run('link/ws', 'link');
  expect(run.stderr).not.toContain('moved');
  expect(readdirSync(box.path('job/ws/projects'))).toEqual(['birds.json']);
  expect(box.paid()).toEqual(Object.keys(ALL));
});

test('a finished job that has lost its note of place is still known to be aggregated after a move', async () => {
  const box = await halfDone();
  await box.run('job/ws', 'job');
  const kept = async (folder) => (await box.tasks(`${folder}/ws`, 'cleanup')).stdout.replaceAll(box.path(folder), '');
  const sizes = () => JSON.parse(box.read('longer/ws/journals/outputs.jsonl').trim().split('\n').at(-1)).data;
  rmSync(placeFile(workspaceAt(box.path('job/ws'))));
  box.move('job', 'longer');
  expect(await kept('longer')).not.toContain(box.path('job'));
  const [[id, size]] = Object.entries(sizes());
  expect(size).toBe(statSync(box.path(`longer/ws/tasks/${id}_数据.md`)).size);
});

test.each(['before', 'after'])('a relocation that is killed %s its commit changes each path once', async (when) => {
  const box = await halfDone();
  box.move('job', 'a');
  box.move('a', 'job/inner');
  const workspace = workspaceAt(box.path('job/inner/ws'));
  const change = textMover([{ from: box.path('job'), to: box.path('job/inner') }]);
  const place = placeNow(workspace);
  stage(workspace, rewritten(workspace, [readProject(workspace, 'birds')], change), { place, forks: [] });
  const order = join(workspace.root, '.openclaw-tasks-moving/order.json');
  const first = JSON.parse(box.read(order)).files.indexOf('projects/birds.json');
  if (when === 'before') rmSync(order);
  else renameSync(join(order, `../${first}`), join(workspace.projects, 'birds.json'));
  expect((await box.tasks(workspace.root, 'spawn')).code).toBe(0);
  expect(box.paid()).toEqual(Object.keys(ALL));
});

test.each([
  ['copied with its repository', 'job/repo', cpSync],
  ['copied without it', 'repo', cpSync],
  ['moved without it', 'repo', renameSync],
])('a worktree that is %s keeps its work, and leaves the original alone', async (_, repo, carry) => {
  const box = sandbox({ [`${repo}/a.txt`]: 'a' });
  const git = (at, ...args) =>
    execFileSync('git', ['-C', box.path(at), '-c', 'user.name=t', '-c', 'user.email=t@t', ...args], {
      encoding: 'utf8',
    });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'a'],
  ])
    git(repo, ...args);
  const command = shell('echo x > hop$OPENCLAW_HOP; data "- x"; [ $OPENCLAW_HOP = 1 ] && tag partial || tag done');
  const subtasks = [{ name: 'edit', goal: 'Edit', command }];
  box.write('job/plan.yaml', { project: 'code', goal: 'Edit', repo: { path: box.path(repo) }, subtasks });
  const tasks = (folder, ...args) => cliHere(box, ['--workspace', `${folder}/ws`, 'tasks', ...args]);
  const placeIn = (folder) => readProject(workspaceAt(box.path(`${folder}/ws`)), 'code').subtasks[0].repo;
  await tasks('job', 'run', '--file', 'job/plan.yaml', '--yes');
  const old = placeIn('job');
  carry(box.path('job'), box.path('new'), { recursive: true });

  await tasks('new', 'retry', 'edit');
  expect((await tasks('new', 'spawn')).code).toBe(0);
  expect(git(repo.replace('job', 'new'), 'ls-tree', '--name-only', placeIn('new').branch)).toBe('a.txt\nhop1\nhop2\n');
  if (carry === cpSync) {
    expect(git(repo, 'ls-tree', '--name-only', old.branch)).toBe('a.txt\n');
    expect(git(old.worktree.slice(box.dir.length), 'status', '--short')).toBe('?? hop1\n');
  }
});
