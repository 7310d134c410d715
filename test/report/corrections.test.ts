import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { correct } from '../../src/operations/tasks/correct.js';
import { query } from '../../src/operations/tasks/query.js';
import { joinNames, splitName } from '../../src/operations/tasks/regroup.js';
import { valueKey } from '../../src/results/evidence.js';
import { excerptOf, stretchOf } from '../../src/results/marking.js';
import { cellPage } from '../../src/views/answer/evidence.js';
import { OpenAnswer } from '../../src/views/answer/open-answer.js';
import { tablePage } from '../../src/views/answer/table-page.js';
import { labelsOf, ticketsCsv, ticketsJob } from '../support/tickets.js';
import { rig } from './rig.js';

const line = (record) => `- ${JSON.stringify(record)}`;

async function shops(rows, fields = { kind: ['cafe', 'bar'], town: 'string', seats: 'integer' }) {
  const box = rig({ 'shops.csv': 'name\nA\n' });
  await box.project([{ name: 'shops', sources: ['shops.csv'], each: 'row', fields, count_by: ['town'] }]);
  const source = box.path('shops.csv');
  const write = (records, attempt) =>
    appendUnit(
      box.track('shops').subtask.files.data,
      { key: source, source, attempt, columns: ['name'] },
      records.map((record, index) => line({ _row: index + 2, kind: 'cafe', ...record })).join('\n'),
    );
  write(rows, 1);
  const column = async (name) =>
    (await query(box.workspace, { sql: `SELECT ${name} AS v FROM shops` })).rows.map(({ v }) => v);
  const set = (row, field, value) => correct(box.workspace, { row, changes: [[field, value]] });
  return { ...box, rewrite: write, column, set };
}

test('a correction from the command line reaches the output, and the next run of the plan', async () => {
  const box = await ticketsJob(3);
  await box.run();
  const { stdout } = await box.cli(['tasks', 'correct', 'job', 'Category=Billing', '--where', 'zip=00002']);
  expect(stdout).toMatch(/^category: "bug" → "billing"\nKept in .*job.corrections.jsonl/);
  expect(readFileSync(box.path('workspace/outputs/job.corrections.jsonl'), 'utf8')).toMatch(
    /^\{"subtask":"tickets","source":"tickets.csv","row":3,"field":"category","value":"billing","was":"bug",/,
  );
  box.write('tickets.csv', ticketsCsv([4, 1, 2]));
  const again = await box.run();
  expect(labelsOf(again)).toEqual([
    ['00004', 'bug'],
    ['00001', 'bug'],
    ['00002', 'billing'],
  ]);
  expect(again.json.tables.tickets[2]._corrected).toEqual({ category: { value: 'bug' } });
  expect(box.read(again.json.output)).toMatch(
    /## Corrections\n\n- .*tickets.csv.*, row 4, \*\*category\*\*: billing \(the model gave bug\)/,
  );
});

test('a value that was not stated is called so, as in the table', async () => {
  const box = await shops([{ name: 'A', kind: null }]);
  expect(box.set(2, 'kind', 'bar').report).toMatch(/^kind: \(not stated\) → "bar"\n/);
  expect(box.read((await box.aggregate()).output)).toContain('**kind**: bar (the model gave no value)');
});

test('a correction is checked, holds for one of two equal rows, outlasts a redo and a torn line, and is undone', async () => {
  const box = await shops([{ name: 'A' }, { name: 'A' }, { name: 'B', seats: 4 }]);
  expect(() => box.set(2, 'kind', 'pub')).toThrow('kind is "pub", and must be one of cafe, bar, or empty.');
  expect(() => box.set(2, 'seats', '1.5')).toThrow('must be a whole number');
  expect(() => box.set(2, 'name', 'C')).toThrow('Correct one of: kind, town, seats');
  expect(() => box.set(2, 'kind')).toThrow('no correction to undo');
  expect(() => box.set(undefined, 'kind', 'bar')).toThrow('3 records fit');
  const { file } = box.set(3, 'kind', 'bar');
  appendFileSync(file, '{"subtask":"sho');
  box.set(4, 'seats', '');
  expect([await box.column('kind'), await box.column('seats')]).toEqual([
    ['cafe', 'bar', 'cafe'],
    [null, null, null],
  ]);

  box.rewrite([{ name: 'B', seats: 5 }, { name: 'C' }], 2);
  const { tables, notices } = await box.aggregate();
  expect(tables.shops.map(({ kind, seats }) => [kind, seats])).toEqual([
    ['cafe', null],
    ['cafe', null],
  ]);
  expect(notices.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/not corrections.*: 2\./),
    expect.stringMatching(/not used.*: 1\./),
  ]);
  box.set(2, 'seats');
  expect(await box.column('seats')).toEqual([5, null]);
});

