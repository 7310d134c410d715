import { statSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { recordedRuns } from '../../src/engine/audit.js';
import { openRunLog } from '../../src/engine/run-log.js';
import { runSkill } from '../../src/engine/run-skill.js';
import { APIS, modelServer } from '../support/model-server.js';
import { benchFor, call, emit, metaSkill, skillFile, statusesOf } from '../support/skills.js';

const boom = () => Promise.reject(new Error('boom'));
const question = { id: 'q', kind: 'user_input', depends_on: 'a' };

/** The log as a kill just after the first record of this type would have left it. */
function logUpTo(type, bench) {
  const records = bench.records();
  return openRunLog({ append() {} }, 'run', records.slice(0, records.findIndex((one) => one.type === type) + 1));
}

describe('resuming', () => {
  test('from every prefix of a journal gives the same result, and repeats no finished work', async () => {
    const done = [];
    const work = ({ name }) => done.push(name) && name.toUpperCase();
    const job = (id, fields) => call(id, 'work', { tool_args: { name: id }, ...fields });
    const steps = [
      job('a', { routes: [{ when: "outputs.a == 'A'", to: 'left' }, { to: 'right' }] }),
      job('left'),
      job('right'),
      job('never', { when: 'false' }),
      call('bad', 'boom', { on_failure: 'spare' }),
      job('spare'),
      { id: 'q', kind: 'user_input', depends_on: 'left', clarify: { fields: [{ name: 'n', type: 'int' }] } },
      {
        id: 'f',
        kind: 'fan_out',
        iterable: ['x', 'y'],
        fan_out_template: job('', { tool_args: { name: 'f_{{ index }}' } }),
      },
      emit('end', '{{ outputs.bad }} {{ outputs.f }} {{ inputs.collected.q.n + 1 }}', {
        depends_on: ['bad', 'f', 'q'],
      }),
    ];
    const options = await benchFor(steps, { tools: { work, boom } }).optionsFor();
    async function finishFrom(history) {
      const log = openRunLog({ append() {} }, 'run', history);
      const given = { ...options, skill: options.catalog.get('main'), log };
      const first = await runSkill(given);
      return { log, outcome: first.status === 'paused' ? await runSkill({ ...given, answer: '41' }) : first };
    }

    const whole = await finishFrom([]);
    const allWork = done.toSorted();
    expect(whole.outcome.finalText).toBe('SPARE F_0\nF_1 42');
    for (let length = 0; length <= whole.log.history.length; length++) {
      const prefix = whole.log.history.slice(0, length);
      const finished = prefix.filter(({ progress }) => progress).map(({ step }) => step);
      done.length = 0;
      const { outcome } = await finishFrom(prefix);
      expect([outcome.finalText, statusesOf(outcome)]).toEqual([whole.outcome.finalText, statusesOf(whole.outcome)]);
      expect(done.toSorted()).toEqual(allWork.filter((name) => !finished.includes(name)));
    }
  });

  test('a finished run gives its result and writes nothing', async () => {
    const bench = benchFor([emit('a', 'x')]);
    const first = await bench.run();
    const { length } = bench.records();
    expect(await bench.run()).toEqual(first);
    expect(bench.records()).toHaveLength(length);
  });

  test('after a step and its substitute both failed, the step itself is tried again', async () => {
    const first = vi.fn(() => 'mended').mockImplementationOnce(boom);
    const bench = benchFor([call('a', 'first', { on_failure: 'b' }), call('b', 'boom')], { tools: { first, boom } });
    expect((await bench.run()).error.step).toBe('b');
    expect(statusesOf(await bench.run())).toEqual({ a: 'completed', b: 'skipped' });
  });

  test('a run that was killed in a substitute goes back to it, and not to the step that failed', async () => {
    const first = vi.fn(boom);
    const bench = benchFor([call('a', 'first', { on_failure: 'b' }), emit('b', 'spare')], { tools: { first } });
    await bench.run();
    expect((await bench.run({ log: logUpTo('step_failed', bench) })).finalText).toBe('spare');
    expect(first).toHaveBeenCalledOnce();
  });

  test('an edit to the skill, or to one that it uses, is noticed and can be accepted', async () => {
    const work = vi.fn(() => 'kept');
    const steps = [call('a', 'work'), question, { id: 'unused', skill: 'helper', when: 'false' }];
    const bench = benchFor(steps, { tools: { work }, skills: { helper: skillFile({}, 'One.') } });
    await bench.run();
    bench.install('helper', skillFile({}, 'Two.'));
    expect((await bench.run({ answer: 'x' })).error.code).toBe('skill_changed');
    bench.install('main', metaSkill([...steps, emit('new', '{{ outputs.a }} {{ outputs.q }}', { depends_on: 'q' })]));
    expect((await bench.run({ answer: 'x', acceptEdits: true })).finalText).toBe('kept x');
    expect(work).toHaveBeenCalledOnce();
  });

  test('a chain costs one record a step, and a journal of at most 1.3 times its outputs', async () => {
    const steps = Array.from({ length: 200 }, (_, n) => call(`s${n}`, 'kb', { depends_on: n ? [`s${n - 1}`] : [] }));
    const bench = benchFor(steps, { tools: { kb: () => 'x'.repeat(1024) } });
    await bench.run();
    expect(bench.records()).toHaveLength(202);
    expect(statSync(bench.path('workspace/journals/run.jsonl')).size).toBeLessThan(200 * 1024 * 1.3);
  });
});

describe('a side effect', () => {
  const paying = call('pay', 'pay', { side_effect: 'external_paid_submit', retry: { max_attempts: 3 } });

  test('is not retried, and is repeated only when a person says so', async () => {
    const pay = vi.fn(() => 'receipt').mockImplementationOnce(boom);
    const bench = benchFor([paying], { tools: { pay } });
    expect((await bench.run()).status).toBe('failed');
    expect((await bench.run({ answer: 'retry' })).question).toContain('may already have run');
    expect((await bench.run({ answer: "don't retry" })).status).toBe('paused');
    expect(pay).toHaveBeenCalledOnce();
    expect((await bench.run({ answer: 'Retry' })).finalText).toBe('receipt');
  });

  test('waits until whoever keeps the true journal has heard that it begins', async () => {
    const events = [];
    const bench = benchFor([paying], { tools: { pay: () => String(events.push('paid')) } });
    async function settle() {
      await new Promise(setImmediate);
      events.push(bench.records().at(-1).type);
    }
    await bench.run({ settle });
    expect(events).toEqual(['step_begun', 'paid']);
  });

  test('is in no doubt after a failure that came before it', async () => {
    const bench = benchFor([{ ...paying, tool_args: { to: '{{ inputs.payee }}' } }], {
      tools: { pay: () => 'receipt' },
    });
    expect((await bench.run()).error.code).toBe('template_render_failed');
    expect((await bench.run({ inputs: { payee: 'Ann' } })).finalText).toBe('receipt');
  });

  test('that a person cancels ends the run, past its substitute', async () => {
    const bench = benchFor([{ ...paying, on_failure: 'spare' }, emit('spare', '')], { tools: { pay: boom } });
    await bench.run({ isRedo: true });
    expect((await bench.run({ isRedo: true, answer: '取消' })).error.code).toBe('user_input_cancelled');
  });

  test('is in doubt in a run that does the work of an earlier one again', async () => {
    const pay = vi.fn(() => 'receipt');
    const bench = benchFor([paying], { tools: { pay } });
    expect((await bench.run({ isRedo: true })).status).toBe('paused');
    expect(pay).not.toHaveBeenCalled();
    expect((await bench.run({ isRedo: true, answer: 'retry' })).finalText).toBe('receipt');
  });

  test("is in doubt after a crash, in a fan-out too, and takes a person's word for its output", async () => {
    const pay = vi.fn(() => 'receipt');
    const fan = { id: 'f', kind: 'fan_out', side_effect: true, iterable: ['x', 'y'], fan_out_max_concurrency: 1 };
    const bench = benchFor([{ ...fan, fan_out_template: call('', 'pay') }], { tools: { pay } });
    await bench.run();
    const log = logUpTo('step_begun', bench);
    pay.mockClear();
    expect((await bench.run({ log })).question).toContain('Step f_0');
    expect((await bench.run({ log, answer: 'skip: by hand' })).finalText).toBe('by hand\nreceipt');
    expect(pay).toHaveBeenCalledOnce();
  });
});

describe('the gates', () => {
  const fan = (tool_allowlist, own) => ({
    id: 'f',
    kind: 'fan_out',
    iterable: ['x'],
    tool_allowlist,
    fan_out_template: emit('', 'ran', { tool_allowlist: own }),
  });

  test.each([
    [['read_file'], [], 'tool_not_allowlisted'],
    [['read_file'], ['emit_text'], 'tool_not_allowlisted'],
    [['emit_text'], ['read_file'], 'tool_not_allowlisted'],
    [['emit_text', 'read_file'], ['emit_text'], undefined],
  ])("a child passes its fan-out's allowlist %j and its own %j", async (outer, own, code) => {
    expect((await benchFor([fan(outer, own)]).run()).error?.code).toBe(code);
  });

  test('an agent has only the tools that both skills and its step allow', async () => {
    const model = await modelServer(['done']);
    const allowing = (...capabilities) => ({ metadata: { capabilities } });
    const step = { id: 'a', skill: 'helper', tool_allowlist: ['read_file', 'list_dir', 'write_file'] };
    const helper = skillFile(allowing('read_file', 'list_dir', 'search_files'), 'Help.');
    const skill = allowing('read_file', 'write_file', 'search_files');
    await benchFor([step], { model, skill, skills: { helper } }).run({ input: 'Go.' });
    expect(model.requests[0].tools.map((tool) => tool.function.name)).toEqual(['read_file']);
  });
});

describe('final text', () => {
  const steps = [emit('a', 'first'), emit('b', 'second'), emit('c', 'third', { when: 'false' })];
  const withMode = (final_text_mode, own = steps, more = {}) => benchFor(own, { skill: { final_text_mode }, ...more });

  test.each([
    ['raw', 'second'],
    ['step:a', 'first'],
    ['step:c', 'second'],
    ['auto', 'second'],
  ])('%s gives %j', async (mode, text) => {
    expect((await withMode(mode).run()).finalText).toBe(text);
  });

  test.each([
    ['raw', ''],
    ['step:blank', 'second'],
    ['step:c', 'second'],
  ])('%s gives %j when the last output is empty', async (mode, text) => {
    expect((await withMode(mode, [...steps, emit('blank', '')]).run()).finalText).toBe(text);
  });

  test.each([
    ['In short.', 'In short.\n\nsecond'],
    [{ status: 500 }, 'second'],
  ])('auto puts a summary before the last output, if it gets one (%#)', async (summary, text) => {
    const model = await modelServer(['drafted', summary]);
    const bench = withMode('auto', [{ id: 'draft', kind: 'llm_chat' }, ...steps], { model });
    expect((await bench.run({ input: 'Go.' })).finalText).toBe(text);
    expect(model.requests[1].text).toContain('drafted');
    expect((await bench.run({ input: 'Go.' })).finalText).toBe(text);
  });

  test('structured gives the results, or the error', async () => {
    expect(JSON.parse((await withMode('structured', [emit('a', 'x')]).run()).finalText)).toEqual({
      status: 'ok',
      final_text: 'x',
      step_results: [{ step_id: 'a', kind: 'tool_call', status: 'completed', elapsed_ms: expect.any(Number) }],
    });
    const refused = await withMode('structured', steps, { settings: { meta_skills: { enabled: false } } }).run();
    expect(JSON.parse(refused.finalText)).toMatchObject({ status: 'failed', error_code: 'policy_disabled' });
  });
});

describe('the three protocols', () => {
  const chat = (id, task, fields) => ({ id, kind: 'llm_chat', with: { task }, ...fields });
  const plans = {
    'every kind': [
      {
        id: 'sort',
        kind: 'llm_classify',
        output_choices: ['BUG', 'IDEA'],
        with: { text: 'say idea' },
        routes: [{ to: 'ask' }],
      },
      {
        id: 'ask',
        kind: 'user_input',
        clarify: { nl_extract: true, fields: [{ name: 'n', type: 'int', required: true }] },
      },
      { id: 'exec', kind: 'skill_exec', skill: 'split-markdown', depends_on: 'ask', with: { text: 'piece' } },
      {
        id: 'fan',
        kind: 'fan_out',
        depends_on: 'exec',
        iterable: 'outputs.exec',
        fan_out_template: chat('', 'say {{ item }}'),
      },
      { id: 'agent', skill: 'sub-agent', depends_on: 'fan', with: { task: 'look' } },
      emit('end', '{{ outputs.agent }} {{ outputs.fan }} {{ outputs.ask }}', { depends_on: 'agent' }),
    ],
    'a retried fault and a substitute': [
      chat('a', 'fail 500', { retry: { max_attempts: 2 }, on_failure: 'b' }),
      chat('b', 'say spare'),
    ],
    'a refused key': [chat('a', 'fail 401', { retry: { max_attempts: 3 } })],
    'a reply that is cut off': [chat('a', 'ramble')],
  };
  const expected = {
    'every kind': { status: 'ok', final_text: 'The request.\n\nsaw 42 piece {"n":7}', requests: 6 },
    'a retried fault and a substitute': { status: 'ok', final_text: 'The request.\n\nspare', requests: 4 },
    'a refused key': { status: 'failed', error_code: 'llm_failed', requests: 1 },
    'a reply that is cut off': { status: 'failed', error_code: 'reply_cut_off', requests: 1 },
  };

  function reply({ messages }) {
    const { role, content } = messages.at(-1);
    if (role === 'tool') return `saw ${content}`;
    if (content.startsWith('# Request')) return 'The request.';
    if (content === 'look') return { calls: [{ name: 'look' }] };
    if (content === 'ramble') return { content: 'and so', finish: 'length' };
    return content.startsWith('fail') ? { status: Number(content.slice(5)) } : content.slice(4).trim();
  }

  test.each(Object.keys(plans))('give equal results, outputs, final text and audit records: %s', async (name) => {
    const model = await modelServer(reply);
    const seen = [];
    for (const api of APIS) {
      const options = { model, settings: { model: { api } }, tools: { look: () => '42' } };
      const bench = benchFor(plans[name], { ...options, skill: { final_text_mode: 'auto' } });
      await bench.run({ input: 'say {"n": 7}' });
      if (name === 'every kind') await bench.run({ input: 'say {"n": 7}', answer: '' });
      const [{ audit, state, records }] = recordedRuns(bench.records());
      const timeless = (key, value) => (/^(at|ms|elapsed_ms|\w+_at)$/.test(key) ? undefined : value);
      const requests = model.requests.splice(0).length;
      seen.push(JSON.parse(JSON.stringify({ ...audit, outputs: state.outputs, records, requests }, timeless)));
    }
    expect(seen[0]).toMatchObject(expected[name]);
    expect(seen.slice(1)).toEqual([seen[0], seen[0]]);
  });
});
