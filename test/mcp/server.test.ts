import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readProject } from '../../src/board/project.js';
import { supervisorLease } from '../../src/supervisor/leases.js';
import { status } from '../../src/views/status.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { CLI, sandbox, until } from '../support/sandbox.js';
import { connect, nextCall } from './client.js';

const ASKS_ONCE = `[ $OPENCLAW_HOP = 1 ] || { tag done; exit; }; tag 'need_user\nnext: Which year?'`;
const planOf = (...subtasks) => ({ project: 'job', goal: 'Do the job', subtasks });
const step = (name, source) => ({ name, goal: `Do ${name}`, command: shell(source) });

test.each([
  ['a client', false],
  ['a client and its supervisor', true],
])('after %s is killed, a new client follows the brief to the report, and no work is done twice', async (_, both) => {
  const release = deferred();
  const model = await modelServer(async ({ text }) => {
    const [page] = /page-\d/.exec(text);
    if (page === 'page-2') await release.promise;
    return `- ${page}: read\n- shared: yes`;
  });
  const pages = Object.fromEntries([1, 2, 3, 4].map((n) => [`${n < 4 ? 'a' : 'b'}/${n}.md`, `page-${n}`]));
  const box = sandbox(pages, model.env);
  const plan = planOf(
    { name: 'first', goal: 'List the places', skill: 'extract', sources: ['a'] },
    { name: 'second', goal: 'List the places', skill: 'extract', sources: ['b'] },
  );
  const words = [join(import.meta.dirname, 'doomed-client.mjs'), CLI, JSON.stringify(plan)];
  const doomed = spawn(process.execPath, words, { cwd: box.dir, env: box.env, detached: true });
  await once(doomed.stdout, 'data');
  await until(() => model.requests.length === 2);
  // Its group, so its server too.
  process.kill(-doomed.pid, 'SIGKILL');
  const supervisor = supervisorLease(box.workspace, 'job');
  if (both) {
    process.kill(supervisor.liveOwner().pid, 'SIGKILL');
    await until(() => !supervisor.liveOwner());
  }

  const { call } = await connect(box);
  let reply = await call('tasks_resume');
  expect(reply).toContain('Running now, do not start again:\n- first 1/3');
  expect(nextCall(reply)).toEqual([both ? 'tasks_spawn' : 'tasks_wait', { project: 'job' }]);
  release.resolve();
  while (nextCall(reply)) reply = await call(...nextCall(reply));

  expect(reply).toContain('[Task complete]');
  expect(reply).toContain('shared ×4');
  const output = box.read(/Output: (.+)/.exec(reply)[1]);
  for (const page of Object.values(pages)) expect(output).toContain(page);
  expect(model.requests.map(({ text }) => /page-\d/.exec(text)[0])).toEqual(Object.values(pages));
});

function deferred() {
  const held = {};
  held.promise = new Promise((resolve) => Object.assign(held, { resolve }));
  return held;
}

describe('approval', () => {
  const plan = planOf(step('one', 'tag done'));

  test("needs the user's quoted yes where the client cannot ask", async () => {
    const box = sandbox();
    const { call } = await connect(box);
    expect(await call('tasks_plan', { plan })).toMatch(/^Planned: job\n- one /);
    expect(await call('tasks_plan', { plan })).toMatch(/^Already planned: job/);
    for (const approval of [undefined, '先看看', "don't start", '可以开始吗？']) {
      expect(await call('tasks_spawn', { approval })).toMatch(/- one .*Nothing was started/s);
    }
    expect(await call('tasks_spawn', { yes: true })).toMatch(/^ERROR/);
    expect(readProject(box.workspace, 'job').approved_at).toBeUndefined();
    await call('tasks_spawn', { approval: 'Yes, go ahead' });
    expect(nextCall(await call('tasks_wait'))[0]).toBe('tasks_aggregate');
  });

  test('is asked of the person where it can, whatever the model quotes', async () => {
    const box = sandbox();
    const replies = [
      { action: 'decline' },
      ...[false, true].map((approve) => ({ action: 'accept', content: { approve } })),
    ];
    const asked = [];
    const { call } = await connect(box, (question) => replies[asked.push(question) - 1]);
    await call('tasks_plan', { plan });
    for (const _ of [1, 2]) expect(await call('tasks_spawn', { approval: 'yes' })).toContain('Nothing was started');
    await call('tasks_spawn');
    expect(await call('tasks_wait')).toContain('Done, do not redo: one');
    expect(asked).toEqual(Array(3).fill(expect.stringContaining('- one (serial): runs')));
  });
});

describe('clean-up', () => {
  async function finishedJob(person) {
    // The trash is in the home folder.
    const box = sandbox({ 'home/.keep': '' });
    const { call } = await connect(box, person);
    await call('tasks_rescue', { name: 'job', goal: 'List them', next: 'End', results: '- a' });
    await call('tasks_return', { id: 'job', tag: 'done' });
    await call('tasks_aggregate');
    const cleanUp = (approval) => call('tasks_cleanup', { recent: true, approval });
    return { cleanUp, boardFiles: () => readdirSync(box.workspace.tasks) };
  }

  test('moves nothing until the quoted words approve', async () => {
    const { cleanUp, boardFiles } = await finishedJob();
    for (const words of [undefined, '先看看', '不可以清理', '可以清理吗？'])
      expect(await cleanUp(words)).toContain('Nothing was moved');
    expect(boardFiles()).toHaveLength(3);
    expect(await cleanUp('可以清理')).toContain('Moved to the trash: 3 files');
    expect(boardFiles()).toEqual([]);
  });

  test('shows the person the list where the client can ask', async () => {
    const asked = [];
    const { cleanUp, boardFiles } = await finishedJob((list) => ({
      action: 'accept',
      content: { approve: asked.push(list) > 1 },
    }));
    await cleanUp('可以清理');
    expect(boardFiles()).toHaveLength(3);
    await cleanUp();
    expect(boardFiles()).toEqual([]);
    expect(asked[0]).toMatch(/job_\d{8}_数据\.md/);
  });
});