test("a field's values join with their other names, and split again", async () => {
  const box = await shops(['NYC', 'New York', 'Big Apple'].map((town) => ({ name: town, town })));
  const among = { project: 'job', field: 'town' };
  joinNames(box.workspace, { ...among, name: 'Big Apple', into: 'NYC' });
  joinNames(box.workspace, { ...among, name: 'NYC', into: 'New York' });
  expect(await box.column('town')).toEqual(['New York', 'New York', 'New York']);
  splitName(box.workspace, { ...among, name: 'Big Apple' });
  expect(await box.column('town')).toEqual(['New York', 'New York', 'Big Apple']);
  expect(() => joinNames(box.workspace, { ...among, name: 'nyc', into: 'NYC' })).toThrow('two different names');
  expect(() => joinNames(box.workspace, { ...among, field: 'kind', name: 'a', into: 'b' })).toThrow(
    'not a counted field',
  );
});

test('a table sorts numbers by value, with empty cells last in both directions', async () => {
  const box = await shops(['$1,200.50', '', '-3', 'n/a', '9.5', '10'].map((name) => ({ name })));
  const open = new OpenAnswer(box.workspace, 'job');
  const sorted = (order) =>
    tablePage(open, { table: 'shops', sort: 'name', order, page: 0 }, 'en').rows.map(({ inputs }) => inputs[0]);
  expect(sorted('up')).toEqual(['-3', '9.5', '10', '$1,200.50', 'n/a', '']);
  expect(sorted('down')).toEqual(['n/a', '$1,200.50', '10', '9.5', '-3', '']);
});

test("a document's value shows its quotation at its own line, and its correction ends with an edit that changes it", async () => {
  const box = rig({ 'a.txt': 'Owned by Ada.\nLater.\nOwned by Ada.\n' });
  await box.project([{ name: 'owners', sources: ['a.txt'], fields: { owner: 'string' } }]);
  const source = box.path('a.txt');
  const write = (owner, attempt) => {
    const values = [[valueKey(owner, 'owned by Ada'), { line: 3 }]];
    const header = { key: source, source, attempt, values, file_digest: String(attempt) };
    appendUnit(box.track('owners').subtask.files.data, header, line({ owner, _quote: 'owned by Ada' }));
  };
  const owner = async () => (await box.aggregate()).tables.owners[0].owner;
  write('Ada', 1);
  correct(box.workspace, { source: 'a.txt', changes: [['owner', 'Ada L.']] });
  const open = new OpenAnswer(box.workspace, 'job');
  const [{ key }] = tablePage(open, { table: 'owners', page: 0 }, 'en').rows;
  expect(await cellPage(open, { key, field: 'owner' }, 'en')).toMatchObject({
    value: 'Ada L.',
    written: 'Ada',
    passage: { excerpts: [{ place: 'line 3', text: ['Owned by Ada.\nLater.\n', 'Owned by Ada.', '\n'] }] },
  });
  write('Ada', 2);
  expect(await owner()).toBe('Ada L.');
  write('Bob', 3);
  expect(await owner()).toBe('Bob');
});

test.each([
  ['It is well-\nknown, they say', 'well known', 'well-\nknown,'],
  ['One two three four five six', 'two … five', 'two three four five'],
  ['我们去了清水寺，人很多。', '清水寺人很多', '清水寺，人很多'],
  ['It is unsafe', 'safe', undefined],
])('the mark in %j for %j', (text, quote, marked) => {
  expect(excerptOf(text, stretchOf(text, quote), 100)[1]).toBe(marked);
});
