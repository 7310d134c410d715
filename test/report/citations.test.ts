import { expect, test } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { Citations } from '../../src/report/citations.js';
import { tally } from '../../src/report/tally.js';
import { EvidenceCheck } from '../../src/results/evidence-check.js';
import { pdfDocument } from '../../src/sources/formats/pdf.js';
import { UnitLedger } from '../../src/subagent/units/unit-ledger.js';
import { modelServer } from '../support/model-server.js';
import { pdfOf } from '../support/toolbox.js';
import { rig } from './rig.js';

const PAGE = 'https://a.example/gion';
const PDF = 'https://a.example/uji.pdf';
const DOCUMENTS = {
  [PAGE]: { text: 'Gion is best at dusk.', places: [] },
  [PDF]: await pdfDocument(await pdfOf('Contents', 'Uji grows green tea.'), {}),
};

/** A finished project whose subtask `a` has these results, by source. */
async function cited(results, { fields, env, others = [] } = {}) {
  const box = rig({}, env);
  await box.project([{ name: 'a' }, ...others], fields);
  const { subtask } = box.track('a');
  const ledger = new UnitLedger(subtask.files.data, 1);
  for (const [source, result] of Object.entries(results)) {
    const document = DOCUMENTS[source];
    const evidenceFor = (words) =>
      new EvidenceCheck(document).evidenceFor(words, { from: 0, to: document.text.length });
    ledger.save({ whole: { key: source, source }, from: 0, to: 0, evidenceFor }, result);
  }
  const output = async (name = 'out.md') => box.read((await box.aggregate({ out: box.path(name) })).output);
  return { ...box, subtask, output };
}

const RESULTS = {
  [PAGE]: '- Gion: "best at dusk".[12] a[0]\n- "Gion is very dull"',
  [PDF]: '- Uji: tea\n- Gion: near',
};

test('every format has the references, the flags and the list, and no number of the source’s own', async () => {
  const box = await cited(RESULTS);
  const markdown = (await box.output()).replace(/ +/g, ' ');
  expect(markdown).toContain('| a [1, 3] | "best at dusk".⟨12⟩ a[0] [1]; near [3] |');
  expect(markdown).toContain('| "Gion is very dull" | 1 | 1 | a [1] | “Gion is very dull” ⚠️ (not in the source) [1] |');
  expect(markdown).toContain('1 found, 1 not found.\n\n- ⚠️ Not in [1]: “Gion is very dull”\n');
  expect(markdown).toContain(`## References\n\n- [1] <${PAGE}>\n- [2] <${PDF}#page=2>, p. 2\n- [3] <${PDF}>\n`);

  const json = JSON.parse(await box.output('out.json'));
  expect(json.items[0]).toMatchObject({ sources: ['a'], references: [1, 3], note_references: [[1], [3]] });
  expect(json.references[1]).toEqual({ number: 2, source: PDF, page: 2 });
  expect(json.quotations.flagged).toEqual([{ text: 'Gion is very dull', reference: 1 }]);

  expect((await box.output('out.csv')).split('\r\n')).toEqual(
    expect.arrayContaining([
      '3,"Uji",1,1,"a [2]","tea [2]","item"',
      ',,,,"[1]","Gion is very dull","misquotation"',
      `,"${PDF}",,,"[2]","page 2","reference"`,
    ]),
  );
  expect((await box.aggregate()).report).toContain('⚠️ Quotations that are not in their sources: 1,');
});

test('prose is cited by paragraph and row, and left alone by concat unless the plan asks', async () => {
  const code = '```\nx = [1] + "one two three"\n```';
  const text = `## Tea\n\nIt “grows green\ntea”.\n\n${code}\n\n| a | b |\n|---|---|\n| c | "no tea here" |`;
  const concat = { aggregate: 'concat' };
  expect(await (await cited({ [PDF]: text }, { fields: concat })).output()).toBe(`# Do the job\n\n## a\n\n${text}\n`);
  const box = await cited({ [PDF]: text }, { fields: { ...concat, citations: true, language: 'zh' } });
  expect(await box.output()).toContain(
    `## Tea\n\nIt “grows green\ntea”. [1]\n\n${code}\n\n| a | b |\n|---|---|\n| c | "no tea here" ⚠️（来源中无此引文） [2] |\n`,
  );
});

