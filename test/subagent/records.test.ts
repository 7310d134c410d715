import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { board, runCommandsWith, script } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { modelServer } from '../support/model-server.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const FIELDS = { holder: 'string', year: 'integer' };
const LICENCE = 'The Fine Licence\n\nCopyright 2019 Ada\nLovelace and friends\n\nUse it freely.\n';
const filler = (word) => `${`${word} `.repeat(12)}\n\n`.repeat(60);
const NOTHING = { holder_quote: null, holder: null, year_quote: null, year: null };

async function licences(reply, { subtask, others = [], files = { 'a/LICENSE': LICENCE }, ...options } = {}) {
  const model = await modelServer(async (request, index) => {
    const given = await reply(request, index);
    return typeof given === 'string' || given.calls ? given : JSON.stringify(given);
  });
  const read = { name: 'licences', sources: Object.keys(files).slice(0, 1), fields: FIELDS, ...subtask };
  return { ...board([read, ...others], { ...options, files, env: model.env }), requests: model.requests };
}

describe('a record from a document', () => {
  test('has each value with its checked quotation and line', async () => {
    const job = await licences(() => ({
      holder_quote: 'Ada Lovelace and friends',
      holder: 'Ada Lovelace',
      year_quote: 'written in the year 1843',
      year: 1843,
    }));
    expect((await job.run()).json.tables.licences).toMatchObject([
      {
        holder: 'Ada Lovelace',
        _source: job.path('a/LICENSE'),
        _evidence: { holder: { outcome: 'found', line: 3 }, year: { outcome: 'missing' } },
      },
    ]);
    expect(job.requests[0].text).toMatch(/This is a\/LICENSE\..*comparing.*later/);
    expect((await job.tasks('query', 'SELECT * FROM licences')).json.notes).toEqual([
      expect.stringContaining('Values of year with no quotation in their source: 1.'),
    ]);
  });

  test('has a year marked whose quotation is true and holds no number', async () => {
    const quote = 'Ada Lovelace and friends';
    const job = await licences(() => ({ holder_quote: quote, holder: 'Ada Lovelace', year_quote: quote, year: 2021 }));
    const { json } = await job.run();
    expect(job.read(json.output)).toContain('| 2021 ⚠️');
  });

  test('is null where the source does not say, and a correction counts', async () => {
    const job = await licences(() => ({ ...NOTHING, holder: 'Not stated' }));
    expect((await job.run()).json.tables.licences).toMatchObject([{ holder: null, year: null }]);
    writeFileSync(job.fileOf('licences', '数据'), job.dataText('licences').replace('"year":null', '"year":2019'));
    expect((await job.tasks('aggregate')).json.tables.licences).toMatchObject([{ year: 2019 }]);
  });

  test('is repaired once, and is then a gap', async () => {
    const job = await licences(() => ({ ...NOTHING, year: 'long ago' }));
    const result = await job.run();
    expect([result.code, job.requests.length]).toEqual([3, 2]);
    expect(result.json.gaps).toMatchObject([{ reason: expect.stringContaining('year is "long ago"') }]);
  });

  test('is folded from the parts of a long source, with their conflict', async () => {
    const text = `Copyright Ada Lovelace\n\n${filler('alpha')}Made in 2019 by us\n\n${filler('beta')}Copyright Grace Hopper\n`;
    const reply = ({ text }) => {
      const [holder_quote = null, holder = null] = /Copyright (\w+ \w+)/.exec(text) ?? [];
      return {
        ...NOTHING,
        holder,
        holder_quote,
        ...(text.includes('2019') && { year: 2019, year_quote: 'Made in 2019' }),
      };
    };
    const job = await licences(reply, { files: { 'long.txt': text }, settings: { model: { context_tokens: 2000 } } });
    expect((await job.run()).json.tables.licences).toMatchObject([
      {
        holder: 'Ada Lovelace',
        year: 2019,
        _evidence: { year: { line: 123 } },
        _conflicts: { holder: [{ value: 'Grace Hopper' }] },
      },
    ]);
    const count = job.requests.length;
    expect(count).toBeGreaterThan(2);
    expect(job.requests.map(({ text }) => /part (\d+ of \d+) of long.txt/.exec(text)[1]).sort()).toEqual(
      job.requests.map((_, at) => `${at + 1} of ${count}`),
    );
  });

  test('keeps its values and their checks when a field is added', async () => {
    const job = await licences(
      () => ({ holder_quote: 'Ada Lovelace', holder: 'Ada', year_quote: 'Copyright 2019', year: 2019 }),
      { subtask: { fields: { holder: 'string' } } },
    );
    await job.run();
    job.write('plan.yaml', job.read('plan.yaml').replace('"holder":"string"', '$&,"year":"integer"'));
    expect((await job.run()).json.tables.licences).toMatchObject([
      { _evidence: { holder: { line: 3 }, year: { line: 3 } } },
    ]);
    expect(job.requests[1].response_format.json_schema.schema.required).toEqual(['year_quote', 'year']);
  });

  test('may be one of many, and min_items counts them', async () => {
    const records = [
      { quote: 'Copyright 2019 Ada', holder: 'Ada', year: 2019 },
      { quote: 'and friends', holder: 'friends', year: null },
    ];
    const job = await licences(() => ({ records }), { subtask: { records: 'many', acceptance: [{ min_items: 2 }] } });
    const result = await job.run();
    expect([result.code, result.json.tables.licences.map(({ _evidence }) => _evidence.holder.line)]).toEqual([
      0,
      [3, 4],
    ]);
  });

  test('that is repeated counts as often as the text holds its quotation, and its value is asked for first', async () => {
    const [ada, bob, cy] = ['Ada', 'Bob', 'Cy'].map((holder) => ({ holder, year: null, quote: `held by ${holder}` }));
    const files = { 'a.txt': 'held by Ada\nheld by Ada\nheld by Bob\n' };
    const records = [ada, bob, ada, ada, bob, cy, cy];
    const job = await licences(() => ({ records }), { files, subtask: { records: 'many' } });
    const holders = (await job.run()).json.tables.licences.map(({ holder }) => holder);
    expect(holders).toEqual(['Ada', 'Bob', 'Ada', 'Cy', 'Cy']);
    const { schema } = job.requests[0].response_format.json_schema;
    expect(schema.properties.records.items.required).toEqual(['holder', 'year', 'quote']);
  });

  test('has a long quotation cut in the report, and whole in JSON', async () => {
    const holder_quote = `Ada ${'holds it '.repeat(50)}all`;
    const files = { 'a.txt': holder_quote };
    const job = await licences(() => ({ ...NOTHING, holder_quote, holder: 'Ada' }), { files });
    const { tables, output } = (await job.run()).json;
    expect(tables.licences[0]._evidence.holder.quote).toBe(holder_quote);
    expect(readFileSync(output, 'utf8')).toContain(`“${holder_quote.slice(0, 299)}…” (line 1)`);
  });

  test('gets the later place of words that an earlier record has used', async () => {
    const records = [2019, 2020].map((year) => ({ quote: 'held by Ada', holder: null, year }));
    const files = { 'a.txt': '2019\nheld by Ada\n2020\nheld by Ada\n' };
    const job = await licences(() => ({ records }), { files, subtask: { records: 'many' } });
    expect((await job.run()).json.tables.licences.map(({ _evidence }) => _evidence.year.line)).toEqual([2, 4]);
  });

  test('may come from an agent, which is given no other format and no way round the check', async () => {
    const job = await licences(() => ({ ...NOTHING, holder: 'Ada Lovelace' }), { subtask: { skill: 'sub-agent' } });
    expect((await job.run()).json.tables.licences).toMatchObject([
      { _evidence: { holder: { quote: 'Ada Lovelace', outcome: 'found' } } },
    ]);
    const [{ text, tools, response_format }] = job.requests;
    expect([response_format, text.includes('name: note'), text.includes('holder_quote')]).toEqual([
      undefined,
      false,
      true,
    ]);
    expect(tools.map((tool) => tool.function.name)).not.toContain('append_data');
  });
});

