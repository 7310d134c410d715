import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { RecordForm } from '../../src/subagent/records/record-form.js';
import { runCommandsWith } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { hang } from '../support/model-server.js';
import { numbers } from '../support/notes.js';
import { until } from '../support/sandbox.js';
import { CATEGORY, fieldsIn, labelsOf, rightLabels, ticketsCsv, ticketsJob } from '../support/tickets.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const FILTERED = { status: 400, body: { error: { code: 'content_filter', message: 'The prompt was filtered.' } } };
const timesAsked = (batches, ticket) => batches.flat().filter((one) => one === ticket).length;
const without = (count, ...left) => numbers(count).filter((n) => !left.includes(n));

describe('rows', () => {
  test('go in batches with a schema, and come out with their columns unchanged', async () => {
    const job = await ticketsJob(12);
    const result = await job.run('--out', 'out.csv');
    expect([result.code, result.json.complete, labelsOf(result)]).toEqual([0, true, rightLabels(numbers(12))]);
    expect(
      job
        .asked()
        .map((batch) => batch.length)
        .sort(),
    ).toEqual([2, 5, 5]);
    const [request] = job.model.requests;
    expect(request.response_format.json_schema.schema.properties.rows.items.properties.category.enum).toEqual([
      'bug',
      'billing',
      null,
    ]);
    expect(request.text).toContain('tickets.csv');
    expect(job.read('out.csv')).toMatch(/zip,text,category\r?\n00001,"TICKET 1, sent",bug/);
    expect(job.dataText('tickets')).toContain(
      '- {"_row":4,"zip":"00003","text":"TICKET 3, sent","category":"billing"}',
    );
    expect((await job.tasks('status')).json.subtasks).toMatchObject([{ completed: 12, total: 12 }]);
  });

  test('get the schema in the prompt where the server refuses it', async () => {
    const refusal = { status: 400, body: { error: { message: 'response_format is not supported' } } };
    const job = await ticketsJob(7, (_, __, request) => (request.response_format ? refusal : undefined));
    expect(labelsOf(await job.run())).toEqual(rightLabels(numbers(7)));
    expect(job.model.requests.map(({ text }) => text.includes('"enum"'))).toEqual([false, true, true]);
  });

  test('that a reply leaves out are asked for again, alone', async () => {
    const job = await ticketsJob(5, (entries, tickets) => (tickets.length > 1 ? entries.toSpliced(2, 1) : entries));
    expect(labelsOf(await job.run())).toEqual(rightLabels(numbers(5)));
    expect(job.asked()).toEqual([numbers(5), [3]]);
  });

  test.each([
    ['is always left out', (entries, tickets) => entries.filter((_, at) => tickets[at] !== 8), 2, /reply/],
    [
      'gets a label that is no choice',
      (entries, tickets) => entries.map((one, at) => (tickets[at] === 8 ? { ...one, category: 'spam' } : one)),
      2,
      /"spam".*bug, billing/,
    ],
    ['is filtered', (_, tickets) => (tickets.includes(8) ? FILTERED : undefined), 3, /filtered/],
    ['makes the server fail', (_, tickets) => (tickets.includes(8) ? { status: 500 } : undefined), 11, /500/],
    ['makes the reply prose', (_, tickets) => (tickets.includes(8) ? 'Here you are.' : undefined), 4, /not JSON/],
  ])('a row that %s is a named gap, and no other is', async (_, reply, most, reason) => {
    const job = await ticketsJob(15, reply);
    const result = await job.run();
    expect([result.code, result.json.complete, labelsOf(result)]).toEqual([3, false, rightLabels(without(15, 8))]);
    expect(result.json.gaps).toMatchObject([
      { source: job.path('tickets.csv'), row: 9, reason: expect.stringMatching(reason) },
    ]);
    expect(timesAsked(job.asked(), 8)).toBeLessThanOrEqual(most);
    await job.run();
    expect(job.asked()).toEqual([]);
  });

  test('the first row may be the one that makes the server fail', async () => {
    const job = await ticketsJob(5, (_, tickets) => (tickets.includes(1) ? { status: 500 } : undefined));
    const result = await job.run();
    expect([labelsOf(result), result.json.gaps.map(({ row }) => row)]).toEqual([rightLabels([2, 3, 4, 5]), [2]]);
  });

  test('a repair says what was wrong, and a retry pays for the gap alone', async () => {
    let label = 'spam';
    const job = await ticketsJob(6, (entries, tickets) => (tickets[0] === 6 ? [{ row: 1, category: label }] : entries));
    await job.run();
    expect(job.model.requests.at(-1).text).toContain('category is "spam"');
    job.asked();
    label = 'Billing';
    await job.tasks('retry', 'tickets');
    const result = await job.run();
    expect([result.code, labelsOf(result), job.asked()]).toEqual([0, rightLabels(numbers(6)), [[6]]]);
  });

  test('a model that never keeps to the form is stopped early, and the unread rows are named', async () => {
    const job = await ticketsJob(500, () => 'I see tickets.');
    const result = await job.run();
    expect(job.asked().length).toBeLessThan(15);
    expect(result.json.gaps.map(({ row, reason }) => row ?? reason)).toEqual([
      2,
      3,
      4,
      5,
      6,
      '495 of its rows have not been read yet.',
    ]);
  });

  test('a row that cannot be read is a gap, and mending the file pays for that row alone', async () => {
    const good = ticketsCsv(numbers(9));
    const job = await ticketsJob(9, undefined, {
      files: { 'tickets.csv': good.replace('"TICKET 4, sent"', 'TICKET 4, sent') },
    });
    expect((await job.run()).json.gaps).toMatchObject([{ row: 5, reason: expect.stringContaining('3 cells') }]);
    expect(job.asked().flat().sort()).toEqual(without(9, 4));
    job.write('tickets.csv', good);
    await job.tasks('retry', 'tickets');
    const result = await job.run();
    expect([result.code, labelsOf(result), job.asked()]).toEqual([0, rightLabels(numbers(9)), [[4]]]);
  });

  test('after a kill, no finished batch is asked again', async () => {
    let isStuck = true;
    const job = await ticketsJob(30, (_, tickets) => (isStuck && tickets[0] === 11 ? hang() : undefined));
    const running = job.startRun();
    await until(() => job.model.requests.length === 6 && job.dataText('tickets').match(/"_row"/g)?.length === 25);
    process.kill(job.journal('tickets').findLast(({ type }) => type === 'hop_start').pid, 'SIGKILL');
    isStuck = false;
    job.asked();
    expect([labelsOf(await running.ended), job.asked()]).toEqual([rightLabels(numbers(30)), [[11, 12, 13, 14, 15]]]);
  });

  test('prose is no way to say that a row has no records', async () => {
    const job = await ticketsJob(2, () => 'Nothing to see.', { subtask: { records: 'many' } });
    expect((await job.run()).json.gaps.map(({ row }) => row)).toEqual([2, 3]);
  });

  test('a retry gets past the rows that tripped the breaker', async () => {
    const reply = (_, [ticket]) => (ticket > 1 && ticket < 7 ? FILTERED : undefined);
    const job = await ticketsJob(8, reply, { subtask: { batch: 1, parallel: 1 } });
    expect(labelsOf(await job.run())).toEqual(rightLabels([1]));
    await job.tasks('retry', 'tickets');
    expect(labelsOf(await job.run())).toEqual(rightLabels([1, 7, 8]));
  });

  test('that are added while the job is unfinished are read too', async () => {
    const job = await ticketsJob(7);
    await job.run('--sample', '1');
    job.write('tickets.csv', ticketsCsv(numbers(8)));
    expect([labelsOf(await job.run()), job.asked().flat()]).toEqual([rightLabels(numbers(8)), numbers(8)]);
  });

  test.each([
    ['a line', /^- \{"_row":3,.*\n/m, [2]],
    ['the end of a batch', /(?<="_row":6,.*\n)<!-- \/unit -->\n/, numbers(5)],
    ['the end of the last batch', /(?<="_row":8,.*\n)<!-- \/unit -->\n/, [6, 7]],
  ])('that an edit has lost with %s are a gap, and the next run asks for them', async (_, lost, tickets) => {
    const job = await ticketsJob(7);
    await job.run();
    job.asked();
    writeFileSync(job.fileOf('tickets', '数据'), job.dataText('tickets').replace(lost, ''));
    expect((await job.tasks('aggregate')).json).toMatchObject({ complete: false, gaps: [{ subtask: 'tickets' }] });
    expect([labelsOf(await job.run()), job.asked()]).toEqual([rightLabels(numbers(7)), [tickets]]);
  });

  test('that had failed are named when their table is skipped, and the next step keeps --out', async () => {
    const job = await ticketsJob(4, (entries, tickets) => entries.filter((_, at) => tickets[at] !== 3));
    await job.run('--out', 'out.csv');
    await job.tasks('skip', 'tickets', 'tickets.csv');
    expect((await job.cli(['tasks', 'spawn', 'job'])).stdout).toContain(`aggregate job --out ${job.path('out.csv')}`);
    expect((await job.tasks('aggregate', '--out', 'out.csv')).json.skipped).toMatchObject([{ rows: [4] }]);
    expect(job.read('out.report.md')).toContain('Rows that had failed: 4');
  });

  test('whose line is repeated in the data file count once, and are named', async () => {
    const job = await ticketsJob(3);
    await job.run();
    writeFileSync(job.fileOf('tickets', '数据'), job.dataText('tickets').replace(/^.*TICKET 2.*\n/m, '$&$&'));
    const result = await job.tasks('aggregate');
    expect([result.code, labelsOf(result)]).toEqual([3, rightLabels(numbers(3))]);
    expect(result.json.gaps).toMatchObject([{ row: 3, reason: expect.stringContaining('more than one line') }]);
    expect((await job.tasks('query', 'SELECT 1')).json.notes[0]).toContain('SELECT * FROM gaps');
  });

  test('a table with no rows costs nothing, and keeps its columns', async () => {
    const job = await ticketsJob(0);
    expect((await job.run('--out', 'out.csv')).json.gaps).toEqual([]);
    expect([job.asked(), job.read('out.csv').trim()]).toEqual([[], 'zip,text,category']);
  });

  test('a column is counted with no model', async () => {
    const files = { 'tickets.csv': 'town,text\nOslo,a\nRome,b\nOslo,c\n' };
    const job = await ticketsJob(0, undefined, { files, subtask: { fields: {}, count_by: 'town' } });
    expect((await job.run()).json.counts).toMatchObject([
      {
        field: 'town',
        values: [
          { value: 'Oslo', count: 2 },
          { value: 'Rome', count: 1 },
        ],
      },
    ]);
    expect(job.asked()).toEqual([]);
  });

  test('with no fields, each goes through the skill alone, and what they repeat is counted', async () => {
    const job = await ticketsJob(3, () => '- refund: asked for', {
      subtask: { fields: undefined, batch: undefined, skill: 'extract' },
    });
    expect([(await job.run()).json.items[0].count, job.model.requests.length]).toEqual([3, 3]);
  });
});

describe('a later run', () => {
  test('pays for new and changed rows alone, and keeps a correction', async () => {
    const job = await ticketsJob(10);
    await job.run();
    job.asked();
    writeFileSync(
      job.fileOf('tickets', '数据'),
      job.dataText('tickets').replace('2, sent","category":"bug"', '2, sent","category":"billing"'),
    );
    const tickets = [20, ...numbers(10), 21];
    job.write('tickets.csv', ticketsCsv(tickets));
    const planned = await job.cli(['tasks', 'plan', '--file', 'plan.yaml']);
    expect(planned.stdout).toContain('10 reused, 2 to run');
    const result = await job.run();
    expect([labelsOf(result), job.asked().flat().sort()]).toEqual([
      rightLabels(tickets).with(2, ['00002', 'billing']),
      [20, 21],
    ]);
  });

  const scattered = (count) => numbers(count).map((n) => (n % 4 === 2 ? n + 100 : n));

  test('fills its batches with rows that are scattered through the table', async () => {
    const job = await ticketsJob(30);
    await job.run();
    job.asked();
    job.write('tickets.csv', ticketsCsv(scattered(30)));
    const result = await job.run();
    expect([labelsOf(result), result.json.reused]).toEqual([rightLabels(scattered(30)), 22]);
    expect(job.asked().sort()).toEqual([
      [102, 106, 110, 114, 118],
      [122, 126, 130],
    ]);
  });

  test.each([
    ['left out', (entries, tickets) => entries.filter((_, at) => tickets[at] !== 110)],
    ['filtered', (_, tickets) => (tickets.includes(110) ? FILTERED : undefined)],
  ])('loses no known row beside a new one that is %s', async (_, reply) => {
    const job = await ticketsJob(20, reply);
    await job.run();
    job.asked();
    job.write('tickets.csv', ticketsCsv(scattered(20)));
    const result = await job.run();
    expect(labelsOf(result)).toEqual(rightLabels(scattered(20).filter((n) => n !== 110)));
    expect([result.json.gaps.map(({ row }) => row), Math.min(...job.asked().flat())]).toEqual([[11], 102]);
  });

  test("is named by the earlier one, which leaves the later one's output alone", async () => {
    const job = await ticketsJob(2);
    await job.run('--out', 'out.csv');
    job.write('tickets.csv', ticketsCsv(numbers(3)));
    await job.run('--out', 'out.csv');
    const { json, stderr } = await job.tasks('aggregate', 'job', '--out', 'out.csv');
    expect([json.output, job.read('out.csv').includes('TICKET 3')]).toEqual([job.path('out-2.csv'), true]);
    expect(stderr).toContain('run again, as job-2');
    expect((await job.tasks('query', 'job', 'SELECT 1')).json.notes).toEqual([expect.stringContaining('as job-2')]);
    expect((await job.tasks('query', 'job-2', 'SELECT 1')).json.notes).toEqual([]);
  });

  test('keeps a correction of a row that moves with every export', async () => {
    const job = await ticketsJob(1);
    await job.run();
    job.write('tickets.csv', ticketsCsv([2, 1]));
    await job.run();
    const file = job.fileOf('tickets-2', '数据');
    writeFileSync(file, job.read(file).replace('1, sent","category":"bug"', '1, sent","category":"billing"'));
    job.write('tickets.csv', ticketsCsv([4, 2, 1]));
    expect(labelsOf(await job.run()).at(-1)).toEqual(['00001', 'billing']);
  });

  test('asks for a new field alone', async () => {
    const job = await ticketsJob(4);
    await job.run();
    job.replan({ fields: { amount: 'number', ...CATEGORY } });
    const result = await job.run();
    expect(job.model.requests.map(fieldsIn)).toEqual([['category'], ['amount']]);
    expect(result.json.tables.tickets[2]).toMatchObject({ zip: '00003', amount: 3, category: 'billing' });
  });

  test('does not ask again about rows in which nothing was found', async () => {
    const reply = (entries, tickets) =>
      entries.map(({ row }, at) => ({
        row,
        records: tickets[at] === 2 ? [{ category: 'bug' }, { category: 'billing' }] : [],
      }));
    const job = await ticketsJob(3, reply, { subtask: { records: 'many' } });
    await job.run();
    job.write('tickets.csv', ticketsCsv(numbers(4)));
    expect([labelsOf(await job.run()), job.asked()]).toEqual([
      [
        ['00002', 'bug'],
        ['00002', 'billing'],
      ],
      [[1, 2, 3], [4]],
    ]);
  });
});

describe('a plan is refused before anything is paid for', () => {
  test.each([
    [{ fields: { Text: 'string' } }, /has a column "Text".*Rename the field/],
    [{ count_by: 'town' }, /no column "town".*category, zip, text/],
    [{ sources: ['plan.yaml'] }, /each: row reads CSV/],
    [{ each: undefined }, /batch: counts rows/],
    [{ format: 'A list' }, /format: cannot go with `fields`/],
    [{ fields: { _row: 'number' } }, /starts with _/],
    [{ fields: { size: { type: 'number', choices: ['big'] } } }, /choice "big" of size/],
  ])('%j', async (subtask, message) => {
    const job = await ticketsJob(3, undefined, { subtask });
    const result = await job.run();
    expect([result.code, job.asked()]).toEqual([2, []]);
    expect(result.stderr).toMatch(message);
  });
});

describe('a reply about rows', () => {
  const form = new RecordForm({ fields: { n: { type: 'integer' } }, isMany: false, isQuoted: false, columns: [] });
  const read = (reply, count = 2) =>
    form.readRows(reply, count).map((one) => (typeof one === 'string' ? 'asked again' : one[0].values.n));

  test.each([
    ['[{"row":2,"n":20},{"row":1,"n":10}]', [10, 20]],
    ['```json\n{"row":1,"n":"10"}\n{"row":"2","N":null}\n```', [10, null]],
    ['Here: {"results":[{"n":10},{"n":20}]}', [10, 20]],
    ['{"note":"ok","rows":[{"row":1,"n":10},{"row":2,"n":20}]}', [10, 20]],
    ['[{"n":10}]', ['asked again', 'asked again']],
    ['[{"row":0,"n":10},{"row":1,"n":20}]', ['asked again', 'asked again']],
    ['[{"row":1,"n":10},{"row":1,"n":11},{"row":2,"n":20},{"row":2,"n":20},{"row":3,"n":30}]', ['asked again', 20]],
    ['[{"row":1},{"row":2,"n":1.5}]', ['asked again', 'asked again']],
  ])('%s', (reply, values) => expect(read(reply)).toEqual(values));

  test.each([
    ['[{"row":1,"n":10},{"row":2,"n":null},{"row":3,"n":30}]', 10],
    ['[{"row":7,"n":10}]', 10],
    ['[{"n":10},{"n":20}]', 'asked again'],
  ])('about a lone row: %s', (reply, value) => expect(read(reply, 1)).toEqual([value]));

  test('may have a field called rows, and choices that are stored as they are not written', () => {
    const fields = { rows: { type: 'boolean', choices: ['yes', 'no'] } };
    const other = new RecordForm({ fields, isMany: false, isQuoted: false, columns: [] });
    expect(other.readRows('{"_rows":[{"row":1,"rows":true}]}', 1)).toEqual([[{ values: { rows: true }, quotes: {} }]]);
  });

  test('never gives a row the value of another, whatever is left out, repeated or reordered', () => {
    const property = fc.property(fc.array(fc.integer({ min: 1, max: 8 }), { maxLength: 12 }), (rows) => {
      const values = read(JSON.stringify({ rows: rows.map((row) => ({ row, n: row * 10 })) }), 6);
      expect(values).toEqual(numbers(6).map((row) => (rows.includes(row) ? row * 10 : 'asked again')));
    });
    fc.assert(property, { seed: 17 });
  });
});
