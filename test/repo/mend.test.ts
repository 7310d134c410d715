import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readProject } from '../../src/board/project.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { answer } from '../../src/operations/tasks/intervene.js';
import { redo } from '../../src/operations/tasks/redo.js';
import { spawn } from '../../src/operations/tasks/spawn.js';
import { status } from '../../src/views/status.js';
import { hang, modelServer } from '../support/model-server.js';
import { isLinux, processesOf, send } from '../support/processes.js';
import { until } from '../support/sandbox.js';
import { doing, passes, planned, repository } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const write = (path, content) => ({ calls: [{ name: 'write_file', args: { path, content } }] });
const giveUp = { calls: [{ name: 'return_tag', args: { tag: 'blocked', next: 'The goals contradict each other.' } }] };
const agent = (name, fields = {}) => ({ name, goal: `Add ${name} to the list`, resources: [], ...fields });
const CLASHING = { 'Add a': [write('list', 'a\n'), 'Added.'], 'Add b': [write('list', 'b\n'), 'Added.'] };
const RESOLVING = [write('list', 'a\nb\n'), 'Kept both.'];

/** Each job's replies are played in order, and a job is known by the start of its task. */
async function scripted(jobs, files = { list: '' }) {
  const taskOf = ({ messages }) => messages.find(({ role }) => role === 'user').content;
  const left = Object.entries(jobs).map(([start, replies]) => [start, [...replies]]);
  const server = await modelServer((request) => {
    const reply = left.find(([start]) => taskOf(request).startsWith(start))[1].shift();
    return typeof reply === 'function' ? reply() : reply;
  });
  const asked = (start) => server.requests.filter((request) => taskOf(request).startsWith(start));
  return { box: repository(files, server.env), asked };
}
const states = (views) => views.map(({ name, state }) => `${name} ${state}`);
const standing = (box) => status(box.workspace, 'tidy').groups[0].merge.state;
const spawned = (box, options = {}) => spawn(box.workspace, { approve: () => true, ...options });

test('a conflict goes to a mender like its subtask, markers are not done, and a redo is merged too', async () => {
  const { box, asked } = await scripted({
    ...CLASHING,
    'Add b': [...CLASHING['Add b'], write('more', 'b\n'), 'Added more.'],
    Resolve: [write('list', 'a\n=======\nb\n'), 'Kept both.', ...RESOLVING],
  });
  const { project, outline } = await planned(box, {
    repo: { path: 'app', merge: true },
    subtasks: [agent('a', { acceptance: passes('grep a list') }), agent('b', { grants: ['commands'], model: 'own' })],
  });
  expect(outline).toContain('goes first to an added subtask');
  const { views, merged } = await spawned(box);
  expect([states(views), merged.state]).toEqual([['a done', 'b done', 'mend-b done'], 'done']);
  const [first, , second] = asked('Resolve');
  expect(first.model).toBe('own');
  expect(first.tools.map((tool) => tool.function.name)).toContain('exec_command');
  expect(first.text).toMatch(/conflict:\n- list\n.*- b: Add b to the list.*- a: Add a to the list.*grep a list/s);
  expect(second.text).toContain('Conflict markers are left in list.');
  const { branch, worktree } = project.repo;
  expect(box.git('show', `${branch}:list`)).toBe('a\nb');
  expect(box.git('log', '-p', '-m', branch)).not.toContain('=======');
  expect(existsSync(`${worktree}.aside`)).toBe(false);
  expect(await aggregate(box.workspace, {})).toMatchObject({ complete: true, outcome: 'written' });

  await redo(box.workspace, 'b', 'Add more');
  expect(standing(box)).toBe('waiting');
  expect(states((await spawned(box)).views)).toEqual(states(views));
  expect([box.filesIn(branch), standing(box)]).toEqual([['list', 'more'], 'done']);
});

test('dependencies that conflict are mended once, before their dependant starts, and a mender may ask', async () => {
  const question = { calls: [{ name: 'return_tag', args: { tag: 'need_user', next: 'Which comes first?' } }] };
  const { box, asked } = await scripted({
    ...CLASHING,
    Resolve: [question, ...RESOLVING],
    'Add c': [write('c', 'c\n'), 'Added.'],
  });
  const { project } = await planned(box, {
    repo: { path: 'app', merge: true },
    subtasks: [agent('a'), agent('b'), agent('c', { depends_on: ['a', 'b'] })],
  });
  expect(states((await spawned(box)).views)).toEqual(['a done', 'b done', 'c waiting', 'mend-b need_user']);
  await answer(box.workspace, 'mend-b', 'The earlier one');
  const { views, merged } = await spawned(box);
  expect([states(views), merged.state]).toEqual([['a done', 'b done', 'c done', 'mend-b done'], 'done']);
  expect(asked('Resolve').map(({ text }) => text.includes('The earlier one'))).toEqual([false, true, true]);
  expect(box.git('show', `${project.repo.branch}:list`, `${project.repo.branch}:c`)).toBe('a\nb\nc');
});

