import { describe, expect, test } from 'vitest';
import { checkSkills } from '../../src/operations/skills/check-skills.js';
import { modelServer } from '../support/model-server.js';
import { benchFor, emit, workbench } from '../support/skills.js';

// What a skill that was written for OpenSquilla relies on.

const form = (fields, more) => ({ id: 'q', kind: 'user_input', clarify: { fields, ...more } });

async function answered(bench, input, answer) {
  await bench.run({ input });
  return bench.run({ input, answer });
}

describe('a classifier', () => {
  async function classified(replies) {
    const model = await modelServer(replies);
    const step = { id: 'a', kind: 'llm_classify', output_choices: ['URL', 'PDF', 'NOT_PDF', 'NO', '缺陷'] };
    return { requests: model.requests, ...(await benchFor([step], { model }).run({ input: 'a.pdf' })) };
  }

  test.each([
    ['"no".', 'NO'],
    ['I would say NOT_PDF.', 'NOT_PDF'],
    ['PDF, because it does not start with http. So: pdf', 'PDF'],
    ['这是缺陷报告', '缺陷'],
  ])('reads %j as %s', async (reply, label) => {
    expect((await classified([reply])).finalText).toBe(label);
  });

  test.each(['Not URL; it is PDF', 'URL or PDF', "It isn't a URL", 'URL? Nope.', '不是缺陷', 'I cannot tell.'])(
    'asks again after %j',
    async (reply) => {
      const { finalText, requests } = await classified([reply, 'PDF']);
      expect(finalText).toBe('PDF');
      expect(requests[1].text).toContain(reply);
    },
  );

  test('fails after a second reply that is no label', async () => {
    expect((await classified(['Not URL', 'URL or PDF'])).error.code).toBe('invalid_classification');
  });
});

describe("the user's language", () => {
  test.each([
    ['写一份行程：{{ input }}', 'Two days in Kyoto', 'in English'],
    ['Plan a trip: {{ input }}', '京都两日游', 'in Chinese'],
    ['写一份行程：{{ input }}', 'Deux journées à Kyoto', 'in the language of their request'],
    ['Plan a trip: {{ input }}', 'Two days in Kyoto', undefined],
    ['写一份行程：{{ inputs.user_message }}', '京都两日游', undefined],
    ['总结：{{ input }}', 'https://example.com/a.html', undefined],
  ])('with the prompt %j and the input %j is asked for as %j', async (task, input, words) => {
    const model = await modelServer(['a', 'b']);
    const steps = [
      { id: 'a', kind: 'llm_chat', with: { task } },
      { id: 'b', skill: 'plain', depends_on: 'a', with: { task } },
    ];
    await benchFor(steps, { model, skills: { plain: '---\ndescription: x\n---\n' } }).run({ input });
    const asked = model.requests.map(({ messages }) => /Write for the user (in [^,]+)/.exec(messages[0].content)?.[1]);
    expect(asked).toEqual([words, words]);
  });

  test("leaves a bundled skill's prompt as it is", async () => {
    const model = await modelServer(['x']);
    await workbench({}, { model }).run('translate', { input: '日语', inputs: { source_text: 'Hello' } });
    expect(model.requests[0].text).not.toContain('Write for the user');
  });

  test.each([
    ['A trip', 'city: City ('],
    ['去旅行', 'city: 城市 / City ('],
  ])('words a form for %j', async (input, line) => {
    expect((await benchFor([form([{ name: 'city', prompt: '城市 / City' }])]).run({ input })).question).toContain(line);
  });

  test.each([
    ['A trip', 'language: zh', 'zh'],
    ['A trip', 'city: 京都', 'zh'],
    ['A trip', 'city: 京都\nlanguage: English', 'en'],
    ['A trip', 'pace: 慢', 'en'],
    ['去旅行', 'city: Kyoto', 'zh'],
  ])('after %j and the answer %j is %s, also for a resumed run', async (input, answer, language) => {
    const fields = [{ name: 'city' }, { name: 'language' }, { name: 'pace', type: 'enum', options: ['快', '慢'] }];
    const bench = benchFor([
      form(fields),
      emit('now', '{{ inputs.user_language }}', { depends_on: 'q' }),
      { id: 'wait', kind: 'user_input', depends_on: 'now' },
      emit('later', '{{ outputs.now }} {{ inputs.user_language }}', { depends_on: 'wait' }),
    ]);
    await answered(bench, input, answer);
    expect((await bench.run({ input, answer: 'go' })).finalText).toBe(`${language} ${language}`);
  });
});

