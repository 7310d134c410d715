import { expect, test } from 'vitest';
import { findProject, findSubtask } from '../../src/board/lookup.js';
import { projectJournal, updateProject } from '../../src/board/project.js';
import { viewOf } from '../../src/board/view.js';
import { goalAndSources } from '../../src/cli/goal-words.js';
import { close } from '../../src/cli/person-actions.js';
import { buildProgram } from '../../src/cli/program.js';
import { aggregate } from '../../src/cli/project-actions.js';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { draftPlan, plan } from '../../src/operations/tasks/plan.js';
import { checkpoint, returnTag } from '../../src/operations/tasks/report-back.js';
import { renderStatus, statusOf } from '../../src/views/status.js';
import { rig } from '../report/rig.js';
import { board } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { sandbox } from '../support/sandbox.js';

const planOf = (box) => plan(box.workspace, { file: box.path('plan.yaml') });

test('the paths of a glob that the shell expanded are sources, on either side of the goal', () => {
  const [a, b, c] = ['a.md', 'b.md', 'c.md'].map((name) => sandbox().write(name, 'x'));
  for (const operands of [
    ['List them', b, c],
    [b, c, 'List them'],
  ])
    expect(goalAndSources(operands, [a])).toEqual({ goal: 'List them', sources: [a, b, c] });
  expect(() => goalAndSources(['List', 'them'])).toThrow('Put the goal in quotes');
  expect(() => goalAndSources(['List them', `${b}.lost`], [a])).toThrow('b.md.lost');
});

test('a source that is spelt another way resumes the same project', async () => {
  const box = sandbox({ 'guides/a.md': 'x' });
  await plan(box.workspace, { goal: 'List them', sources: [box.path('guides')] });
  const again = await plan(box.workspace, { goal: 'List them ', sources: [`${box.dir}/./guides/`] });
  expect(again.isResumed).toBe(true);
});

test('a plan that was edited halfway says that it starts afresh', async () => {
  const box = board([{ name: 'a', command: ['true'] }]);
  await planOf(box);
  const notices = [];
  const file = box.write('plan.yaml', box.read('plan.yaml').replace('Do a', 'Do more'));
  await plan(box.workspace, { file, onNotice: (text) => notices.push(text) });
  expect(notices).toEqual([expect.stringMatching(/starts afresh as job-2.*tasks spawn job$/)]);
});

test('faulty keys are reported together with all that is missing', async () => {
  const box = board([
    { name: 'a', depend_on: ['b'], weight: 'heavy', sources: ['lost.md'] },
    { name: 'b', depends_on: ['b', 'c'] },
  ]);
  const { message } = await planOf(box).catch((error) => error);
  for (const fault of ['depend_on: unknown key', 'weight: expected', 'lost.md does not', 'no subtask "c"', 'b → b'])
    expect(message).toContain(fault);
});

test('harvest is refused a goal in words for its pattern', async () => {
  const box = board([{ name: 'a', skill: 'harvest', sources: ['plan.yaml'] }]);
  await expect(planOf(box)).rejects.toThrow('input: harvest needs a regular expression');
});

test('a draft does not move commands to another folder', async () => {
  const box = board([{ name: 'a', command: ['true'] }]);
  const draft = (file) => draftPlan(box.workspace, { file: box.path('plan.yaml') }, box.path(file));
  await expect(draft('elsewhere/draft.yaml')).rejects.toThrow('commands run in its own folder');
  expect((await draft('draft.yaml')).file).toBe(box.path('draft.yaml'));
});

test('the same draft can be asked for again, until it has been corrected', async () => {
  const box = sandbox();
  const draft = () => draftPlan(box.workspace, { goal: 'Write a letter' }, box.path('draft.yaml'));
  await draft();
  await draft();
  box.write('draft.yaml', box.read('draft.yaml').replace('letter', 'sonnet'));
  await expect(draft()).rejects.toThrow('exists already');
  expect(box.read('draft.yaml')).toContain('sonnet');
});

test('a checkpoint cannot finish more than all', async () => {
  const box = board([{ name: 'a' }]);
  await planOf(box);
  const record = (completed) => checkpoint(box.workspace, { id: 'a', caller: {}, completed });
  await expect(record('10/3')).rejects.toThrow('more than all');
  expect((await record('10/?')).view.completed).toBe(10);
});