test('a setup that dependencies break goes to a mender too, and if that gives up, to a person', async () => {
  const { box, asked } = await scripted({ 'Add b': [write('b', ''), 'Added.'], 'Make the setup': [giveUp] });
  box.write('workspace/orchestrator.yaml', { breaker: { limit: 2 } });
  await planned(box, {
    repo: { path: 'app', setup: ['sh', '-c', '[ ! -e a ] || [ ! -e b ]'], merge: true },
    subtasks: [agent('b'), doing('a', 'touch a'), doing('c', 'true', { depends_on: ['b', 'a'] })],
  });
  const { views } = await spawned(box);
  expect(states(views)).toEqual(['b done', 'a done', 'c blocked', 'mend-a closed']);
  expect([views[2].problem, asked('Make the setup').length]).toEqual([expect.stringContaining('Its setup'), 1]);
});

test('a check that fails after merging goes to a mender, then to a person, who may ask for another', async () => {
  const { box, asked } = await scripted(
    {
      'Add a': [write('a', 'a\n'), 'Added.'],
      'Add b': [write('b', 'b\n'), 'Added.'],
      'Make the check': [giveUp, write('local', 'both\n'), 'Listed.', write('list', 'both\n'), 'Listed both.'],
    },
    { list: '', '.gitignore': 'local\n' },
  );
  const check = [
    'sh',
    '-c',
    '[ ! -e a ] || [ ! -e b ] || grep -qs both list local || { echo both are $((1 + 1)); exit 1; }',
  ];
  const { project } = await planned(box, {
    repo: { path: 'app', check, merge: true },
    subtasks: [agent('a'), agent('b')],
  });
  const { merged } = await spawned(box);
  expect(asked('Make the check')[0].text).toContain('both are 2');
  expect(merged.report).toMatch(
    /need_user: after b was merged.*Mend the files in.*mend-b could not mend it: The goals/s,
  );
  expect(await aggregate(box.workspace, {})).toMatchObject({ complete: false, outcome: 'waiting' });
  expect([standing(box), readProject(box.workspace, 'tidy').finished_at]).toEqual(['need_user', undefined]);
  expect((await spawned(box)).merged.state).toBe('need_user');
  expect(asked('Make the check')).toHaveLength(1);

  expect((await spawned(box, { mend: true })).merged.state).toBe('done');
  expect(box.git('show', `${project.repo.branch}:list`)).toBe('both');
  expect(asked('Make the check').at(-1).text).toContain('Git does not carry local');
  await aggregate(box.workspace, {});
  const { kept } = await cleanup(box.workspace, { recent: true, approval: true });
  const worktrees = readProject(box.workspace, 'tidy').subtasks.map(({ repo }) => repo.worktree);
  expect(worktrees.map((one) => kept.includes(one))).toEqual([false, false, false, true]);
});

test.runIf(isLinux)('the same command goes on after a kill, waits with status 3, and ends merged by hand', async () => {
  const { box, asked } = await scripted({ ...CLASHING, Resolve: [write('list', 'a\n'), hang, giveUp] });
  const plan = {
    project: 'tidy',
    goal: 'Tidy',
    repo: { path: 'app', merge: true },
    subtasks: [agent('a'), agent('b')],
  };
  const run = ['tasks', 'run', '--file', box.write('plan.yaml', plan), '--yes', '--json'];
  const killed = box.start(run);
  await until(() => asked('Resolve').length === 2);
  expect(standing(box)).toBe('waiting');
  for (const signal of ['SIGSTOP', 'SIGKILL']) for (const one of processesOf(box)) send(one, signal);
  await killed.ended;

  const waiting = await box.cli(run);
  expect([waiting.code, waiting.json.complete, waiting.json.merge.state]).toEqual([3, false, 'need_user']);
  const list = join(waiting.json.merge.worktree, 'list');
  expect(readFileSync(list, 'utf8')).toContain('<<<<<<<');
  writeFileSync(list, 'a\nb\n');
  const { code, json } = await box.cli(run);
  expect([code, json.project, json.complete]).toEqual([0, 'tidy', true]);
  expect(box.git('show', `${json.merge.branch}:list`)).toBe('a\nb');
  expect(asked('Resolve')).toHaveLength(3);
});