test('a subtask is steered and stopped, and its question goes to the user and the answer comes back', async () => {
  const box = sandbox();
  const { call } = await connect(box);
  await call('tasks_plan', {
    plan: planOf(step('one', ASKS_ONCE)),
  });
  expect(await call('tasks_steer', { id: 'one', text: 'Be brief' })).toMatch(/^one_\d+ .*next hop/);
  await call('tasks_stop_subtask', { id: 'one' });
  expect(status(box.workspace).groups[0].views).toMatchObject([{ cause: 'stopped', notes: [{ text: 'Be brief' }] }]);
  await call('tasks_retry', { id: 'one' });
  let reply = await call('tasks_spawn', { approval: 'ok' });
  const replies = [];
  for (; nextCall(reply); replies.push(reply)) reply = await call(...nextCall(reply));
  expect(replies.join('\n')).toMatch(/Which year\?.*Next: tasks_answer.*\[Task complete\]/s);
});

test('a client can rescue its work, and finish it as the subagent', async () => {
  const box = sandbox();
  const { call } = await connect(box);
  expect(await call('tasks_assess', { context_used: 0.9 })).toContain('tasks_rescue');
  await call('tasks_rescue', { name: 'job', goal: 'List them', next: 'Page 2', notes: ['Be brief'], results: '- a' });
  expect(await call('tasks_resume')).toMatch(/Be brief.*next: Page 2/s);
  const unit = { id: 'job', text: '- b', unit: 'page-2' };
  expect([await call('tasks_append', unit), await call('tasks_append', unit)]).toEqual([
    'Appended.',
    'That unit is there already.',
  ]);
  expect(await call('tasks_checkpoint', { id: 'job', completed: '2/3' })).toBe('Recorded 2/3.');
  expect(await call('tasks_status')).toContain('2/3');
  expect(await call('tasks_return', { id: 'job', tag: 'done', files: ['gone.md'] })).toMatch(/^ERROR: .*gone\.md/);
  expect(await call('tasks_return', { id: 'job', tag: 'done' })).toBe('Returned done.');
  expect(await call('tasks_aggregate')).toContain('a ×1, b ×1');
});

test('replies are small, and bad input is an error that says what to mend', async () => {
  const box = sandbox();
  const { call, client } = await connect(box);
  expect(JSON.stringify(await client.listTools()).length).toBeLessThan(15_700);
  expect(await call('tasks_plan', { plan: { goal: 'x', subtasks: [{ name: 'a' }] } })).toMatch(
    /^ERROR: The plan needs mending:\n.*subtasks\[0\]\.goal/,
  );
  const subtasks = Array.from({ length: 60 }, (_, n) => step(`part-${n}`, ''));
  const reply = await call('tasks_plan', { plan: planOf(...subtasks) });
  expect(reply.length).toBeLessThanOrEqual(6000);
  expect(nextCall(reply)[0]).toBe('tasks_spawn');
  expect(box.read(/characters are in (.+)\]/.exec(reply)[1])).toContain('part-40');
});

describe('meta_invoke', () => {
  const skill = (name, steps, more = {}) => ({
    [`workspace/skills/${name}/SKILL.md`]: `---\n${JSON.stringify({ name, description: name, kind: 'meta', ...more, composition: { steps } })}\n---\n`,
  });
  const ask = {
    id: 'ask',
    kind: 'user_input',
    clarify: { mode: 'form', fields: [{ name: 'city', type: 'string', required: true }] },
  };
  const say = (text, more) => ({ id: 'say', kind: 'tool_call', tool: 'emit_text', tool_args: { text }, ...more });
  const files = {
    ...skill(
      'trip',
      [ask, say('{{ inputs.user_message }} to {{ inputs.collected.ask.city }}', { depends_on: ['ask'] })],
      {
        final_text_mode: 'step:say',
      },
    ),
    ...skill('private', [say('x')], { 'disable-model-invocation': true }),
  };
  const trip = { skill: 'trip', input: 'A train' };

  test("pauses for the user, and never takes the model's input for their answer", async () => {
    const { call } = await connect(sandbox(files));
    for (const _ of [1, 2]) expect(await call('meta_invoke', trip)).toContain('It waits for the user');
    expect(await call('meta_invoke', { ...trip, answer: 'city: Kyoto' })).toBe('A train to Kyoto');
    expect(await call('meta_invoke', { skill: 'private' })).toBe(
      'ERROR: private is not a MetaSkill that a model may run.',
    );
  });

  test('asks the person itself where the client can', async () => {
    const { call } = await connect(sandbox(files), () => ({ action: 'accept', content: { answer: 'city: Nara' } }));
    expect(await call('meta_invoke', { ...trip, answer: 'city: Kyoto' })).toBe('A train to Nara');
  });
});
