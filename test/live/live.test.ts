import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { connectModel } from '../../src/models/connect.js';
import { jsonIn } from '../../src/models/reply-json.js';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { board } from '../support/board.js';
import { sandbox } from '../support/sandbox.js';
import { configured, env, model, show } from './live-model.js';

// These run on the model that you have set. They assert what the product must do with any model, and print what yours said.

const settings = { model, concurrency: 1, breaker: { limit: 2 } };
const liveSandbox = (files = {}) => sandbox({ 'workspace/orchestrator.yaml': settings, ...files }, env);
const ofType = (records, wanted) => records.filter(({ type }) => type === wanted);

test('a goal in words, over real documents, ends in a report', async () => {
  const box = liveSandbox();
  const sources = Object.entries({ ms: 'readme.md', 'is-stream': 'readme.md' }).flatMap(([name, file]) => {
    copyFileSync(join(PACKAGE_ROOT, 'node_modules', name, file), box.path(`${name}.md`));
    return ['--source', `${name}.md`];
  });
  const { json } = await box.cli([
    'tasks',
    'run',
    'List the functions that each document describes',
    ...sources,
    '--yes',
    '--json',
  ]);
  show('Report', box.read(json.output));
  expect([json.complete, json.gaps]).toEqual([true, []]);
  expect(json.items.length).toBeGreaterThan(0);
});

test('classification gives exactly one of its labels', async () => {
  const step = {
    id: 'sort',
    kind: 'llm_classify',
    output_choices: ['BUG', 'QUESTION'],
    retry: { max_attempts: 2 },
    with: { text: '{{ input }}' },
  };
  const skill = { name: 'sort', kind: 'meta', final_text_mode: 'raw', composition: { steps: [step] } };
  const box = liveSandbox({ 'workspace/skills/sort/SKILL.md': `---\n${JSON.stringify(skill)}\n---\n` });
  const { json } = await box.cli([
    'skills',
    'run',
    'sort',
    '--input',
    'The app crashes whenever I press Save.',
    '--json',
  ]);
  show('Label', json.final_text || JSON.stringify(json.error));
  expect(['BUG', 'QUESTION']).toContain(json.final_text);
});

// LIVE_APIS=chat,responses,anthropic is for a server that speaks several protocols.
describe.each(process.env.LIVE_APIS?.split(',') ?? [connectModel(configured).endpoint.api])('over %s', (api) => {
  const modelWith = (more = {}) => connectModel({ ...configured, model: { ...model, api, ...more } });
  const asking = (content, more = {}) => ({ messages: [{ role: 'user', content, ...more }], temperature: 0 });

  test.each([true, false])('text comes with its usage, when stream is %s', async (stream) => {
    let pieces = 0;
    const listener = { onHeaders() {}, onBytes() {}, onOutput: () => pieces++ };
    const reply = await modelWith({ stream }).complete({ ...asking('Count from 1 to 5, in digits.'), listener });
    show(`${api}, ${pieces} pieces`, JSON.stringify(reply));
    expect([reply.text, pieces > 1, reply.usage.isEstimate]).toEqual([expect.stringContaining('4'), stream, undefined]);
  });

  test('a reply that meets its limit is cut off', async () => {
    const reply = await modelWith().complete({ ...asking('Count from 1 to 500, in words.'), maxTokens: 16 });
    expect(reply.isCutOff).toBe(true);
  });

  test('a reply fits its schema', async () => {
    const properties = { capital_city: { type: 'string' } };
    const schema = { type: 'object', properties, required: ['capital_city'], additionalProperties: false };
    const { text } = await modelWith().complete({ ...asking('What is the capital of France?'), schema });
    show(api, text);
    expect(jsonIn(text)).toEqual({ capital_city: expect.stringContaining('Paris') });
  });

  test.runIf(model.vision)('an image is seen', async () => {
    const red = sharp({ create: { width: 128, height: 128, channels: 3, background: 'red' } });
    const image = { type: 'image/png', bytes: await red.png().toBuffer() };
    const reply = await modelWith().complete(asking('What color is this image?', { image }));
    show(api, JSON.stringify(reply));
    expect(reply.text).toMatch(/\bred\b/i);
  });

  test('an agent calls a tool, and uses its result', async () => {
    const goal = 'Call the tool read_file with the path notes/door.txt. Then give the door code that the file holds.';
    const box = board([{ name: 'agent', goal }], {
      env,
      settings: { ...settings, model: { ...model, api } },
      files: { 'workspace/notes/door.txt': 'The door code is 4817.' },
    });
    await box.run();
    show('Agent', (await box.cli(['tasks', 'logs'])).stdout);
    expect(ofType(box.journal('agent'), 'agent_tool').length).toBeGreaterThan(0);
    expect(box.dataText('agent')).toContain('4817');
  });
});

const survey = (first, count) =>
  Array.from(
    { length: count },
    (_, index) => `Day ${first + index}. The walkers crossed the moor, rested by the stream and made camp before dark.`,
  ).join('\n');

test('a source larger than the window is read in parts', async () => {
  const files = { 'diary.md': `They saw a heron.\n\n${survey(1, 30)}\n\nThey saw an otter.` };
  const subtask = { name: 'diary', goal: 'List the animals that they saw', skill: 'extract', sources: ['diary.md'] };
  const box = board([subtask], { env, files, settings: { ...settings, model: { ...model, context_tokens: 1500 } } });
  const { json } = await box.run();
  show('Data', box.dataText('diary'));
  expect(json.subtasks[0].state).toBe('done');
  expect(box.dataText('diary')).toContain('"read_to"');
});

test('an agent whose window fills hands over to a fresh hop', async () => {
  const names = ['a', 'b', 'c', 'd'].map((name) => `notes/${name}.txt`);
  const files = Object.fromEntries(names.map((name, index) => [`workspace/${name}`, survey(index * 20, 20)]));
  const goal = `Call the tool read_file for each of ${names.join(', ')}. Then say how many days the walk took.`;
  const box = board([{ name: 'agent', goal, budget: { hops: 3 } }], {
    env,
    files,
    settings: { ...settings, model: { ...model, context_tokens: 3400 } },
  });
  await box.run();
  show('Agent', (await box.cli(['tasks', 'logs'])).stdout);
  expect(ofType(box.journal('agent'), 'return').map(({ tag }) => tag)).toContain('autopilot');
  expect(ofType(box.journal('agent'), 'hop_start').length).toBeGreaterThan(1);
});

test.each([
  ['What is the capital of France?', 3],
  ['Write a two-line apology email for a late parcel', 4],
])('ask: %s', async (request, complexity) => {
  const { json } = await liveSandbox().cli(['ask', request, '--json']);
  show('Response', JSON.stringify(json, null, 2));
  expect(json.plan.complexity).toBe(complexity);
  expect(json.content).toMatch(/\p{L}/u);
  expect(json.success).toBe(complexity === 3 || json.metrics.quality_score >= 70);
});
