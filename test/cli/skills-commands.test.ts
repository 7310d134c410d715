import { describe, expect, test } from 'vitest';
import { hang, modelServer } from '../support/model-server.js';
import { until } from '../support/sandbox.js';
import { emit, metaSkill, workbench } from '../support/skills.js';

const chat = (id, fields) => ({ id, kind: 'llm_chat', with: { task: id }, ...fields });

test('a new skill is listed, checked, drawn, run and audited', async () => {
  const bench = workbench({ broken: metaSkill([emit('a', '', { depends_on: 'b' })]) });
  const skills = (...args) => bench.cli(['skills', ...args]);
  expect((await skills('new', 'greet')).code).toBe(0);
  const [list, check, graph, run, again] = await Promise.all([
    skills('list', '--json'),
    skills('check'),
    skills('graph', 'greet'),
    skills('run', 'greet', '--input', 'Ada, 李', '--session', 's'),
    skills('new', 'greet'),
  ]);
  expect(list.json.skills).toContainEqual(
    expect.objectContaining({ name: 'greet', kind: 'meta', valid: true, errors: [] }),
  );
  expect(check).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/broken\/SKILL\.md:\d+: step a: depends_on: b is not a step/),
  });
  expect(graph.stdout).toMatch(/^flowchart TD\n[\s\S]*s0 --> s1\n$/);
  expect(run).toMatchObject({ code: 0, stdout: 'Greetings:\n- Hello, Ada\n- Hello, 李\n' });
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining('is there already') });

  const [runs, replay, whole] = await Promise.all([
    skills('meta-runs', 's', '--verbose'),
    skills('meta-runs', 'replay', 's', '--json'),
    skills('meta-runs', 'reconstruct', 's', '--run', 'nope'),
  ]);
  expect(runs.stdout).toContain('Output of greet_1:\n  - Hello, 李');
  expect(replay.json).toMatchObject({ skill: 'greet', skill_now: 'unchanged' });
  expect(whole).toMatchObject({ code: 2, stderr: expect.stringContaining('has no run nope') });
});

test('a question exits 3, and --input is then the answer', async () => {
  const ask = { id: 'q', kind: 'user_input', clarify: { fields: [{ name: 'n', type: 'int', required: true }] } };
  const bench = workbench({ main: metaSkill([ask, emit('end', '{{ input }} {{ outputs.q }}', { depends_on: 'q' })]) });
  const first = await bench.cli(['skills', 'run', 'main', '--input', 'asked', '--json']);
  expect(first).toMatchObject({ code: 3, json: { status: 'paused' } });
  const second = await bench.cli([
    'skills',
    'run',
    'main',
    '--session',
    first.json.session,
    '--input',
    'n: 2',
    '--json',
  ]);
  expect(second).toMatchObject({
    code: 0,
    json: { status: 'ok', final_text: 'asked {"n":2}', run_id: first.json.run_id },
  });
});

describe.each([
  ['SIGKILL', null],
  ['SIGINT', 130],
])('a run that gets %s', (signal, code) => {
  test('holds its session until then, and goes on without paying twice', async () => {
    const model = await modelServer(['one', hang, 'two']);
    const bench = workbench({ main: metaSkill([chat('a'), chat('b', { depends_on: 'a' })]) }, { model });
    const args = ['skills', 'run', 'main', '--session', 's'];
    const first = bench.start(args);
    await until(() => model.requests.length === 2);
    expect(await bench.cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('is in use') });
    first.child.kill(signal);
    expect((await first.ended).code).toBe(code);
    expect(await bench.cli(args)).toMatchObject({ code: 0, stdout: 'two\n' });
  });
});