describe('"you decide"', () => {
  const fields = [
    { name: 'city', required: true, prompt: 'Where to?' },
    { name: 'days', type: 'integer', required: true, max: 9 },
    { name: 'pace', type: 'enum', options: ['any', 'slow'], required: true },
  ];

  test.each([
    ['city: You decide.\ndays: 2\npace: any', { city: 'Kyoto', days: 2, pace: 'any' }],
    ['Nara\n随便\nslow', { city: 'Nara', days: 3, pace: 'slow' }],
    ['up to you', { city: 'Kyoto', days: 3, pace: 'slow' }],
  ])('has the model fill in what %j leaves open', async (answer, values) => {
    const model = await modelServer(['{"city": "Kyoto", "days": 3, "pace": "slow"}']);
    expect(JSON.parse((await answered(benchFor([form(fields)], { model }), 'Temples', answer)).finalText)).toEqual(
      values,
    );
    expect(model.requests[0].text).toContain('Request: Temples');
  });

  test('asks again if the model gives nothing that fits', async () => {
    const model = await modelServer(['{"city": "you decide", "days": 30, "pace": "slow"}']);
    const { question } = await answered(benchFor([form(fields)], { model }), 'Temples', 'you decide');
    expect(question).toContain('city: an answer is needed.\ndays: an answer is needed.');
  });

  test('leaves to the user a choice that may allow a side effect', async () => {
    const model = await modelServer([]);
    const consent = form([{ name: 'pay', type: 'boolean', required: true }]);
    const bench = benchFor([consent, emit('a', 'paid', { depends_on: 'q', side_effect: true })], { model });
    expect((await answered(bench, 'Buy', 'you decide')).question).toContain('pay: an answer is needed');
  });
});

describe('the final text', () => {
  test.each([
    [{}, '## known GAPS\n\nMissing required sections: Sources, Next.'],
    [{ required_sections: 'Known gaps' }, '## known GAPS'],
    [{ append_to_final_text: false }, '## known GAPS'],
  ])('under the contract %j is %j', async (more, text) => {
    const output_contract = { required_sections: ['Known gaps', 'Sources', { name: 'Next' }], ...more };
    const bench = benchFor([emit('a', '## known GAPS')], { skill: { output_contract } });
    expect([(await bench.run()).finalText, (await bench.run()).finalText]).toEqual([text, text]);
  });

  test.each([
    [emit('a', ' '), 'its step a gave no text'],
    [emit('a', 'x', { when: 'false' }), 'its step a did not run'],
  ])('says why there is none (%#)', async (step, reason) => {
    expect((await benchFor([step], { skill: { final_text_mode: 'step:a' } }).run()).finalText).toContain(reason);
  });

  test('stays empty in a subtask, where it is data', async () => {
    const bench = benchFor([emit('draft', 'x'), emit('a', '')], { skill: { final_text_mode: 'step:a' } });
    expect((await bench.run({ unit: {} })).finalText).toBe('');
  });
});

test('inputs.user_message is trimmed, and input is as it was given', async () => {
  const bench = benchFor([emit('a', '[{{ inputs.user_message }}][{{ input }}]')]);
  expect((await bench.run({ input: ' hi\n' })).finalText).toBe('[hi][ hi\n]');
});

test('what OpenSquilla refuses is a warning, and a malformed declaration is no error', () => {
  const steps = [
    { id: 'a', kind: 'llm_classify', output_choices: ['A', 'B', 'A'] },
    { id: 'b', skill: 'sub-agent', tool: 'read_file', route: [{ to: 'sub-agent' }] },
    form([{ name: 'n', required: true, default: 'x' }]),
  ];
  const skill = { request_template: 3, output_contract: ['x'], metadata: { opensquilla: { requires: { env: {} } } } };
  const { workspace } = benchFor(steps, { skill });
  const [{ valid, warnings }] = checkSkills(workspace, [workspace.skills]);
  expect(valid).toBe(true);
  const codes = warnings.map((line) => /\[(\w+)\]$/.exec(line)[1]);
  expect(codes).toEqual(['duplicate_label', 'tool_ignored', 'route_without_when', 'required_with_default']);
});
