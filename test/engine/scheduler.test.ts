import { describe, expect, test, vi } from 'vitest';
import { Fault, Suspension } from '../../src/system/errors.js';
import { modelServer } from '../support/model-server.js';
import { benchFor, call, emit, gate, skillFile, statusesOf, untilAborted } from '../support/skills.js';

const boom = () => {
  throw new Error('boom');
};

test('a step starts when its own dependencies end, while others still run', async () => {
  const { opened, open } = gate();
  const steps = [call('slow', 'wait'), emit('a', '1'), call('b', 'open', { depends_on: ['a'] })];
  const outcome = await benchFor(steps, { tools: { wait: () => opened, open: () => open('both') ?? '' } }).run();
  expect(outcome.outputs).toEqual({ slow: 'both', a: '1', b: '' });
});

test('input and outputs are never rendered again', async () => {
  const steps = [
    emit('constructor', '{{ input }}'),
    emit('b', '{{ outputs.constructor }}!', { depends_on: 'constructor' }),
  ];
  expect((await benchFor(steps).run({ input: '{{ 7 * 7 }}' })).finalText).toBe('{{ 7 * 7 }}!');
});

test("a tool's arguments are the composition's, then `with`, then its own", async () => {
  const step = call('a', 'echo', { with: { b: 2, c: 2, continue_on_error: true }, tool_args: { c: ['{{ input }}'] } });
  const skill = { composition: { tool_args: { a: 1, b: 1 } } };
  const outcome = await benchFor([step], { skill, tools: { echo: (args) => JSON.stringify(args) } }).run({
    input: '"',
  });
  expect(JSON.parse(outcome.finalText)).toEqual({ a: 1, b: 2, c: ['"'] });
});

describe('conditions and routes', () => {
  test('a false `when` gives an empty output, and dependants run', async () => {
    const outcome = await benchFor([
      emit('a', 'x', { when: false }),
      emit('b', '[{{ outputs.a }}]', { depends_on: 'a' }),
    ]).run();
    expect(statusesOf(outcome)).toEqual({ a: 'skipped', b: 'completed' });
    expect(outcome.finalText).toBe('[]');
  });

  test.each(['routes', 'route'])('%s releases the first target that holds, and blocks the rest', async (key) => {
    const routes = ['x', 'y'].map((to) => ({ when: `'${to}' in outputs.pick`, to }));
    const steps = [
      emit('x', 'X'),
      emit('y', 'Y'),
      emit('after', '', { depends_on: 'y' }),
      emit('pick', '{{ input }}', { [key]: routes }),
    ];
    const bench = benchFor(steps);
    const both = await bench.run({ input: 'yx' });
    expect(statusesOf(both)).toEqual({ pick: 'completed', x: 'completed', y: 'blocked', after: 'blocked' });
    expect(both.finalText).toBe('X');
    expect(statusesOf(await bench.run({ runId: 'none' }))).toMatchObject({ x: 'blocked', y: 'blocked' });
  });

  test('a route whose condition fails ends the run, and releases nothing', async () => {
    const outcome = await benchFor([emit('a', '', { routes: [{ when: 'input > 1', to: 'b' }] }), emit('b', '')]).run();
    expect([outcome.error.code, statusesOf(outcome)]).toEqual(['route_failed', { a: 'failed' }]);
  });

  test('`with.route` routes by label', async () => {
    const classify = { id: 'c', type: 'llm_classify', with: { options: ['A', 'B'], route: { a: 'x', B: ['y', 'z'] } } };
    const bench = benchFor([classify, emit('x', ''), emit('y', ''), emit('z', '')], {
      model: await modelServer(['b']),
    });
    expect(statusesOf(await bench.run({ input: '?' }))).toMatchObject({ x: 'blocked', y: 'completed', z: 'completed' });
  });

  test('a `route` to skills picks the skill', async () => {
    const model = await modelServer((request) => request.messages[0].content.split('\n')[0]);
    const skills = { usual: skillFile({}, 'Usual.'), special: skillFile({}, 'Special, in {baseDir}.') };
    const bench = benchFor([{ id: 'a', skill: 'usual', route: [{ when: "input == 'odd'", to: 'special' }] }], {
      model,
      skills,
    });
    expect((await bench.run({ input: 'odd' })).finalText).toBe(`Special, in ${bench.workspace.skills}/special.`);
    expect((await bench.run({ input: 'even', runId: 'even' })).finalText).toBe('Usual.');
  });
});

