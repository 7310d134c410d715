import { describe, expect, test } from 'vitest';
import { APIS, modelServer } from '../../support/model-server.js';
import { benchFor } from '../../support/skills.js';

describe.each(APIS)('over %s', (api) => {
  async function runStep(step, script) {
    const model = await modelServer(script);
    const bench = benchFor([{ id: 'a', ...step }], { model, settings: { model: { api } } });
    return { bench, requests: model.requests, ...(await bench.run({ input: 'the input' })) };
  }

  test.each([
    [
      { system: 'S', task: 'T {{ input }}', tone: 'dry', tags: ['x'] },
      ['S', 'T the input\n\ntone: dry\n\ntags: ["x"]'],
    ],
    [{ system_prompt: 'S', input: 'I', temperature: 0 }, ['S', 'I']],
    [{ system_prompt: 'S', tone: 'dry' }, ['S', 'the input\n\ntone: dry']],
    [{ task: 'Pack.', temperature: "{{ '31' }} C" }, ['Pack.\n\ntemperature: 31 C']],
    [{}, ['the input']],
  ])('llm_chat turns %j into its messages', async (values, contents) => {
    const { requests, finalText } = await runStep({ kind: 'llm_chat', with: values }, [' reply\n']);
    expect(requests[0].messages.map(({ content }) => content)).toEqual(contents);
    expect(finalText).toBe('reply');
  });

  test('llm_chat accepts a reply that is cut off at its own max_tokens', async () => {
    const { requests, finalText } = await runStep({ kind: 'llm_chat', with: { max_tokens: 50 } }, [
      { content: 'and', finish: 'length' },
    ]);
    expect([requests[0].max_tokens ?? requests[0].max_completion_tokens, finalText]).toEqual([50, 'and']);
  });

  test('llm_chat sends no blank prompt', async () => {
    expect((await runStep({ kind: 'llm_chat', with: { task: "{{ '' }}" } }, [])).error.code).toBe('empty_prompt');
  });

  test('llm_classify takes text under route and options as a part of its prompt', async () => {
    const step = {
      kind: 'llm_classify',
      output_choices: ['A'],
      with: { route: '{{ input }}', options: 'bus or train' },
    };
    expect((await runStep(step, ['A'])).requests[0].text).toContain('route: the input\n\noptions: bus or train');
  });

  test('an agent whose answer was refused starts afresh when the run goes on', async () => {
    const { bench, error } = await runStep({ skill: 'sub-agent', output_contract: { format: 'json' } }, [
      'prose',
      '{}',
    ]);
    expect(error.code).toBe('output_contract_failed');
    expect((await bench.run({ input: 'the input' })).finalText).toBe('{}');
  });

  test('skill_exec has an agent follow a skill that has no entrypoint', async () => {
    const { requests, finalText } = await runStep(
      { kind: 'skill_exec', skill: 'sub-agent', with: { style: 'brief' } },
      ['ok'],
    );
    expect([requests[0].messages[1].content, finalText]).toEqual(['style: brief', 'ok']);
  });
});
