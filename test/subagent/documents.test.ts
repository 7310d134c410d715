import { readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { docxParts, p, pptxParts, set, shape } from '../sources/office/files.js';
import { board, counts, runCommandsWith } from '../support/board.js';
import { cliHere } from '../support/command-line.js';
import { zipOf } from '../support/documents.js';
import { modelServer } from '../support/model-server.js';
import { drawnPdf } from '../support/pdfs.js';
import { pdfOf } from '../support/toolbox.js';
import { workbookOf } from '../support/workbooks.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));
runCommandsWith(cliHere);

const HARVEST = { skill: 'harvest', input: 'Risk: (\\w+)' };
const GBK = Buffer.from([...Buffer.from('Risk: a '), 0xc7, 0xe5, 0xcb, 0xae]);
/** So that tesseract is not found. */
const NO_PROGRAMS = { PATH: '/nowhere' };
const imageIn = ({ messages }) =>
  messages.flatMap(({ content }) => content).find((part) => part?.image_url)?.image_url.url;
const itemsOf = ({ text }) => [...text.matchAll(/Risk: (\w+)/g)].map(([, name]) => `- ${name}`).join('\n');

test('a folder of many formats ends with a place for each item, and a gap for each file that cannot be read', async () => {
  const attached = (await pdfOf('Cover', 'Risk: fraud')).toString('base64');
  const files = {
    'in/a.pdf': await pdfOf('Cover', 'Risk: gas'),
    'in/b.pptx': zipOf(pptxParts([{ shapes: shape('Title') }, { shapes: shape('Risk: strike') }])),
    'in/c.xlsx': workbookOf({ Old: [['what'], ['None']], New: [['what'], ['None'], ['Risk: staff']] }),
    'in/d.docx': zipOf(docxParts(p('Supply', set('outlineLvl', 0)) + p('Risk: glass'))),
    'in/e.csv': 'id;note\n1;"two\nlines"\n2;Risk: theft\n',
    'in/f.eml': `From: a@example.com\nSubject: Audit\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee it.\n--b\nContent-Type: application/pdf; name=audit.pdf\nContent-Transfer-Encoding: base64\n\n${attached}\n--b--\n`,
    'in/g.docx': 'not a document',
    'in/h.txt': GBK,
    'in/Thumbs.db': '\0',
    'in/~$d.docx': '\0',
  };
  const rows = { name: 'rows', sources: ['in/c.xlsx'], each: 'row', fields: {}, count_by: 'WHAT' };
  const job = board([{ name: 'risks', sources: ['in'], ...HARVEST }, rows], { files });
  symlinkSync('.', job.path('in/again'));
  const { code, json, stderr } = await job.run();

  expect(stderr).toContain('- Sources: 2 Word, 1 PDF, 1 PowerPoint, 1 Excel, 1 CSV, 1 mail, 1 text');
  expect(stderr).toMatch(/2 cannot be read.*\n {2}- in\/g.docx: is not the Word file.*\n {2}- in\/h.txt: .*--encoding/);
  expect([code, json.gaps.map(({ source }) => source)]).toEqual([3, [job.path('in/g.docx'), job.path('in/h.txt')]]);
  const placeOf = ({ number, source, ...place }) => place;
  const cited = json.items.map(({ name, count, references }) => [
    name,
    count,
    placeOf(json.references[references[0] - 1]),
  ]);
  expect(cited).toEqual([
    ['gas', 1, { page: 2 }],
    ['strike', 1, { slide: 2 }],
    ['staff', 1, { sheet: 'New', row: 3 }],
    ['glass', 1, { section: 'Supply' }],
    ['theft', 1, { row: 3 }],
    ['fraud', 1, { attachment: 'audit.pdf', page: 2 }],
  ]);
  for (const place of ['pptx>), slide 2', 'xlsx>), sheet “New”, row 3', 'eml>), attachment “audit.pdf”, p. 2'])
    expect(job.read(json.output)).toContain(place);
  expect(json.tables.rows.map(({ WHAT, _sheet, _row }) => [WHAT, _sheet, _row])).toEqual([
    ['None', 'Old', 2],
    ['None', 'New', 2],
    ['Risk: staff', 'New', 3],
  ]);
});

describe('scanned pages', () => {
  const scan = ({ image }) => image(0, 0, 600, 800);
  const prose = ({ text }) => {
    for (let line = 0; line < 60; line++) text(`Line ${line} says ${'nothing at all, '.repeat(6)}`, 40, 40 + 12 * line);
    text('Risk: cover', 40, 780);
  };

  async function leaseJob(reply, pages, settings, subtask) {
    const model = await modelServer((request) => (imageIn(request) ? reply(request) : itemsOf(request) || 'NONE'));
    const files = { 'lease.pdf': await drawnPdf(...pages), 'plan.docx': 'misnamed' };
    const env = { ...model.env, ...NO_PROGRAMS };
    return {
      ...board([{ name: 'lease', skill: 'extract', sources: ['lease.pdf'], ...subtask }], { files, env, settings }),
      requests: model.requests,
    };
  }

  test('are a gap that names both cures, and after a cure only they are paid for, once', async () => {
    const small = { context_tokens: 4000 };
    const job = await leaseJob(() => 'Risk: damp', [prose, scan, scan], { model: small });
    const first = await job.run();
    expect([first.code, first.json.complete, counts(first)]).toEqual([3, false, { cover: 1 }]);
    expect(first.json.gaps).toMatchObject([
      { pages: [2, 3], reason: expect.stringMatching(/^pages 2–3: .*tesseract.*model\.vision/) },
    ]);

    const [opening] = job.requests.splice(0);
    job.write('workspace/orchestrator.yaml', { model: { ...small, vision: true } });
    await job.tasks('retry', 'lease');
    const cured = await job.run();
    expect([cured.json.complete, counts(cured)]).toEqual([true, { cover: 1, damp: 2 }]);
    expect(job.requests.flatMap((request) => imageIn(request)?.slice(0, 11) ?? [])).toEqual([
      'data:image/',
      'data:image/',
    ]);
    expect(opening.text).toContain('Line 0 says');
    expect(job.requests.filter(({ text }) => text.includes('Line 0 says'))).toEqual([]);

    const shown = await cliHere(job, ['sources', job.path('lease.pdf')]);
    expect([shown.code, readdirSync(job.workspace.transcripts).length]).toEqual([0, 2]);
    expect(shown.stdout).toContain('[page 3]\nRisk: damp');
  });

  test('that the model cuts short are a gap, and a server that is down for a moment makes none', async () => {
    const replies = [{ status: 503 }, { content: 'Risk: da', finish: 'length' }];
    const job = await leaseJob(() => replies.shift(), [scan], { model: { vision: true } });
    const { json, stderr } = await job.run();
    expect(stderr).toContain('Scanned pages and pictures: 1, to be read by the model');
    expect(json.gaps).toMatchObject([{ pages: [1], reason: expect.stringContaining('cut off') }]);
    expect(job.requests).toHaveLength(2);
  });

  test('that the model failed on are not sent again by a later hop', async () => {
    const cut = () => ({ content: 'Risk: da', finish: 'length' });
    const job = await leaseJob(cut, [scan], { model: { vision: true } }, { sources: ['lease.pdf', 'plan.docx'] });
    await job.run();
    await job.tasks('skip', 'lease', 'plan.docx');
    expect((await job.run()).json.gaps).toMatchObject([{ pages: [1] }]);
    expect(job.requests).toHaveLength(1);
  });

  test('that are skipped leave a file of the rest, and an edit of their source undoes the skip', async () => {
    const cover =
      (risk) =>
      ({ text }) =>
        text(`Risk: ${risk}`, 40, 40);
    const job = await leaseJob(undefined, [cover('old'), scan], {}, { write_to: 'out/{{ source.stem }}.md' });
    await job.run();
    await job.tasks('skip', 'lease', 'lease.pdf');
    await job.tasks('spawn');
    const { json } = await cliHere(job, ['tasks', 'aggregate', '--json']);
    expect([json.complete, json.skipped]).toMatchObject([true, [{ pages: [2], file: job.path('out/lease.md') }]]);
    expect(job.read('out/lease.md')).toBe('- old\n');
    job.write('lease.pdf', await drawnPdf(cover('new')));
    await job.tasks('spawn');
    expect(job.read('out/lease.md')).toBe('- new\n');
  });
});

test('--encoding is for the files that are not UTF-8, and a data file takes it too', async () => {
  const files = { 'in/a.txt': GBK, 'in/b.txt': 'Risk: a 上野' };
  const job = board([{ name: 'read', sources: ['in'], skill: 'harvest', input: 'Risk: a (.+)' }], { files });
  expect(counts(await job.run('--encoding', 'GBK'))).toEqual({ 清水: 1, 上野: 1 });

  job.write('workspace/tasks/hand_20260101_任务.md', '# hand');
  job.write('workspace/tasks/hand_20260101_数据.md', Buffer.from([0x2d, 0x20, 0xc7, 0xe5, 0xcb, 0xae, 0x0a]));
  const aggregate = (...flags) => cliHere(job, ['tasks', 'aggregate', '--hand-written', '--json', ...flags]);
  expect((await aggregate()).json).toMatchObject({
    items: [],
    gaps: [{ reason: expect.stringMatching(/hand_.*--encoding/) }],
  });
  expect((await aggregate('--encoding', 'gbk')).json).toMatchObject({ items: [{ name: '清水' }], gaps: [] });
  expect((await aggregate('--encoding', 'chinese-ish')).code).toBe(2);
});

test('each part of a long table has whole rows under its header', async () => {
  const model = await modelServer(() => 'NONE');
  const rows = Array.from({ length: 150 }, (_, index) => `${index},"first line\n\nsecond line of ${index}"\n`);
  const files = { 'long.csv': `id,note\n${rows.join('')}` };
  const settings = { model: { context_tokens: 3000 } };
  await board([{ name: 'read', skill: 'extract', sources: ['long.csv'] }], { files, settings, env: model.env }).run();
  expect(model.requests.length).toBeGreaterThan(1);
  for (const { text } of model.requests) expect(text).toMatch(/id,note\n\d+,"first/);
  expect(
    rows.filter((row) => model.requests.filter(({ text }) => text.includes(`\n${row.trim()}`)).length !== 1),
  ).toEqual([]);
});