describe('failure', () => {
  const guarded = (first, spare = emit('spare', 'plan B')) => [
    first,
    spare,
    emit('end', '{{ outputs.a }}', { depends_on: ['a', 'spare'] }),
  ];

  test("a substitute's output is mirrored, and journaled once", async () => {
    const bench = benchFor(guarded(call('a', 'boom', { on_failure: 'spare' })).slice(0, 2), { tools: { boom } });
    const outcome = await bench.run();
    expect(outcome).toMatchObject({ status: 'ok', finalText: 'plan B', outputs: { a: 'plan B', spare: 'plan B' } });
    expect(outcome.steps[0]).toMatchObject({ status: 'failed', error: 'boom', substitute: 'spare' });
    expect(JSON.stringify(bench.records()).split('plan B')).toHaveLength(2);
  });

  test('an unused substitute is skipped with no output, and releases its dependants', async () => {
    const outcome = await benchFor(guarded(emit('a', 'plan A', { on_failure: 'spare' }))).run();
    expect(outcome.outputs).toEqual({ a: 'plan A', end: 'plan A' });
    expect(statusesOf(outcome).spare).toBe('skipped');
  });

  test('continue_on_error goes on with the error as output, also after a substitute that failed', async () => {
    const first = call('a', 'boom', { on_failure: 'spare', with: { continue_on_error: true } });
    const outcome = await benchFor(guarded(first, call('spare', 'boom')), { tools: { boom } }).run();
    expect(statusesOf(outcome)).toEqual({ a: 'failed', spare: 'failed', end: 'completed' });
    expect(outcome.finalText).toBe('boom');
  });

  test('cancels the steps in flight, whose substitutes do not run', async () => {
    const tools = { boom, wait: (_, signal) => untilAborted(signal) };
    const steps = [call('slow', 'wait', { on_failure: 'spare' }), emit('spare', ''), call('bad', 'boom')];
    const outcome = await benchFor(steps, { tools }).run();
    expect(outcome.error).toMatchObject({ code: 'tool_failed', step: 'bad', message: 'step bad: boom' });
    expect(statusesOf(outcome)).toEqual({ slow: 'cancelled', bad: 'failed' });
  });

  test('retry counts the first try, and a resumed run starts afresh', async () => {
    let calls = 0;
    const first = vi.fn(() => 'once');
    const flaky = () => (++calls < 5 ? boom() : 'at last');
    const steps = [
      call('a', 'first'),
      call('b', 'flaky', { depends_on: 'a', retry: { max_attempts: 3, backoff_ms: 1 } }),
    ];
    const bench = benchFor(steps, { tools: { first, flaky } });
    expect((await bench.run()).steps[1]).toMatchObject({ status: 'failed', attempts: 3 });
    expect((await bench.run()).steps[1]).toMatchObject({ status: 'completed', attempts: 2 });
    expect(first).toHaveBeenCalledOnce();
    expect(
      bench
        .records()
        .filter(({ progress }) => progress)
        .map(({ step }) => step),
    ).toEqual(['a', 'b']);
  });

  test("the cause's kind and wait reach the caller", async () => {
    const busy = () => Promise.reject(new Fault('network', 'busy', { retryAfterMs: 7000 }));
    const fan = { id: 'f', kind: 'fan_out', iterable: ['x'], fan_out_template: call('t', 'busy') };
    const { error } = await benchFor([fan], { tools: { busy } }).run();
    expect(error).toMatchObject({ code: 'child_step_failed', kind: 'network', retryAfterMs: 7000 });
  });

  test.each([
    ['```json\n{"a": 1}\n```', undefined],
    ['Here: {"b": 1}', 'output_contract_failed'],
    ['[1]', 'output_contract_failed'],
  ])('a JSON contract on %j gives %s, with no retry', async (text, code) => {
    const say = vi.fn(() => text);
    const step = call('a', 'say', {
      retry: { max_attempts: 3 },
      output_schema: { format: 'json', required_properties: ['a'] },
    });
    const outcome = await benchFor([step], { tools: { say } }).run();
    expect([outcome.error?.code, outcome.outputs.a]).toEqual([code, code ? undefined : text]);
    expect(say).toHaveBeenCalledOnce();
  });

  test('output_choices holds on any kind, and gives the label as written', async () => {
    const bench = benchFor([emit('a', '{{ input }}', { output_choices: ['PASS', 'REVISE'] })]);
    expect((await bench.run({ input: ' pass. ' })).finalText).toBe('PASS');
    expect((await bench.run({ input: 'no pass', runId: 'b' })).error.code).toBe('invalid_output_choice');
  });
});

