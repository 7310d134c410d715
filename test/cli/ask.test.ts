import { expect, test } from 'vitest';
import { cliHere } from '../support/command-line.js';
import { hang, modelServer } from '../support/model-server.js';
import { sandbox, until } from '../support/sandbox.js';

const COMPLEX = '帮我分析销售下滑的原因';
const PASS = '{"score": 88}';
const split = (...subtasks) => JSON.stringify({ subtasks });
const ONE = split({ name: '结论', goal: '写出结论' });
const linesOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('prints the answer as text, and log lines in local time that `logs` gives again', async () => {
  const server = await modelServer(['Sunny.']);
  const box = sandbox({}, { ...server.env, TZ: 'America/St_Johns' });
  const { code, stdout, stderr } = await box.cli(['ask', 'How is the weather?']);
  expect([code, stdout]).toEqual([0, 'Sunny.\n']);
  const [first] = linesOf(stderr);
  expect(Object.keys(first)).toEqual(['timestamp', 'level', 'module', 'event', 'details']);
  expect(first.timestamp).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d-0[23]:30$/);
  const { at } = linesOf(box.read(`workspace/journals/${first.details.id}.jsonl`))[1];
  expect(Date.parse(first.timestamp)).toBe(Math.floor(Date.parse(at) / 1000) * 1000);
  expect((await box.cli(['logs'])).stdout).toBe(stderr);
  expect((await cliHere(box, ['metrics', '--json'])).json).toMatchObject({ requests: 1, error_rate: 0 });
});

test('with no model, what cannot begin is a fault of the set-up, and a subtask is blocked', async () => {
  const box = sandbox();
  const [asked, skill, run] = await Promise.all([
    box.cli(['ask', COMPLEX, '--json']),
    box.cli(['skills', 'run', 'sub-agent', '--json']),
    box.cli(['tasks', 'run', 'Write a letter', '--yes', '--json']),
  ]);
  expect([asked.code, skill.code, run.code]).toEqual([2, 2, 3]);
  expect(asked.json).toMatchObject({ success: false, status: 'no_model' });
  expect(asked.json.project).toBeUndefined();
  for (const advice of [asked.json.content, skill.json.error, run.json.subtasks[0].problem])
    expect(advice).toContain('openclaw-tasks init');
});

test('runs a complex request on the board, and answers with what the last subtask wrote', async () => {
  const usage = { prompt_tokens: 7, completion_tokens: 3 };
  const replies = ['no plan', 'none', '事实', '推理', '原因是{原因}', '原因是涨价。', PASS];
  const server = await modelServer(replies.map((content) => ({ content, usage })));
  const { code, json, stderr } = await sandbox({}, server.env).cli(['ask', COMPLEX, '--json']);
  expect(code).toBe(0);
  expect(json).toMatchObject({
    success: true,
    content: '原因是涨价。',
    plan: {
      intent: 'analysis',
      complexity: 6,
      tasks: [
        { task_id: 't1', type: 'analysis', input: COMPLEX, state: 'done' },
        { task_id: 't2', type: 'analysis', input: 't1' },
        { task_id: 't3', type: 'generate', input: 't2', expected_output: expect.stringMatching(/^结论: [^\n]+$/) },
      ],
    },
    metrics: { tokens: 70, quality_score: 88, heal_triggered: true },
  });
  expect(server.requests[2].text).toContain('推断结论');
  expect(server.requests[2].tools.map((tool) => tool.function.name)).not.toContain('exec_command');
  expect(server.requests[5].text).toMatch(/推理.*<earlier_answer>\n原因是\{原因\}\n/s);
  const modules = new Set(linesOf(stderr).map(({ module }) => module));
  expect([...modules]).toEqual(['orchestrator', 'planner', 'executor', 'reviewer', 'self_heal']);
});

test('a blocked board exits 3, says how to go on, and goes on', async () => {
  const server = await modelServer([ONE, { status: 401 }, '涨价。', PASS]);
  const box = sandbox({}, server.env);
  const { code, json } = await box.cli(['ask', COMPLEX, '--json']);
  const { subtask } = json.plan.tasks[0];
  expect([code, json.success]).toEqual([3, false]);
  expect(json.content).toMatch(new RegExp(`401.*tasks retry ${subtask}.*ask ${COMPLEX}`, 's'));
  await cliHere(box, ['tasks', 'retry', subtask]);
  expect((await box.cli(['ask', COMPLEX])).stdout).toBe('涨价。\n');
});

test('killed while planning, reviewing and healing, it pays for no finished call twice', async () => {
  const server = await modelServer(['no plan', hang, ONE, '涨价', hang, '{"score": 5}', hang, '涨价了。', PASS]);
  const box = sandbox({}, server.env);
  for (const calls of [2, 5, 7]) {
    const { child, ended } = box.start(['ask', COMPLEX]);
    await until(() => server.requests.length === calls);
    child.kill('SIGKILL');
    await ended;
  }
  expect((await box.cli(['ask', COMPLEX, '--json'])).json).toMatchObject({ success: true, content: '涨价了。' });
});

test('killed while a subagent works, it adopts that subagent', async () => {
  let release = (_reply) => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const server = await modelServer([ONE, () => held, PASS]);
  const box = sandbox({}, server.env);
  const first = box.start(['ask', COMPLEX]);
  await until(() => server.requests.length === 2);
  first.child.kill('SIGKILL');
  const second = box.start(['ask', COMPLEX]);
  await until(() => second.output.stderr.includes('现已接管'));
  release('涨价。');
  expect((await second.ended).stdout).toBe('涨价。\n');
});

test('Ctrl-C gives a response that says how to go on', async () => {
  const server = await modelServer([hang]);
  const { child, ended } = sandbox({}, server.env).start(['ask', 'Weather?', '--json']);
  await until(() => server.requests.length === 1);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({
    code: 130,
    json: { status: 'stopped', error: expect.stringContaining('To go on') },
  });
});

test('a request that runs in another process is waited for, and Ctrl-C ends only the wait', async () => {
  const server = await modelServer([hang]);
  const box = sandbox({}, server.env);
  const first = box.start(['ask', 'Weather?']);
  await until(() => server.requests.length === 1);
  const second = box.start(['ask', 'Weather?', '--json']);
  await until(() => second.output.stderr.includes('running in another process'));
  second.child.kill('SIGINT');
  expect(await second.ended).toMatchObject({ code: 130, json: { error: expect.stringContaining('goes on') } });
  expect([first.child.exitCode, server.requests.length]).toEqual([null, 1]);
});
