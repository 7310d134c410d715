import { expect, test, vi } from 'vitest';
import { readProject, subtasksOf, updateProject } from '../../src/board/project.js';
import { TrackedSubtask } from '../../src/board/tracked-subtask.js';
import { BY_PERSON, spawn } from '../../src/operations/tasks/spawn.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { cliHere } from '../support/command-line.js';
import { shell } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

function projects() {
  const box = sandbox();
  const { workspace } = box;
  const tasks = (...args) => cliHere(box, ['tasks', ...args, '--json']);
  /** An approved project with these fields, whose subtask has ended its last hop in this way. */
  async function add(name, { verdict, tag = 'done', ...fields } = {}) {
    const subtasks = [{ name, goal: 'Work', command: shell(`data "- x"; tag ${tag}`) }];
    await tasks('plan', '--file', box.write(`${name}.yaml`, { project: name, goal: 'Work', subtasks }));
    const approved_at = new Date().toISOString();
    const project = await updateProject(workspace, name, (stored) => Object.assign(stored, { approved_at }, fields));
    if (verdict)
      new TrackedSubtask(subtasksOf(workspace, project)[0]).recordVerdict({ failures: 0, refusals: 0, ...verdict });
  }
  return { ...box, tasks, add };
}

test('it resumes what was cut off with its last options, and says why it leaves the rest', async () => {
  const { workspace, add, tasks, write } = projects();
  await add('killed', { concurrency: 2, parallel: 3 });
  // This pid, from before a reboot.
  supervisorLease(workspace, 'killed').take({ pid: process.pid, started: 'earlier:1' });
  await add('disk', { verdict: { state: 'blocked', cause: 'disk' } });
  await add('unapproved', { approved_at: undefined });
  await add('finished', { verdict: { state: 'done' } });
  await add('sample', { verdict: { state: 'partial', cause: 'sample' } });
  await add('needs_person', { verdict: { state: 'need_user' } });
  await add('stopped');
  await tasks('stop', 'stopped');
  await add('lent_tools');
  write('workspace/run/lent-tools/lent_tools.json', { offers: [] });
  await add('running');
  supervisorLease(workspace, 'running').take();
  await add('child');
  const parents = [{ id: 'x', project: 'killed', session_key: 'x', resources: [] }];
  await updateProject(workspace, 'child', ({ subtasks }) => Object.assign(subtasks[0], { parents }));
  write('workspace/projects/broken.json', '{');

  const { code, json } = await tasks('spawn', '--all', '--yes');
  expect(json.projects.map(({ project, subtasks }) => `${project} ${subtasks[0].state}`)).toEqual([
    'disk done',
    'killed done',
  ]);
  expect(json.left).toHaveLength(8);
  for (const { project, reason } of json.left) expect(reason).toBe(project);
  expect([code, json.failed]).toEqual([1, [{ project: 'broken', error: expect.stringContaining('not valid JSON') }]]);
  expect(readProject(workspace, 'killed')).toMatchObject({ concurrency: 2, parallel: 3 });
});

test('Ctrl-C keeps a project from it until the next spawn, and a shutdown does not', async () => {
  const { workspace, add, tasks } = projects();
  await add('job', { tag: 'need_user' });
  const interrupt = (reason) => spawn(workspace, { approve: () => true, signal: AbortSignal.abort(reason) });
  await interrupt(BY_PERSON);
  expect(await tasks('spawn', '--all')).toMatchObject({ code: 0, json: { left: [{ reason: 'stopped' }] } });
  await interrupt();
  expect(await tasks('spawn', '--all')).toMatchObject({ code: 3, json: { projects: [{ project: 'job' }] } });
  for (const more of [['job'], ['--sample', '1']]) expect((await tasks('spawn', '--all', ...more)).code).toBe(2);
});
