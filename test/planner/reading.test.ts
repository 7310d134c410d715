import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';
import { numbers } from '../support/notes.js';
import { sandbox } from '../support/sandbox.js';
import { labelOf, rowsIn, ticketsCsv } from '../support/tickets.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const GOAL = 'Count how many tickets are about each of: bug, billing';
const field = (name, rest) => ({ name, description: '', type: 'string', choices: [], ...rest });
const COUNTS = {
  answer: 'counts',
  records: 'one',
  fields: [field('topic', { choices: ['bug', 'billing'] })],
  count_by: ['Topic'],
  task: 'Say what the ticket is about.',
};
const TABLE = { ...COUNTS, answer: 'table', fields: [field('holder')], count_by: [], task: 'Find the holder.' };
const FILES = { 'tickets.csv': ticketsCsv(numbers(12)), 'a.txt': 'By Ada', 'b.txt': 'By Bo', 'c.txt': 'By Cy' };

async function words(reading) {
  const isPlanning = (request) => request.text.includes('The goal: ');
  const model = await modelServer((request) => {
    if (isPlanning(request)) return typeof reading === 'string' ? reading : JSON.stringify(reading);
    const [holder_quote, holder] = /By (\w+)/.exec(request.text) ?? [];
    const rows = rowsIn(request).map(({ row, ticket }) => ({ row, topic: labelOf(ticket) }));
    return JSON.stringify(holder ? { holder_quote, holder } : { rows });
  });
  const box = { ...sandbox(FILES, model.env), cli: (args) => cliHere(box, args) };
  const tasks = (verb, goal, sources, ...flags) =>
    box.cli(['tasks', verb, goal, ...sources.flatMap((one) => ['--source', one]), ...flags]);
  const draft = async (goal, sources) => {
    await tasks('plan', goal, sources, '--draft', 'draft.yaml');
    return parse(box.read('draft.yaml'));
  };
  return { ...box, tasks, draft, requests: model.requests };
}

