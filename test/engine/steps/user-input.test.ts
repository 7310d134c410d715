import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { modelServer } from '../../support/model-server.js';
import { benchFor, emit, statusesOf } from '../../support/skills.js';

const fields = [
  { name: 'topic', required: true, min_length: 3, max_length: 12, prompt: 'About {{ input }}?', prompt_zh: '主题？' },
  { name: 'level', type: 'enum', options: ['low', 'high'], default: 'low' },
  { name: 'days', type: 'integer', min: 1, max: 9 },
  { name: 'rush', type: 'boolean', default: false },
];
const asking = (clarify, step) => ({ id: 'q', kind: 'user_input', clarify: { fields, ...clarify }, ...step });

/** The outcome of the last of these answers. */
async function answered(bench, ...answers) {
  let outcome = await bench.run({ input: 'what' });
  for (const answer of answers) outcome = await bench.run({ input: 'what', answer });
  return outcome;
}

describe('a form', () => {
  test('says what it wants, while independent steps finish', async () => {
    const bench = benchFor([
      asking({ intro: 'Tell me.', cancel_words: ['取消', 'stop'] }),
      emit('free', ''),
      emit('held', '', { depends_on: 'q' }),
    ]);
    const outcome = await answered(bench);
    expect(statusesOf(outcome)).toEqual({ q: 'paused', free: 'completed' });
    expect(outcome.question.split('\n')).toEqual([
      'Tell me.',
      '1. topic: About what? (text, 3 to 12 characters; required)',
      '2. level (one of low, high; default: low)',
      '3. days (a whole number, 1 to 9; optional)',
      '4. rush (yes or no; default: false)',
      'Answer with `name: value` lines, or with a JSON object.',
      'To end the run, answer: stop',
    ]);
    expect((await bench.run({ input: '写周报', runId: 'zh' })).question).toContain('topic: 主题？');
  });

  test('takes spaces for no answer, and null for no value though there is a default', async () => {
    const bench = benchFor([asking()]);
    const refused = await answered(bench, '{"topic": "    ", "level": null, "rush": null}');
    expect(refused.question).toMatch(/^topic: an answer is needed\.\n.*level \(one of low, high; optional\)/s);
    const { finalText } = await answered(bench, '{"topic": "bees", "rush": true}');
    expect(JSON.parse(finalText)).toEqual({ topic: 'bees', rush: true });
  });

  test('stays paused with no answer, and writes nothing more', async () => {
    const bench = benchFor([asking()]);
    const first = await answered(bench);
    const { length } = bench.records();
    expect(await answered(bench)).toEqual(first);
    expect(bench.records()).toHaveLength(length);
  });

  test.each([
    '{"topic": "bees", "level": "high", "days": 3, "rush": true}',
    'Days: 3\r\n\r\ntopic：bees\r\n- level: HIGH\r\nrush: 是',
    '1) bees\n2. high\n3) ３\n4) on',
    'bees\nhigh\n3\nyes',
  ])('reads %j', async (answer) => {
    const outcome = await answered(benchFor([asking()]), answer);
    expect(JSON.parse(outcome.finalText)).toEqual({ topic: 'bees', level: 'high', days: 3, rush: true });
  });

  test.each([
    ['', 'topic: an answer is needed'],
    ['topic: no', 'topic: expected text, 3 to 12 characters'],
    ['topic: bees\nlevel: mid', 'level: expected one of low, high'],
    ['{"topic": "bees", "days": 10}', 'days: expected a whole number, 1 to 9'],
    ['{"topic": "bees", "days": 1.5}', 'days: expected a whole number'],
    ['{"topic": ["bees"]}', 'topic: expected text'],
    ['topic: bees\nrush: maybe', 'rush: expected yes or no'],
    ['topic: bees\ncolour: red', '"colour" names no field'],
    ['topik: bees', '"topik" names no field'],
    ['{"topic": "bees"', 'not valid JSON'],
    ['a\nb\nc\nd\ne', '5 lines for 4 fields'],
  ])('asks again after %j', async (answer, problem) => {
    expect(await answered(benchFor([asking()]), answer)).toMatchObject({
      status: 'paused',
      question: expect.stringContaining(problem),
    });
  });

  test('keeps the good part of an answer, and gives typed values and notes to later steps', async () => {
    const later = emit(
      'end',
      '{{ inputs.collected.q.days + 1 }} {{ inputs.collected.q.level }} {{ inputs.user_message }}',
      { depends_on: 'q' },
    );
    const outcome = await answered(
      benchFor([asking(), later]),
      'topic: bees\ndays: 99',
      'days: 2\nadditional_notes: soon',
    );
    expect(outcome.finalText).toBe('3 low what\n\n[Additional user notes]\nsoon');
  });

  test("in OpenSquilla's spelling gives lines, and is cancelled by a keyword in free text", async () => {
    const clarify = {
      fields: [
        { name: 'trip', max_chars: 20 },
        { name: 'n', type: 'int', default: 2 },
      ],
      cancel_keywords: ['stop'],
    };
    expect((await answered(benchFor([asking(clarify)]), 'trip: non-stop')).finalText).toBe(
      '- trip: non-stop (from user)\n- n: 2 (default)',
    );
    expect((await answered(benchFor([asking(clarify)]), 'Oh, STOP it')).error.code).toBe('user_input_cancelled');
  });
});

