import { describe, expect, test } from 'vitest';
import { missingNeeds, needsOf } from '../../src/engine/needs.js';
import { NO_MODEL } from '../../src/models/connect.js';
import { modelServer } from '../support/model-server.js';
import { workbench } from '../support/skills.js';

const source = (text) => ({ source: 'guides/kyoto.md', source_text: text });

describe('sub-agent', () => {
  test('is given the input and then the source, as text', async () => {
    const model = await modelServer(['- 清水寺: a temple']);
    const outcome = await workbench({}, { model }).run('sub-agent', {
      input: 'List places. {{ 1 + 1 }}',
      inputs: source('Go to 清水寺. {{ input }}'),
    });
    expect(outcome).toMatchObject({ status: 'ok', finalText: '- 清水寺: a temple' });
    expect(model.requests[0].messages[1].content).toBe(
      'List places. {{ 1 + 1 }}\n\n# Source: guides/kyoto.md\n\nGo to 清水寺. {{ input }}',
    );
  });

  test('uses tools, and its answer is journaled once', async () => {
    const model = await modelServer([{ calls: [{ name: 'count' }] }, 'There are forty-two.']);
    const bench = workbench({}, { model, tools: { count: () => '42' } });
    await bench.run('sub-agent', { input: 'Count.' });
    expect(model.requests[1].messages.at(-1)).toMatchObject({ role: 'tool', content: '42' });
    expect(JSON.stringify(bench.records()).split('forty-two')).toHaveLength(2);
    expect((await bench.run('sub-agent', { input: 'Count.' })).finalText).toBe('There are forty-two.');
  });
});

describe('extract', () => {
  test('makes one call, with the source, the request and the format', async () => {
    const model = await modelServer(['- Gion: at dusk\n']);
    const inputs = { ...source('See Gion at dusk.'), format: '- place: best time' };
    const outcome = await workbench({}, { model }).run('extract', { input: 'List the places', inputs });
    expect(outcome.finalText).toBe('- Gion: at dusk');
    expect(model.requests[0].text).toMatch(/See Gion at dusk\.[\s\S]*List the places[\s\S]*- place: best time/);
  });

  test.each(['NONE', 'None.', '- none', '**NONE**', ''])('gives empty output for the reply %j', async (reply) => {
    const model = await modelServer([reply]);
    const outcome = await workbench({}, { model }).run('extract', { input: 'List the rivers in: a dry tale' });
    expect(outcome).toMatchObject({ status: 'ok', finalText: '' });
  });

  test('says at once how to set a model', async () => {
    const bench = workbench();
    const catalog = bench.catalog();
    expect(missingNeeds({ skill: catalog.get('extract'), catalog, settings: bench.settings, tools: [] })).toEqual([
      NO_MODEL,
    ]);
    expect((await bench.run('extract', { input: 'x' })).error).toMatchObject({ kind: 'permanent', message: NO_MODEL });
  });
});

describe('harvest', () => {
  test('needs no model, and gets its pattern as it was written', async () => {
    const bench = workbench();
    const catalog = bench.catalog();
    expect(needsOf(catalog.get('harvest'), catalog)).toEqual({ model: false, tools: ['match_pattern'], programs: [] });
    const input = '^(?<name>\\w{2})={{(?<note>.*)}} ';
    const outcome = await bench.run('harvest', { input, inputs: source('ab={{1}} \ncd={{2}}\nef={{<3>}} ') });
    expect(outcome.finalText).toBe('- ab: 1\n- ef: <3>');
  });

  test('names a bad pattern', async () => {
    const outcome = await workbench().run('harvest', { input: '(open', inputs: source('x') });
    expect(outcome.error).toMatchObject({ kind: 'permanent', message: expect.stringContaining('(open') });
  });
});