test('a quotation that was edited since, or that a program wrote, is unchecked, and words are no source', async () => {
  const box = await cited(RESULTS);
  const { data } = box.subtask.files;
  box.write(data.slice(box.dir.length), box.read(data).replace('best at dusk', 'best at dawn'));
  box.write('there.md', '');
  for (const source of ['there.md', 'not-there.md', 'blog, guide', 'https://', 'https://me:secret@b.example/'])
    appendUnit(data, { key: source, attempt: 1, source }, '- Nara: "has tame deer"');
  const { items, references, quotations } = await box.aggregate();
  expect(references.slice(3).map(({ source }) => source)).toEqual([box.path('there.md'), 'https://b.example/']);
  expect(items[1].notes[0]).toContain('"best at dawn" (quotation not checked)');
  expect(quotations).toMatchObject({ found: 0, missing: 1, unchecked: 3 });
});

test('an item keeps 100 references, and a note that there is no room for keeps its own', async () => {
  const box = await cited({});
  for (let page = 1; page <= 101; page++)
    appendUnit(box.subtask.files.data, { key: `${page}`, attempt: 1, source: `${PAGE}/${page}` }, `- x: n${page}`);
  expect(await box.output()).toContain(', 99, 100, …]');
  const found = tally([box.subtask], {}, { citations: new Citations('en'), noteRoom: 0 });
  expect([...found.laterNotes()].at(-1)).toEqual({ name: 'x', note: 'n101', source: 'a', references: [101] });
});

test('past the table, an item is one line that still says all', async () => {
  const best = Array.from({ length: 30 }, (_, n) => `- best ${n}\n`.repeat(3)).join('');
  const results = { [PAGE]: `${best}- twice: a\n- # <b>: c`, [PDF]: '- twice' };
  const box = await cited(results, { others: [{ name: 'blog', weight: 0.5, data: '- light' }] });
  expect(await box.output()).toContain(
    ' |\n\n31. twice (×2; a [1, 2]): a [1]\n32. \\# \\<b> (a): c [1]\n33. light (score 0.5; blog)\n',
  );
});

test('a synthesis keeps the references that exist, however the model writes them', async () => {
  const lines = [
    ['## Places', '## Places'],
    ['In short:', 'In short:'],
    ['- Two 【1】［３］.', '- Two [1, 3].'],
    ['- All [0, 2-99999999999].', '- All [2, 3].'],
    ['- Linked [^1], [2](https://made-up.example).', '- Linked [1, 2].'],
    ['- It is "best at dusk" [2].', '- It is "best at dusk" [1] [2].'],
    ['- So "Gion is very dull" [1].', '- So "Gion is very dull" ⚠️ (not a checked quotation) [1].'],
    ['- Deer [blog], as `rows[7]` shows.', '- Deer [blog], as `rows[7]` shows.'],
    ['- In [2023] and [2019-24][1].', '- In ⟨2023⟩ and ⟨2019-24⟩ [1].'],
    ['- buf[9] is in m[0][1], at dusk[1].', '- buf[9] is in m[0][1], at dusk [1].'],
    ...['- In the guide [1]:', '  - It is old.', '  - It is tall.'].map((line) => [line, line]),
    ['- It is in arr[0].', '- It is in arr[0]. ⚠️ (no source)'],
    ['- For ever[9].', '- For ever ⚠️ (no source).'],
    ['- Monkeys [forum].', '- Monkeys [forum]. ⚠️ (no source)'],
    ...['', 'The guide [1] lists:', '- It is old.'].map((line) => [line, line]),
    ['## Uji [2]', '## Uji [2]'],
    ['- The tea there is green.', '- The tea there is green.'],
    ['All the tea is green.', 'All the tea is green. ⚠️ (no source)'],
  ];
  const ownList = '\n[1]: https://made-up.example\n\n**Sources:**\n- [2] A book\n3. https://made-up.example\n';
  const { env, requests } = await modelServer([lines.map(([written]) => written).join('\n') + ownList]);
  const box = await cited(RESULTS, { env, fields: { synthesis: true }, others: [{ name: 'blog', data: '- Nara' }] });
  const { synthesis, report } = await box.aggregate();
  expect(synthesis.split('\n')).toEqual(lines.map(([, checked]) => checked));
  expect(requests[0].text).toContain('a.example/uji.pdf, p. 2 [2]: #3 Uji (×1) tea [2]\n[blog] #4 Nara');
  expect(report).toContain('of the synthesis with no source: 5,');
});
