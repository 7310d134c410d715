import { expect, test } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { estimateTokens } from '../../src/models/tokens.js';
import { modelServer } from '../support/model-server.js';
import { rig } from './rig.js';

const two = [
  { name: 'blog', goal: 'secret instructions', data: '- Gion: at dusk' },
  { name: 'guide', data: ['- Gion', 'Go in spring.'] },
];
const settings = (fields) => ({ 'workspace/orchestrator.yaml': { breaker: { network_wait_seconds: 0 }, ...fields } });

test('it is written from the data alone, metered, and paid for again only when the data changes', async () => {
  const server = await modelServer(['Gion leads [blog, guide].', 'Now Uji too [blog].']);
  const box = rig({}, server.env);
  await box.project(two, { synthesis: 'In one line' });
  const first = await box.aggregate();
  expect(server.requests[0].text).toContain('[blog, guide] #1 Gion (×2) at dusk\n[guide]\nGo in spring.');
  expect(server.requests[0].text).toContain('In one line');
  expect(server.requests[0].text).not.toContain('secret');
  expect(box.read(first.output)).toContain(
    'Gion leads [blog, guide].\n\n*Written by scripted from the data of: blog, guide.',
  );
  expect(first.report).toContain('1 model call,');
  expect(JSON.parse(box.read((await box.aggregate({ out: box.path('o.json') })).output)).synthesis.text).toBe(
    first.synthesis,
  );
  expect(server.requests).toHaveLength(1);

  appendUnit(box.track('blog').subtask.files.data, { key: 'more', attempt: 1 }, '- Uji');
  expect((await box.aggregate({ synthesis: false })).synthesis).toBeUndefined();
  expect((await box.aggregate()).synthesis).toBe('Now Uji too [blog].');
});

test.each([
  ['a plan does not ask for it', two, {}, undefined],
  ['a plan says no', two, { synthesis: 'no' }, undefined],
  ['there is no data', [{ name: 'a' }], { synthesis: true }, undefined],
  [
    'the model may have blocked a subtask',
    [...two, { name: 'c', state: 'blocked' }],
    { synthesis: true },
    'c is blocked',
  ],
  ['the budget cannot pay for it', two, { synthesis: true, budget: { tokens: 5 } }, 'budget'],
])('no call is made when %s', async (_case, subtasks, fields, notice) => {
  const box = rig({}, (await modelServer([])).env);
  await box.project(subtasks, fields);
  expect((await box.aggregate()).synthesis).toBeUndefined();
  expect(box.notices).toEqual(notice ? [expect.stringContaining(notice)] : []);
});

test('earlier calls count against the budget', async () => {
  const box = rig({}, (await modelServer(['First.'])).env);
  await box.project(two, { synthesis: true, budget: { tokens: 100 } });
  await box.aggregate();
  appendUnit(box.track('blog').subtask.files.data, { key: 'more', attempt: 1 }, '- Uji');
  await box.aggregate();
  expect(box.notices).toEqual([expect.stringContaining('budget of 100 tokens is used up')]);
});

test.each([
  [{ status: 401 }, 'answered 401'],
  [{ content: 'Half a sen', finish: 'length' }, 'cut off'],
  [{ content: ' ' }, 'empty reply'],
])('when the model fails with %j, the exact output is still written', async (reply, notice) => {
  const box = rig({}, (await modelServer([reply])).env);
  await box.project(two);
  const exact = box.read((await box.aggregate()).output);
  const { output, complete } = await box.aggregate({ synthesis: true });
  expect([box.read(output), complete]).toEqual([exact, true]);
  expect(box.notices).toEqual([expect.stringContaining(notice)]);
});

test('data beyond the window goes in stages that see all of it, and a failed stage loses no earlier one', async () => {
  const server = await modelServer((_request, index) =>
    index === 3 ? { status: 401 } : `Notes ${index}. ${'word '.repeat(150)}`,
  );
  const box = rig(settings({ model: { context_tokens: 2000 } }), server.env);
  const facts = Array.from({ length: 600 }, (_, index) => `Fact f${index}x is worth knowing.`);
  await box.project([{ name: 'long', data: facts.join('\n') }], { synthesis: true });
  expect((await box.aggregate()).synthesis).toBeUndefined();
  const { synthesis } = await box.aggregate();

  const texts = server.requests.map(({ text }) => text).toSpliced(3, 1);
  expect(synthesis).toContain(`Notes ${texts.length}.`);
  expect(texts.join('').match(/Fact f\d+x is worth knowing\./g)).toEqual(facts);
  expect(texts.filter((text) => text.includes('Fact') && !text.includes('<data>\n[long]'))).toEqual([]);
  expect(texts.filter((text) => text.includes('Notes') && text.includes('only one part')).length).toBeGreaterThan(1);
  expect(Math.max(...texts.map(estimateTokens))).toBeLessThan(1500);
});

test('a criterion in words is reviewed on its own, once', async () => {
  const server = await modelServer(['{"score": 90}', '{"score": 20, "reason": "No prices."}']);
  const box = rig({}, server.env);
  await box.project(two, { acceptance: ['Names a season', 'Gives prices'] });
  await box.aggregate();
  expect((await box.aggregate()).criteria).toEqual([
    { criterion: 'Names a season', outcome: 'met' },
    { criterion: 'Gives prices', outcome: 'unmet', reason: 'The reviewer scored it 20. No prices.' },
  ]);
});

test('a goal in words with sources gets one, unless a flag says no', async () => {
  const server = await modelServer(({ text }) => (text.includes('<data>') ? 'Summed up [1].' : '- Gion'));
  const box = rig({ 'a.txt': 'Gion' }, server.env);
  const run = (...flags) =>
    box.cli(['tasks', 'run', 'List the places', '--source', 'a.txt', '--yes', '--json', ...flags]);
  expect((await run('--no-synthesis')).json).not.toHaveProperty('synthesis');
  expect(server.requests.filter(({ text }) => text.includes('<data>'))).toEqual([]);
  expect((await run()).json.synthesis).toBe('Summed up [1].');
});