test('a chat asks field by field', async () => {
  const bench = benchFor([asking({ mode: 'chat' })]);
  expect((await answered(bench, 'bees')).question).toMatch(/\nlevel \(one of/);
  expect((await answered(bench, '', '0')).question).toMatch(/^days: expected/);
  expect(JSON.parse((await answered(bench, '2', 'no')).finalText)).toEqual({
    topic: 'bees',
    level: 'low',
    days: 2,
    rush: false,
  });
});

test('with no fields the reply is the output, and an answer serves one question', async () => {
  const bench = benchFor([
    { id: 'a', kind: 'user_input' },
    { id: 'b', kind: 'user_input', with: { prompt: 'And?' } },
  ]);
  expect((await answered(bench, ' ')).question).toContain('The answer is empty.');
  expect(await answered(bench, 'note: one\ntwo')).toMatchObject({ question: 'And?', outputs: { a: 'note: one\ntwo' } });
});

test('a cancel word ends the run, past on_failure', async () => {
  const bench = benchFor([asking({ cancel_words: ['cancel'] }, { on_failure: 'spare' }), emit('spare', '')]);
  expect((await answered(bench, ' Cancel ')).error).toMatchObject({ code: 'user_input_cancelled', kind: 'permanent' });
});

test.each([
  ["input == 'what'", 'ok'],
  ['outputs.absent == 1', 'paused'],
])('skip_if %j leaves the run %s', async (skip_if, status) => {
  expect((await answered(benchFor([asking({ skip_if })]))).status).toBe(status);
});

describe('a deadline', () => {
  function later(seconds) {
    vi.setSystemTime(Date.now() + seconds * 1000);
    const steady = process.hrtime.bigint() + BigInt(seconds * 1e9);
    const clock = vi.spyOn(process.hrtime, 'bigint').mockReturnValue(steady);
    onTestFinished(() => void [vi.useRealTimers(), clock.mockRestore()]);
  }

  test.each([undefined, 'topic: too late'])(
    'that passed with no process alive triggers on_failure (answer: %s)',
    async (answer) => {
      const bench = benchFor([asking({ timeout_seconds: 300 }, { on_failure: 'spare' }), emit('spare', 'defaults')]);
      const { deadline } = await answered(bench);
      later(200);
      expect((await bench.run({ answer: 'topic: x' })).deadline).toBe(deadline);
      later(101);
      const outcome = await bench.run({ answer });
      expect([outcome.finalText, outcome.steps[0].error_code]).toEqual(['defaults', 'user_input_timeout']);
    },
  );

  test('fails a run that has no substitute, which asks anew when it goes on', async () => {
    const bench = benchFor([asking({ timeout_hours: 1 })]);
    await answered(bench);
    later(3601);
    expect((await answered(bench)).error.code).toBe('user_input_timeout');
    expect(Date.parse((await answered(bench)).deadline)).toBeGreaterThan(Date.now());
  });
});

describe('nl_extract', () => {
  test('fills the form in once, still asks, and reads a reply in prose', async () => {
    const model = await modelServer(['{"topic": "bees", "days": 99}', '{"days": 4}']);
    const bench = benchFor([asking({ nl_extract: true })], { model });
    expect((await answered(bench)).question).toMatch(/default: bees[\s\S]*1 to 9; optional/);
    const outcome = await answered(bench, 'Let us say about four days');
    expect(JSON.parse(outcome.finalText)).toEqual({ topic: 'bees', level: 'low', days: 4, rush: false });
  });

  test('is done without when there is no model', async () => {
    expect((await answered(benchFor([asking({ nl_extract: true })]), 'bees')).status).toBe('ok');
  });
});
