import { expect, test } from 'vitest';
import { resume } from '../../src/operations/hosts/resume.js';
import { renderStatus, status } from '../../src/views/status.js';
import { connect } from '../mcp/client.js';
import { board, counts, script, states } from '../support/board.js';
import { modelServer } from '../support/model-server.js';

// With none of the variables that say who it is.
const CALL = `
  const { spawnSync } = await import('node:child_process');
  const { PATH, HOME, OPENCLAW_WORKSPACE_DIR: root } = process.env;
  const cli = (...args) => spawnSync('openclaw-tasks', ['--workspace', root, ...args], { env: { PATH, HOME }, encoding: 'utf8' });`;
const runs = (file) =>
  script(
    `${CALL} const { status, stdout, stderr } = cli('tasks', 'run', '--file', '${file}', '--yes'); log(name + ' ' + status + (status === 2 ? stderr : status === 3 ? stdout.trim() : '')); tag('done')`,
  );
const planOf = (name, subtask) => ({ project: name, goal: name, subtasks: [{ name, goal: name, ...subtask }] });
const leaf = { command: script(`log('leaf ran'); tag('done')`) };

test('subagents of a subagent wait for a person, whatever --yes was given, and then run once', async () => {
  const box = board([{ name: 'parent', command: runs('child.yaml') }], {
    files: { 'child.yaml': planOf('child', leaf) },
  });
  const asked = await box.run();
  expect(asked.json.subtasks[0]).toMatchObject({
    state: 'need_user',
    problem: expect.stringMatching(/Answer yes.*\n- child \(serial\): runs/),
  });
  await box.tasks('answer', 'parent', 'No, not yet');
  expect(states(await box.tasks('spawn', '--yes'))).toEqual({ parent: 'need_user' });
  await box.tasks('answer', 'parent', '好');
  expect(states(await box.tasks('spawn'))).toEqual({ parent: 'done' });
  expect(box.events()).toEqual(['parent 3', 'parent 3', 'leaf ran', 'parent 0']);
}, 120_000);

test('an agent that asks and then just answers runs again, once the person and not the main agent has said yes', async () => {
  const source = `${CALL} console.log(cli('tasks', 'run', '--file', 'child.yaml').status ? '- asked' : '- helped')`;
  const box = board([{ name: 'parent', agent: 'mine' }], {
    settings: { agents: { mine: { command: script(source) } } },
    files: { 'child.yaml': planOf('child', leaf) },
  });
  await box.run();
  const { brief, project, next } = resume(box.workspace);
  expect([project, next]).toEqual(['job', expect.stringMatching(/tasks answer parent_\d+ TEXT$/)]);
  expect(brief).not.toContain('Also unfinished');
  expect(renderStatus(box.workspace, status(box.workspace, 'child').groups[0])).toMatch(/Only proposed[^\n]*$/);

  const replies = [false, true];
  const { call } = await connect(box, () => ({ action: 'accept', content: { approve: replies.shift() } }));
  expect(await call('tasks_answer', { id: 'parent', text: 'yes' })).toContain('did not approve');
  expect(await call('tasks_answer', { id: 'parent', text: 'yes' })).toContain('waiting');
  expect([counts(await box.run()), box.events()]).toEqual([{ asked: 1, helped: 1 }, ['leaf ran']]);
}, 120_000);

test('a subagent can approve nothing through our commands', async () => {
  const attempts = [
    ['tasks', 'answer', 'parent', 'yes'],
    ['tasks', 'retry', 'parent', '--budget', '9M'],
    ['tasks', 'spawn', 'other', '--yes'],
    ['tasks', 'cleanup', 'other', '--yes'],
    ['tasks', 'run', '--file', 'shared.yaml', '--yes'],
  ];
  const source = `${CALL} for (const args of ${JSON.stringify(attempts)}) log(cli(...args).stderr.split('\\n').find((line) => line.startsWith('error'))); tag('done')`;
  const files = {
    'other.yaml': planOf('other', leaf),
    'shared.yaml': planOf('shared', { ...leaf, resources: ['db'] }),
  };
  const box = board([{ name: 'parent', resources: ['db'], command: script(source) }], { files });
  await box.tasks('plan', '--file', 'other.yaml');
  await box.run();
  const expected = [
    'Only a person',
    'Only a person',
    'only a project that it has planned',
    'Only a person',
    'would wait for ever',
  ];
  expect(box.events()).toEqual(expected.map((words) => expect.stringContaining(words)));
});

test('nesting stops at two levels', async () => {
  const files = {
    'one.yaml': planOf('one', { command: runs('two.yaml') }),
    'two.yaml': planOf('two', { command: runs('three.yaml') }),
    'three.yaml': planOf('three', leaf),
  };
  const box = board([{ name: 'parent', command: runs('one.yaml') }], { files });
  await box.run();
  await box.tasks('spawn', 'one', '--yes');
  await box.tasks('spawn', 'two', '--yes');
  expect(box.events()).toEqual([
    'parent 3',
    'one 3',
    expect.stringContaining('two 2error: Subagents may be nested 2 deep'),
  ]);
}, 120_000);

test("our own agent asks by a tool, and its subagents spend the parent's budget", async () => {
  const usage = { prompt_tokens: 900, completion_tokens: 100 };
  const request = { calls: [{ name: 'request_subagents', args: { goal: 'List the birds' } }], usage };
  const server = await modelServer([
    request,
    request,
    { content: '- heron', usage },
    ({ text }) => ({ content: /heron/.test(text) ? '- seen' : '- lost', usage }),
  ]);
  const box = board([{ name: 'parent', budget: { tokens: 9000 } }], { env: server.env });
  expect((await box.run()).json.subtasks[0]).toMatchObject({ state: 'need_user', cause: 'nesting' });
  await box.tasks('answer', 'parent', 'yes');
  const result = await box.run();
  expect([counts(result), result.json.subtasks[0].spent.tokens]).toEqual([{ seen: 1 }, 4000]);
  expect(JSON.parse(box.read('workspace/projects/list-the-birds.json')).budget.tokens).toBe(7000);
}, 120_000);