describe('bounds', () => {
  test("a step's time-out is for each attempt", async () => {
    const wait = vi.fn((_, signal) => untilAborted(signal));
    const step = call('a', 'wait', { timeout_seconds: 0.02, retry: { max_attempts: 2 } });
    expect((await benchFor([step], { tools: { wait } }).run()).error.code).toBe('step_timeout');
    expect(wait).toHaveBeenCalledTimes(2);
  });

  test("the run's time ends it, even if a tool ignores its signal", async () => {
    const fan = { id: 'f', kind: 'fan_out', iterable: ['x'], fan_out_template: call('t', 'deaf') };
    const bench = benchFor([fan], { skill: { timeout_seconds: 0.02 }, tools: { deaf: () => gate().opened } });
    expect((await bench.run()).error.code).toBe('run_timeout');
    expect(bench.records().at(-1).type).toBe('run_failed');
  });

  test("an agent's turns are counted", async () => {
    const model = await modelServer((_, n) => ({ calls: [{ name: 'look', args: { n } }] }));
    const bench = benchFor([{ id: 'a', skill: 'sub-agent', max_turns: 3 }], { model, tools: { look: () => 'more' } });
    expect((await bench.run({ input: 'Go.' })).error.message).toContain('3 turns');
    expect(model.requests).toHaveLength(3);
  });

  test("the caller's signal is thrown, and is no failure", async () => {
    const controller = new AbortController();
    const stop = (_, signal) => {
      controller.abort(new Error('stopped'));
      signal.throwIfAborted();
    };
    const bench = benchFor([call('a', 'stop')], { tools: { stop } });
    await expect(bench.run({ signal: controller.signal })).rejects.toThrow('stopped');
    expect(bench.records().map(({ type }) => type)).not.toContain('run_failed');
  });
});

test('a suspension passes every net, lets steps in flight finish, and starts no more', async () => {
  const { opened, open } = gate();
  const capped = vi
    .fn(() => 'paid')
    .mockImplementationOnce(() => {
      setImmediate(open, 'late');
      throw new Suspension('budget', 'The cap is reached.');
    });
  const nets = { retry: { max_attempts: 3 }, on_failure: 'spare', continue_on_error: true };
  const steps = [
    call('slow', 'wait'),
    call('a', 'capped', nets),
    emit('spare', ''),
    emit('next', '', { depends_on: 'slow' }),
  ];
  const bench = benchFor(steps, { tools: { capped, wait: () => opened } });
  const outcome = await bench.run();
  expect(outcome).toMatchObject({ status: 'suspended', suspension: { reason: 'budget' } });
  expect(statusesOf(outcome)).toEqual({ slow: 'completed' });
  expect((await bench.run()).outputs).toEqual({ slow: 'late', a: 'paid', next: '' });
});

describe('gates and needs', () => {
  test.each([
    ['policy_disabled', {}, { settings: { meta_skills: { enabled: false } } }],
    ['tool_not_allowlisted', { tool_allowlist: ['spend'] }, {}],
    ['metadata_capability_denied', {}, { skill: { metadata: { capabilities: ['tool:spend'] } } }],
    ['tool_not_found', { tool: 'teleport' }, {}],
    ['model_not_set', { kind: 'llm_chat' }, {}],
    ['program_not_found', { kind: 'skill_exec', skill: 'sub-agent', entrypoint: 'absent.js' }, {}],
  ])('%s stops a run before it spends anything', async (code, fields, options) => {
    const spend = vi.fn(() => '');
    const steps = [call('a', 'spend'), emit('b', '', { depends_on: 'a', ...fields })];
    const outcome = await benchFor(steps, { ...options, tools: { spend } }).run();
    expect(outcome.error).toMatchObject({ code, kind: 'permanent' });
    const isOfStep = code !== 'policy_disabled' && code !== 'model_not_set';
    expect(outcome.steps).toMatchObject(isOfStep ? [{ step_id: 'b', status: 'failed', error_code: code }] : []);
    expect(spend).not.toHaveBeenCalled();
  });

  test('a step that may not run, or has a net, is held to the gates only when it runs', async () => {
    const secret = vi.fn();
    const steps = [
      call('a', 'teleport', { when: 'input' }),
      call('b', 'secret', { tool_allowlist: ['other'], continue_on_error: true }),
      { id: 'c', kind: 'llm_chat', with: { task: 'x' }, retry: { max_attempts: 3 }, on_failure: 'd' },
      emit('d', 'no model'),
    ];
    const outcome = await benchFor(steps, { tools: { secret } }).run();
    expect(outcome.finalText).toBe('no model');
    expect(outcome.steps[1].error_code).toBe('tool_not_allowlisted');
    expect(outcome.steps[2].attempts).toBeUndefined();
    expect(secret).not.toHaveBeenCalled();
  });
});