test("status counts the project's own model calls, as the report does", async () => {
  const box = board([{ name: 'a' }]);
  const { project } = await planOf(box);
  projectJournal(box.workspace, 'job').append({ type: 'model_call', model: 'm', input: 70, output: 7 });
  expect(renderStatus(box.workspace, statusOf(box.workspace, project))).toContain('1 model call, 77 tokens');
});

test('a Chinese project is answered in Chinese', async () => {
  const box = board([{ name: 'a' }], { plan: { goal: '整理攻略' } });
  await planOf(box);
  const { text } = await close({ workspace: box.workspace, args: ['a'], options: {}, canPrompt: false });
  expect(text).toContain('继续：');
});

test('aggregate waits on a person while a plan is not approved, or a subtask waits on a closed one', async () => {
  const box = rig();
  const exitOf = async (subtasks, fields) => {
    const { name } = await box.project(subtasks);
    await updateProject(box.workspace, name, (stored) => Object.assign(stored, fields));
    const { exit, text } = await aggregate({ workspace: box.workspace, args: [name], options: {} });
    return [exit, /tasks (spawn|close)/.exec(text)?.[1]];
  };
  const open = [{ name: 'a', state: 'waiting' }];
  const approved = { approved_at: new Date().toISOString() };
  expect(await exitOf(open)).toEqual([3, 'spawn']);
  expect(await exitOf(open, approved)).toEqual([0, undefined]);
  expect(await exitOf([{ name: 'b' }])).toEqual([0, undefined]);
  const last = { name: 'd', state: 'waiting', depends_on: ['c'] };
  expect(await exitOf([{ name: 'c', state: 'closed' }, last], approved)).toEqual([3, 'close']);
});

test('where no project is named, a plan that was run twice means its last run', async () => {
  const box = rig();
  const finish = async (fields) => {
    const { name } = await box.project([{ name: 'a', data: '- x' }], fields);
    await box.aggregate({ project: name });
  };
  await finish();
  await finish();
  expect(findProject(box.workspace).name).toBe('job-2');
  expect(findSubtask(box.workspace, 'a').project).toBe('job-2');
  expect((await cleanup(box.workspace, {})).project).toBe('job-2');
  await finish({ project: 'other' });
  expect(() => findProject(box.workspace)).toThrow('Several projects');
  expect(() => findSubtask(box.workspace, 'a')).toThrow('Several subtasks');
});

test('with no supervisor, autopilot can be read until the next hop reports', async () => {
  const box = board([{ name: 'a' }]);
  await planOf(box);
  const call = { id: 'a', caller: {} };
  const returned = await returnTag(box.workspace, { ...call, tag: 'autopilot', completed: '1/3' });
  expect([returned.view.tag, box.statusText('a')]).toEqual(['autopilot', expect.stringContaining('tag: autopilot')]);
  const { view } = await checkpoint(box.workspace, { ...call, completed: '2/3' });
  expect([view.tag, view.completed, box.statusText('a').includes('tag:')]).toEqual([null, 2, false]);
});

test.each(['❌ 暂停：连续失败 5 次', '❌ Paused: 5 failures in a row'])('a hand-written %s counts', (mark) => {
  const box = rig();
  box.handWritten('a_20260426', { mark });
  expect(viewOf(box.track('a'))).toMatchObject({ state: 'blocked', failures: 5 });
});

test('a group with no command still prints one JSON document', async () => {
  const { code, json } = await cliHere(sandbox(), ['tasks', '--json']);
  expect([code, json]).toEqual([2, { error: 'Name one of the commands above.' }]);
});

test.each(['tasks rescue', 'skills run'])('%s takes grants one a flag or with commas, before its name too', (path) => {
  const { program } = buildProgram();
  const [group, name] = path.split(' ');
  const under = (parent, wanted) => parent.commands.find((one) => one.name() === wanted);
  const command = under(under(program, group), name).action(() => {});
  program.parse([group, name, '--grant', 'web,commands', '--grant', 'web', 'job'], { from: 'user' });
  expect([command.args, command.opts().grant]).toEqual([['job'], ['web', 'commands', 'web']]);
});
