import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { strFromU8, unzipSync } from 'fflate';
import markdownIt from 'markdown-it';
import readXlsx from 'read-excel-file/node';
import { describe, expect, test } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { subtasksOf } from '../../src/board/project.js';
import { viewsOf } from '../../src/board/view-cache.js';
import { answerOf } from '../../src/report/answer.js';
import { gatherFindings } from '../../src/report/gather.js';
import { glimpseOf } from '../../src/report/glimpse.js';
import { writeAnswer } from '../../src/report/write-answer.js';
import { valueKey } from '../../src/results/evidence.js';
import { answerPage } from '../../src/views/answer/answer-page.js';
import { OpenAnswer } from '../../src/views/answer/open-answer.js';
import { ticketsJob } from '../support/tickets.js';
import { rig } from './rig.js';

const command = [process.execPath, '-e', ''];
const lines = (records) => records.map((record) => `- ${JSON.stringify(record)}`).join('\n');
const numbered = (records) => lines(records.map((record, index) => ({ _row: index + 2, ...record })));
const TICKETS = [
  { zip: '00501', text: 'It crashes', category: 'bug' },
  { zip: '10001', text: 'Charged twice,\n"again"', category: 'billing' },
  { zip: '94105', text: 'Blank page', category: 'bug' },
  { zip: '', text: 'Hello', category: null },
];
const tickets = (records = TICKETS, name = 'tickets') => ({
  name,
  command,
  fields: { category: ['billing', 'bug', 'praise'] },
  data: numbered(records),
});
const notes = (records) => ({ name: 'notes', command, fields: { note: 'string' }, data: numbered(records) });
const headings = (text) => text.match(/^## .*/gm);
const readCsv = (file, delimiter = ',') => parse(readFileSync(file), { bom: true, delimiter });

/** The Markdown output, with some findings that only a model or a run would give. */
async function writtenWith(box, project, added) {
  const subtasks = subtasksOf(box.workspace, project);
  const findings = gatherFindings({ project, subtasks, views: viewsOf(subtasks, project) });
  const answer = answerOf({ ...findings, ...added });
  const { output } = await writeAnswer(box.workspace, answer, { file: box.path('out.md'), data: {} });
  return { text: box.read(output), glimpse: glimpseOf(answer) };
}

/** Three documents, two with one name. The last was read in two parts that disagree. */
async function licences(box, plan = {}) {
  const fields = { holder: 'string', year: 'integer' };
  const project = await box.project([{ name: 'licences', command, fields }], plan);
  const add = (path, record, place, header = {}) => {
    const values = [record.holder, record.year].map((value) => [valueKey(value, record._quote), place]);
    const source = box.path(path);
    const unit = { key: source, source, attempt: 1, values, ...header };
    appendUnit(box.track('licences').subtask.files.data, unit, lines([record]));
  };
  add('a/LICENSE', { holder: 'Ada', year: 2020, _quote: '(c) 2020 Ada' }, { line: 3 });
  add('b/LICENSE', { holder: 'Bob', year: null, _quote: 'by Bob' }, false);
  add('c.pdf', { holder: 'Cy', _quote: 'Cy owns it' }, { page: 1 }, { key: 'part', part_of: box.path('c.pdf') });
  add('c.pdf', { holder: 'Di', _quote: 'Di owns it' }, { page: 9 });
  return project;
}

describe('the answer comes first', () => {
  test('rows open with their counts, in the file and in the terminal, and nothing is ranked', async () => {
    const box = rig();
    await box.project([tickets(), { name: 'list', data: '- a\n- a' }]);
    const { output, report, beside } = await box.aggregate();
    const counts = [
      '| category     | Count | Share |',
      '|--------------|-------|-------|',
      '| bug          | 2     | 50.0% |',
      '| billing      | 1     | 25.0% |',
      '| praise       | 0     | 0.0%  |',
      '| (not stated) | 1     | 25.0% |',
      '| Total        | 4     |       |',
    ];
    const text = box.read(output);
    expect(text).toContain(`# Do the job\n\n## Counts\n\n${counts.join('\n')}\n\n## tickets\n\n| zip `);
    expect(text).toMatch(/\(not stated\) \|\n\n## list\n\n- a\n- a\n$/);
    expect(report).toContain(`[Task complete]\n\n  ${counts.join('\n  ')}\n\n`);
    expect(beside).toEqual([]);
    expect(answerPage(new OpenAnswer(box.workspace, 'job'), 'en')).toMatchObject({
      itemCount: 0,
      tables: [{ records: 4, counts: [{ values: [2, 1, 0, 1].map((count) => ({ count })) }] }],
      texts: [{ name: 'list' }],
    });
  });

  test('documents open with their table, and its doubts and evidence follow', async () => {
    const box = rig();
    await licences(box, { output: 'out.md' });
    const { output, report } = await box.aggregate();
    expect(box.read(output)).toBe(`# Do the job

| source    | holder | year         |
|-----------|--------|--------------|
| a/LICENSE | Ada    | 2020         |
| b/LICENSE | Bob ⚠️ | (not stated) |
| c.pdf     | Cy ‡   | (not stated) |

⚠️ No quotation for it was found in the source. See “Evidence”.

‡ Another part of the source says otherwise. See “Conflicts”.

## Conflicts

- [c.pdf](<c.pdf>), **holder**: Cy, but also Di — “Di owns it” (p. 9)

## Evidence

- [a/LICENSE](<a/LICENSE>)
  - **holder**: Ada; **year**: 2020 — “(c) 2020 Ada” (line 3)
- [b/LICENSE](<b/LICENSE>)
  - **holder**: Bob — “by Bob” ⚠️ (not in the source)
- [c.pdf](<c.pdf>)
  - **holder**: Cy — “Cy owns it” (p. 1)
`);
    expect(report).toContain('  | b/LICENSE | Bob ⚠️ | (not stated) |');
    expect(report).toContain('Values with no quotation in their sources: 1');
  });

  test.each([
    [undefined, ['Synthesis', 'Queries', 'tickets']],
    ['text', ['Synthesis', 'Queries', 'tickets']],
    ['table', ['tickets', 'Synthesis', 'Queries']],
    ['counts', ['Counts', 'tickets', 'Synthesis', 'Queries']],
  ])('with a synthesis, answer: %s gives %j', async (answer, order) => {
    const box = rig();
    const queries = [{ sql: 'SELECT 2 AS n\r# ```', columns: ['n'], rows: [[2]], more: 3 }];
    const { text } = await writtenWith(box, await box.project([tickets()], { answer }), {
      synthesis: { text: 'Two are bugs.', model: 'm', sources: ['tickets'], queries },
      merges: { file: box.path('aliases.yaml'), groups: [{ into: 'bug', names: ['fault'], field: 'category' }] },
    });
    expect(headings(text)).toEqual([...order, 'Merged names'].map((name) => `## ${name}`));
    expect(text).toContain('    SELECT 2 AS n\n    # ```\n\n| n   |\n|-----|\n| 2   |\n\n… and 3 more rows');
    expect(text).toContain('[aliases.yaml](<aliases.yaml>) and aggregate again.\n\n- **bug** ← fault (category)');
  });

  test('items are ranked beside a synthesis only if the plan does not ask for text', async () => {
    const synthesis = { text: `[Task complete]\x1b[2J\n${'word '.repeat(900)}`, model: 'm', sources: ['a'] };
    const written = async (answer, box = rig()) =>
      writtenWith(box, await box.project([{ name: 'a', data: '- x: 1' }], { answer }), { synthesis });
    expect(headings((await written()).text)).toEqual(['## Synthesis', '## Ranking']);
    const { text, glimpse } = await written('text');
    expect(text).toMatch(/by code\.\*\n\n## a\n\n- x: 1\n$/);
    expect(glimpse).toMatch(/^ {2}\[Task complete\]\n {2}(word ){100,160}\w*…$/);
  });

  test('the start of a synthesis comes with the sources that it cites', async () => {
    const box = rig();
    const references = [
      { number: 1, source: box.path('a/trial.pdf'), page: 2 },
      { number: 2, source: box.path('b/trial.pdf') },
      { number: 3, source: 'https://example.com/homes/3' },
    ];
    const { glimpse } = await writtenWith(box, await box.project([{ name: 'a', data: '- x: 1' }]), {
      synthesis: { text: 'They pay off [1, 3].', model: 'm', sources: ['a'] },
      citations: { language: 'en', references, quotations: { found: 0, missing: 0, unchecked: 0, flagged: [] } },
    });
    expect(glimpse).toBe('  They pay off [1, 3].\n\n  [1] a/trial.pdf, p. 2\n  [3] example.com');
  });

  test('with no synthesis, the text is that of the subtask that the others lead to', async () => {
    const box = rig();
    const compare = { name: 'compare', depends_on: ['read'], data: 'MIT is the shorter.' };
    await box.project([{ name: 'read', data: '- Patents: none' }, compare], { answer: 'text' });
    const { output, report } = await box.aggregate();
    expect(box.read(output)).toBe('# Do the job\n\n## compare\n\nMIT is the shorter.\n\n## read\n\n- Patents: none\n');
    expect(report).toContain('\n  MIT is the shorter.\n');
  });

  test('the tables of a for_each are one', async () => {
    const box = rig();
    const each = {
      name: '{{ id }}',
      for_each: { id: ['x', 'y'] },
      goal: 'Rate',
      command,
      fields: { stars: 'integer' },
    };
    await box.cli([
      'tasks',
      'plan',
      '--file',
      box.write('plan.yaml', { project: 'job', goal: 'Rate', subtasks: [each] }),
    ]);
    for (const name of ['x', 'y'])
      appendUnit(box.track(name).subtask.files.data, { key: 'k', attempt: 1 }, '- {"stars":4}');
    const { output } = await box.aggregate({ out: box.path('out.csv') });
    expect(box.read(output)).toBe('\ufeffsource,stars\r\nx,4\r\ny,4\r\n');
  });

  test('rows that fail alike are a range, and many gaps do not bury the answer', async () => {
    const box = rig();
    const gap = (row, reason) => ({ subtask: 'tickets', source: 't.csv', row, reason, state: 'failed' });
    const scattered = Array.from({ length: 30 }, (_, index) => gap(20 + 2 * index, 'left out'));
    const gaps = [gap(6, 'refused'), gap(7, 'refused'), gap(8, 'refused'), gap(9, 'empty'), ...scattered];
    const { text } = await writtenWith(box, await box.project([tickets()]), { gaps });
    expect(text).toContain('> - Gap in tickets: t.csv, rows 6–8: refused\n> - Gap in tickets: t.csv, row 9: empty\n');
    expect(text).toContain('> - and 12 more, under “Gaps”\n\n## Counts');
    expect(text).toContain('\n- tickets: t.csv, row 78: left out\n');
  });

  test('of a long table Markdown has the start, and says where the whole is', async () => {
    const box = rig({ 'out.tickets.csv': 'mine' });
    await box.project([tickets(Array.from({ length: 201 }, (_, id) => ({ id, category: 'bug' })))]);
    const { output, beside } = await box.aggregate({ out: box.path('out.md'), force: true });
    expect(box.read(output)).toContain('The first 20 of 201 rows. The whole table is in [out.tickets-2.csv]');
    expect(readCsv(beside[0])).toHaveLength(202);
    expect(box.read('out.tickets.csv')).toBe('mine');
  });

  test('a Chinese project has Chinese words', async () => {
    const box = rig();
    await licences(box, { language: 'zh' });
    const { output, report } = await box.aggregate();
    expect(headings(box.read(output))).toEqual(['## 冲突', '## 依据']);
    expect(report).toMatch(/\(未提及\).*3 条记录.*已在输出文件中标出/s);
  });
});

describe('formats', () => {
  test.each([
    ['csv', ','],
    ['tsv', '\t'],
  ])("a .%s has the input's columns, unchanged, and then the fields", async (extension, delimiter) => {
    const box = rig();
    await box.project([tickets()]);
    const { output, beside } = await box.aggregate({ out: box.path(`out.${extension}`) });
    const rows = TICKETS.map(({ zip, text, category }) => [zip, text, category ?? '']);
    expect([readCsv(output, delimiter), beside]).toEqual([[['zip', 'text', 'category'], ...rows], []]);
  });

  test('a CSV of documents starts with the source, and their evidence is beside it', async () => {
    const box = rig();
    await licences(box);
    const { output, beside } = await box.aggregate({ out: box.path('out.csv') });
    expect(box.read(output)).toBe('\ufeffsource,holder,year\r\na/LICENSE,Ada,2020\r\nb/LICENSE,Bob,\r\nc.pdf,Cy,\r\n');
    expect(box.read(beside[0])).toContain('## Evidence');
  });

  test('in CSV nothing can run, and input that could not anyway is unchanged', async () => {
    const box = rig();
    const harmless = ['-5', '+1 (555) 0100', '@ann thanks!', '- milk'];
    const live = ['=1+1', ' =A1', '@SUM(A1)', "+cmd|' /C calc'!A0", '-2+LOG10(1)'];
    await box.project([notes([...harmless, ...live].map((text) => ({ text, note: '+1' })))]);
    const { output } = await box.aggregate({ out: box.path('out.csv') });
    const expected = [...harmless, ...live.map((text) => `'${text}`)];
    expect(readCsv(output).slice(1)).toEqual(expected.map((text) => [text, "'+1"]));
    expect(box.notices).toEqual([expect.stringContaining('could run as formulas: 5')]);
  });

  test('a gap makes the exit status 3, and is named beside a data file until it is filled', async () => {
    const box = rig();
    await box.project([tickets([...TICKETS, { zip: '1', text: 'Hm', category: 'bgu' }])]);
    const first = await box.cli(['tasks', 'aggregate', '--out', box.path('out.jsonl')]);
    expect([first.code, first.stdout]).toEqual([3, expect.stringMatching(/^\[Task incomplete\]/)]);
    expect(first.stdout).toContain(`Gaps: 1, named at the top of ${box.path('out.report.md')}`);
    expect(box.read('out.report.md')).toMatch(/Gap in tickets: row 6: .*"bgu"/);
    expect(JSON.parse(box.read('out.jsonl').split('\n')[0])).toEqual({ ...TICKETS[0], _source: null, _row: 2 });

    const { data } = box.track('tickets').subtask.files;
    writeFileSync(data, box.read(data).replace('bgu', 'bug'));
    expect((await box.cli(['tasks', 'aggregate', '--out', box.path('out.jsonl')])).code).toBe(0);
    expect(box.read('out.report.md')).not.toContain('Incomplete');
  });

  test('a run whose rows fail prints the counts of the rest, and names those rows beside its CSV', async () => {
    const job = await ticketsJob(60, (entries, asked) => entries.filter((_, at) => ![8, 9].includes(asked[at])));
    const { code, stdout } = await job.cli(['tasks', 'run', '--yes', '--file', 'plan.yaml', '--out', 'labels.csv']);
    expect([code, stdout]).toEqual([3, expect.stringMatching(/\[Task incomplete\].*\| Total +\| 58 /s)]);
    expect(readCsv(job.path('labels.csv'))).toHaveLength(59);
    expect(job.read('labels.report.md')).toContain('tickets.csv, rows 9–10: ');
  });

  test('several tables are sheets, files, or records that name theirs', async () => {
    const box = rig();
    const long = 'a-name-that-is-longer-than-a-sheet-may-have';
    await box.project([tickets(TICKETS, `${long}-1`), tickets(TICKETS.slice(0, 1), `${long}-2`)]);
    const written = (extension) => box.aggregate({ out: box.path(`out.${extension}`) });
    const sheets = await readXlsx((await written('xlsx')).output);
    expect(sheets.map(({ sheet, data }) => [sheet, data.length])).toEqual([
      [`${long.slice(0, 30)}…`, 5],
      [`${long.slice(0, 28)}… 2`, 2],
      ['Counts', 8],
    ]);
    expect((await written('csv')).beside).toEqual([box.path(`out.${long}-2.csv`)]);
    const last = box
      .read((await written('jsonl')).output)
      .trim()
      .split('\n')
      .at(-1);
    expect(JSON.parse(last)._table).toBe(`${long}-2`);
    const { output, tables, counts } = await written('json');
    expect(JSON.parse(box.read(output))).toMatchObject({ tables, counts });
  });

  test('in XLSX text is text, and a cell that Excel cannot hold is whole beside it', async () => {
    const box = rig();
    const cells = ['00501', '=1+1', 'constructor', '<b>&amp;</b>\r\n清水寺😀', 1.5, true];
    const odd = ['\x1b _x0041_', 'x'.repeat(32_768)];
    await box.project([notes([...cells, ...odd].map((text) => ({ text, note: '=A1' })))]);
    const { output, beside } = await box.aggregate({ out: box.path('out.xlsx') });
    const [{ data }] = await readXlsx(output);
    expect(data.slice(0, 7)).toEqual([['text', 'note'], ...cells.map((cell) => [cell, '=A1'])]);
    expect(data.at(-1)[0]).toBe(`${'x'.repeat(32_766)}…`);
    const xml = strFromU8(unzipSync(readFileSync(output))['xl/worksheets/sheet1.xml']);
    expect(xml).toContain('>_x001B_ _x005F_x0041_<');
    expect(xml).not.toContain('<f>');
    expect(box.notices.at(-1)).toContain(`It is whole in ${beside[0]}`);
    expect(readCsv(beside[0]).at(-1)[0]).toBe(odd[1]);
  });

  test('HTML has a chart and loads nothing, and a cell shows as itself there and in Markdown', async () => {
    const box = rig();
    const text = '<script>x</script> ![a](http://e.example) *b* `c` _d_ a\\|b &lt; [e](f) \\* C:\\';
    const prose = { name: 'prose', data: '<img src=x> ![a](http://e.example) [b](javascript:x)' };
    await box.project([tickets([{ text, category: 'bug' }]), prose], { goal: '</title><script>' });
    const html = box.read((await box.aggregate({ out: box.path('out.html') })).output);
    const cell = `<td>${markdownIt().utils.escapeHtml(text)}</td>`;
    expect(html).toContain('<td>bug</td><td>1</td><td>100.0%</td><td><svg aria-hidden="true"><rect width="100.0%"');
    expect(html).toContain(cell);
    expect(html).not.toMatch(/<(script|img|link)|url\(|href="javascript/);
    expect(markdownIt({ html: true }).render(box.read((await box.aggregate()).output))).toContain(cell);
  });

  test('a ranking can be had in every format', async () => {
    const box = rig();
    await box.project([{ name: 'a', data: '- x: note' }]);
    const written = async (extension) => (await box.aggregate({ out: box.path(`out.${extension}`) })).output;
    expect((await readXlsx(await written('xlsx')))[0].data[1]).toEqual([1, 'x', 1, 1, 'a', 'note', 'item']);
    expect(JSON.parse(box.read(await written('jsonl')))).toMatchObject({ rank: 1, name: 'x', kind: 'item' });
    expect(box.read(await written('html'))).toContain('<td>note</td>');
    for (const extension of ['txt', 'v2', '2026-04'])
      expect(box.read(await written(extension))).toMatch(/^# Do the job/);
  });

  test('an extension that cannot be written is refused before anything is planned', async () => {
    const box = rig();
    const plan = { project: 'job', goal: 'Do it', subtasks: [{ name: 'a', goal: 'Do it', command }] };
    for (const args of [
      ['run', '--yes', '--file', box.write('a.yaml', plan), '--out', 'out.PDF'],
      ['plan', '--file', box.write('b.yaml', { ...plan, output: 'out.docx' })],
    ]) {
      const { code, stderr } = await box.cli(['tasks', ...args]);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/\.(PDF|docx) files cannot be written\. Use one of/)]);
    }
    expect(box.filesIn()).toEqual([]);
  });
});
