import { expect, test } from 'vitest';
import { inheritFromSubagent } from '../../src/planner/inherit.js';
import { connect } from '../mcp/client.js';
import { board, counts, runCommandsWith, states } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';

runCommandsWith(cliHere);

test('what a subagent adds waits for a yes, whatever else is done to it', async () => {
  const more = ['wanted', 'unwanted'].map((name) => ({ name, goal: name, command: shell(`log ${name}; tag done`) }));
  const adds = 'openclaw-tasks tasks add --file more.yaml --yes';
  const job = board([{ name: 'a', command: shell(`${adds} && ${adds} && tag done`) }], {
    files: { 'more.yaml': more },
  });
  const asked = await job.run();
  const waiting = { a: 'done', wanted: 'need_user', unwanted: 'need_user' };
  expect([asked.code, asked.json.complete, states(asked)]).toEqual([3, false, waiting]);
  expect(asked.json.subtasks[1].problem).toMatch(/after a\): runs sh .*log wanted/);
  await job.tasks('retry', 'unwanted');
  expect((await job.tasks('answer', 'wanted', 'maybe')).code).toBe(2);
  expect(states(await job.run())).toEqual(waiting);
  await job.tasks('answer', 'wanted', 'yes');
  await job.tasks('answer', 'unwanted', 'no');
  expect([(await job.run()).json.complete, job.events()]).toEqual([true, ['wanted']]);
});

test('our own agent proposes by a tool, and the follow-up has its model and grants', async () => {
  const model = await modelServer([
    { calls: [{ name: 'propose_subtask', args: { goal: 'Count the wrens' } }] },
    '- heron',
    '- wren',
  ]);
  const job = board([{ name: 'a', model: 'small', grants: ['commands'] }], { env: model.env });
  const [, proposal] = (await job.run()).json.subtasks;
  expect(proposal.problem).toMatch(/Goal: Count the wrens\n.*model small, may use commands/);
  await job.tasks('answer', proposal.id, 'yes');
  expect(counts(await job.run())).toEqual({ heron: 1, wren: 1 });
});

test("a blocked child project is named in its parent's report and status", async () => {
  const child = {
    project: 'child',
    goal: 'Help',
    subtasks: [{ name: 'stuck', goal: 'Help', command: shell('tag blocked') }],
  };
  const job = board([{ name: 'a', command: shell('openclaw-tasks tasks run --file child.yaml; tag done') }], {
    files: { 'child.yaml': child },
  });
  await job.run();
  await job.tasks('answer', 'a', 'yes');
  const { code, json } = await job.run();
  expect([code, json.complete, json.unfinished_children]).toEqual([3, false, ['child']]);
  expect(job.read(json.output)).toContain('a → child: ❌ Blocked');
  expect((await job.cli(['tasks', 'status', 'job'])).stdout).toMatch(
    /project child, which a asked for[^$]*retry stuck_/,
  );
});

test("a child gets its parent's repository and grants, and no more", () => {
  const parent = { skill: 'general', grants: ['web'], repo: { root: '/code', folder: 'lib', base: 'main' } };
  const plan = inheritFromSubagent({ subtasks: [{}, { grants: ['commands'] }] }, parent, 'theirs');
  expect([plan.repo, plan.subtasks.map(({ grants }) => grants)]).toEqual([
    { path: '/code/lib', base: 'theirs' },
    [['web'], undefined],
  ]);
});

test('over MCP, adding needs the yes of the user, and not that of the agent', async () => {
  const job = board([{ name: 'a', command: ['true'] }]);
  await job.plan();
  const replies = [false, true];
  const { call } = await connect(job, () => ({ action: 'accept', content: { approve: replies.shift() } }));
  const request = { subtasks: [{ name: 'b', goal: 'More', command: ['true'] }], approval: 'yes' };
  expect(await call('tasks_add', request)).toContain('did not approve');
  expect(await call('tasks_add', request)).toContain('Added to job: b');
});