test('a subtask that compares is told which source each result is from', async () => {
  const job = await licences(
    ({ text }) => (text.includes('Do compare') ? 'Done' : `- terms: ${/TERMS (\w+)/.exec(text)[1]}`),
    {
      files: { 'a/LICENSE': 'TERMS loose', 'b/LICENSE': 'TERMS strict' },
      subtask: { fields: undefined, skill: 'extract', sources: ['a', 'b'] },
      others: [
        { name: 'compare', depends_on: ['licences'] },
        { name: 'compare too', skill: 'extract', depends_on: ['licences'] },
      ],
    },
  );
  await job.run();
  const named = expect.stringContaining('From a/LICENSE:\n- terms: loose\n\nFrom b/LICENSE:\n- terms: strict');
  expect(job.requests.slice(2).map(({ text }) => text)).toEqual([named, named]);
});

test('a quotation counts as found in whatever the agent read', async () => {
  const replies = [
    { calls: [{ name: 'read_file', args: { path: 'b.txt' } }] },
    '- one: "the second file says so" and "nobody ever wrote this"',
    '- two: nothing',
  ];
  const job = await licences((_, index) => replies[index], {
    files: { 'a.txt': 'See b.txt', 'b.txt': 'Indeed the second file says so.' },
    subtask: { fields: undefined, sources: ['a.txt', 'b.txt'] },
  });
  await job.run();
  const header = JSON.parse(/<!-- unit (.*) -->/.exec(job.dataText('licences'))[1]);
  expect(header.quotes.map(([, isFound]) => isFound)).toEqual([true, false]);
});

describe('tasks append', () => {
  const append = async (input) => {
    const box = board([{ name: 'licences', fields: FIELDS, command: ['true'] }]);
    await box.plan();
    const result = await box.cli(['tasks', 'append', 'licences'], { stdin: input });
    return { ...result, records: (await box.tasks('aggregate')).json?.tables?.licences ?? [] };
  };

  test.each([
    '{"holder":"Ada","year":2019}\r\n{"holder":"Bo"}\r\n',
    '- {"Holder":"Ada","year":"2019"}\n\n- {"holder":"Bo","year":null}',
    JSON.stringify([{ holder: 'Ada', year: 2019 }, { holder: 'Bo' }], null, 2),
  ])('takes records as %j', async (input) => {
    expect((await append(input)).records).toMatchObject([
      { holder: 'Ada', year: 2019 },
      { holder: 'Bo', year: null },
    ]);
  });

  test('keeps none if one does not fit', async () => {
    const { code, stderr, records } = await append('{"holder":"Ada"}\n{"year":"soon"}');
    expect([code, records]).toEqual([2, []]);
    expect(stderr).toContain('record 2: year is "soon"');
  });

  test('a program that writes something else into the data file is not done', async () => {
    const command = script(`data(hop === 1 ? '- Ada: 2019' : ''); tag('done');`);
    const box = board([{ name: 'licences', fields: FIELDS, command }], { settings: { breaker: { limit: 1 } } });
    expect((await box.run()).code).toBe(3);
    expect(box.statusText('licences')).toContain('is not a record');
  });
});