describe('a goal in words with sources', () => {
  test('is planned from their headers and a sample, shown in a few lines, and counted by code', async () => {
    const job = await words(COUNTS);
    const { stdout } = await job.tasks('plan', GOAL, ['tickets.csv']);
    expect(job.requests[0].text).toMatch(
      /tickets.csv, 1 KB, 12 rows, with the columns \["zip","text"\][\s\S]*TICKET 12/,
    );
    expect(stdout).toMatch(
      /12 rows\n.*Asked of each row: Say what the ticket is about.\n.*topic \(bug \| billing\)\n[\s\S]*counts them by topic/,
    );
    const { json } = await job.tasks('run', GOAL, ['tickets.csv'], '--yes', '--json');
    expect(json.items).toMatchObject([{ name: 'bug', count: 8, sources: ['tickets'], score: 8 }, { name: 'billing' }]);
    expect(json.counts).toMatchObject([
      {
        values: [
          { value: 'bug', count: 8 },
          { value: 'billing', count: 4 },
        ],
        total: 12,
      },
    ]);
    expect(
      job.requests.slice(1).filter(({ text }) => text.includes('Count how many') || !text.includes('TICKET')),
    ).toEqual([]);
  });

  test('pays for an added source alone', async () => {
    const job = await words(TABLE);
    await job.tasks('run', 'Who holds each?', ['a.txt', 'b.txt'], '--yes');
    const before = job.requests.length;
    const { json } = await job.tasks('run', 'Who holds each?', ['a.txt', 'c.txt', 'b.txt'], '--yes', '--json');
    expect(json.tables.documents.map(({ holder }) => holder)).toEqual(['Ada', 'Cy', 'Bo']);
    expect(job.requests.slice(before).map(({ text }) => /By \w+/.exec(text)[0])).toEqual(['By Cy']);
  });

  test('can be drafted once it has run, and the draft builds on its results', async () => {
    const job = await words(TABLE);
    await job.tasks('run', 'Who holds each?', ['a.txt', 'b.txt'], '--yes');
    const before = job.requests.length;
    await job.draft('Who holds each?', ['a.txt', 'b.txt']);
    const { json } = await job.cli(['tasks', 'run', '--file', 'draft.yaml', '--yes', '--json']);
    expect([json.tables.documents.length, json.reused, job.requests.length]).toEqual([2, 2, before]);
  });

  test('is planned anew for sources that have nothing in common with the earlier ones', async () => {
    const job = await words(TABLE);
    await job.tasks('run', 'Who holds each?', ['a.txt'], '--yes');
    await job.tasks('plan', 'Who holds each?', ['b.txt']);
    expect(job.requests.at(-1).text).toContain('The goal: ');
  });

  test('reads tables by row and the rest whole, and renames a field that is a column', async () => {
    const job = await words({
      ...COUNTS,
      fields: [field('Text', { choices: ['bug', 'billing'] })],
      count_by: ['Text'],
    });
    job.write('in/tickets.csv', FILES['tickets.csv']);
    job.write('in/README', 'Tickets');
    expect((await job.draft(GOAL, ['in'])).subtasks).toMatchObject([
      {
        name: 'rows',
        each: 'row',
        sources: [job.path('in/tickets.csv')],
        fields: { Text_found: {} },
        count_by: ['Text_found'],
      },
      { name: 'documents', sources: [job.path('in/README')] },
    ]);
  });

  test.each([
    ['counts', undefined],
    ['table', undefined],
    ['text', true],
  ])('gets a synthesis only if the answer is text: %s', async (answer, synthesis) => {
    const plan = await (await words({ ...TABLE, answer })).draft('Who?', ['a.txt']);
    expect([plan.answer, plan.synthesis, plan.merge_by_meaning]).toEqual([answer, synthesis, true]);
  });

  test('keeps no choices that were made up from a sample, no field for the source, and no comparing', async () => {
    const fields = [field('holder', { choices: ['Ada', 'Bo'] }), field('from', { choices: ['a.txt', 'b.txt'] })];
    const job = await words({ ...TABLE, fields, task: 'Compare the two.' });
    const [{ goal, fields: kept }] = (await job.draft('Compare them', ['a.txt', 'b.txt'])).subtasks;
    expect([goal, kept]).toEqual(['Fill in the fields from this text.', { holder: { type: 'string' } }]);
  });

  test('counts a column that has the answer, and asks no model for it', async () => {
    const job = await words({ ...COUNTS, fields: [field('ZIP')], count_by: ['ZIP'] });
    const [{ fields, count_by }] = (await job.draft('How many for each zip?', ['tickets.csv'])).subtasks;
    expect([fields, count_by]).toEqual([{}, ['zip']]);
  });

  test('gives labels that the goal does not name a way out', async () => {
    const [{ fields }] = (await (await words(COUNTS)).draft('Sort the tickets', ['tickets.csv'])).subtasks;
    expect(fields.topic.choices).toEqual(['bug', 'billing', 'other']);
  });

  test('labels rows even if the model calls that a change to them', async () => {
    const job = await words({ ...COUNTS, answer: 'other' });
    expect(await job.draft('Label each as bug or billing', ['tickets.csv'])).toMatchObject({
      answer: 'table',
      subtasks: [{ each: 'row', fields: { topic: { choices: ['bug', 'billing'] } } }],
    });
  });

  test('that is no question about them is split by source', async () => {
    const job = await words({ answer: 'other' });
    expect(
      (await job.draft('Put these into: French, German', ['a.txt', 'tickets.csv'])).subtasks.map(({ name, fields }) => [
        name,
        fields,
      ]),
    ).toEqual([
      ['a', undefined],
      ['tickets', undefined],
    ]);
  });

  test('gets the rule’s split, by row, if the model gives no plan', async () => {
    const job = await words('No.');
    expect((await job.draft(GOAL, ['tickets.csv'])).subtasks).toMatchObject([
      { each: 'row', fields: { finding: { choices: ['bug', 'billing'] } }, count_by: ['finding'] },
    ]);
    expect(job.requests.length).toBe(2);
  });
});
