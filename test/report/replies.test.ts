// What models and programs really write, and what a person then sees in the report.
import markdownIt from 'markdown-it';
import { describe, expect, test, vi } from 'vitest';
import { run } from '../../src/operations/tasks/run.js';
import { inertPassages } from '../../src/results/inert.js';
import { unwrapped } from '../../src/results/unwrap.js';
import { UnitLedger } from '../../src/subagent/units/unit-ledger.js';
import { modelServer } from '../support/model-server.js';
import { seeded } from '../support/random.js';
import { rig } from './rig.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const viewer = markdownIt({ html: true });
const LIVE = /<(?:script|img|iframe|b|!--)[\s>]/;
const counts = ({ items }) => items.map(({ name, count }) => `${name} ×${count}`);

async function shown(box) {
  const result = await box.aggregate();
  return { ...result, html: viewer.render(box.read(result.output)) };
}

async function reportOf(data, fields) {
  const box = rig();
  await box.project([{ name: 'a', data }], fields);
  return shown(box);
}

/** Runs a skill on a file for each reply. A source says which reply it gets. */
async function job(replies, subtask, source = '') {
  const model = await modelServer(({ text }) => replies[/page-(\d+)/.exec(text)[1]]);
  const box = rig(Object.fromEntries(replies.map((_, n) => [`docs/${n}.md`, `page-${n}\n${source}`])), model.env);
  const subtasks = [{ name: 'a', goal: 'List the birds', sources: ['docs/*.md'], ...subtask }];
  const file = box.write('plan.yaml', { project: 'job', goal: 'List the birds', subtasks });
  await run(box.workspace, { file, approve: () => true });
  return box;
}

test('thinking that only a closing tag ends is no finding', async () => {
  const thoughts = '- Egret: no, leave it out\nOne then.';
  const endings = [
    '</think>',
    '</think>\n',
    '\n</think>\n\n',
    ' </thinking> ',
    '</THINK>',
    '</seed:think>',
    '[/THINK]',
    '◁/think▷',
  ];
  endings.push('</think>- Crane: no</think>', '</think>\n<think>- Crane: no</think>');
  const box = await job(
    endings.map((ending) => `${thoughts}${ending}- Heron: nests`),
    { skill: 'extract' },
  );
  expect(counts(await shown(box))).toEqual(['Heron ×10']);
});

test('a closing tag that the source has is part of the answer', async () => {
  const box = await job(['- Tags: thinking ends at </think> in R1'], { skill: 'extract' }, 'It ends at </think>.');
  expect((await shown(box)).html).toContain('thinking ends at &lt;/think&gt; in R1');
});

test.each(['extract', 'research'])('NONE with its reason is nothing found by %s', async (skill) => {
  const replies = ['NONE\n\nThe text is about taxes.', '**NONE** (no birds)', 'It names no birds.\nNONE', '- Heron'];
  const report = await shown(await job(replies, { skill }));
  expect([counts(report), report.complete, report.references.length]).toEqual([['Heron ×1'], true, 1]);
  expect(report.html).not.toMatch(/NONE|taxes/);
});

test('a dash separates a name from its note as a colon does', async () => {
  const report = await reportOf([
    '- Uji – tea',
    '- Uji - tea',
    '- Uji — tea',
    '- Uji: tea',
    '- Uji—tea',
    '1. Uji：tea',
    '- Uji − tea',
    '- Uji --- tea',
    '- Uji– tea',
    '- Uji –tea',
  ]);
  expect(report.items).toMatchObject([{ name: 'Uji', count: 10, notes: ['tea'] }]);
  const whole = ['Kiyomizu-dera', 'Kyoto–Nara', 'Low of –5', 'War of 1914 – 1918', 'Uji (Kyoto - south)'];
  expect(counts(await reportOf(whole.map((name) => `- ${name}`)))).toEqual(whole.map((name) => `${name} ×1`));
});

test.each(['1. Flood: bad', '- Flood: bad', '2) **Flood** – bad.', '* flood: **Bad**', '1. Flood'])(
  'a saved item counts once as %j',
  async (again) => {
    const box = rig();
    await box.project([{ name: 'a' }]);
    const ledger = new UnitLedger(box.track('a').subtask.files.data, 1);
    const part = { whole: { key: 'main' }, from: 0, to: 0 };
    ledger.save(part, '1. Flood: bad');
    ledger.finish(part, `Here is what I found:\n${again}\n3. Fire: worse`, {});
    expect(counts(await shown(box))).toEqual(['Flood ×1', 'Fire ×1']);
  },
);

test.each([
  ['__init__.py', 'uses 2*3*4'],
  ['_index_.md', 'calls __main__ with 2**8 and 3**2'],
  ['src/**/*.ts', 'not lib/**/*.js or a*b*c'],
  ['__FILE__', 'has x**2 + y**2, COUNT(*) and SUM(*)'],
  ['__my_Var__.py', 'is in C:\\Users\\.config\\_old\\*.txt'],
])('the marks in %s are shown, in the table, past it and in prose', async (name, note) => {
  const line = `- ${name}: ${note}`;
  expect((await reportOf(line)).html).toMatch(`<td>${name}</td>`);
  expect((await reportOf(line)).html).toMatch(`<td>${note}</td>`);
  const others = Array.from({ length: 30 }, (_, n) => `- item ${n}\n`).join('');
  const { html } = await reportOf([others, `Found:\n${line}`]);
  expect(html).toContain(`<li>${name} (a): ${note}</li>`);
  expect(html).toContain(`<li>${name}: ${note}</li>`);
});

test("a program's colours are dropped", async () => {
  const report = await reportOf([
    '- Uji',
    '- \x1b[1mUji\x1b[0m',
    '\x1b[32mFound:\x1b[0m\n\x1b[31m-\x1b[0m Uji\x1b[K: tea',
    '- \x1b[38:2::1:2:3mUji\x1b(B\x1b[m',
    '\x1b]0;a title\x07- \x9b1mUji\x9b0m',
  ]);
  expect(counts(report)).toEqual(['Uji ×5']);
  expect(report.html).toContain('<p>Found:</p>');
  expect(report.html).not.toContain('\x1b');
});

test('a translation in a fence becomes a file with the structure of its source', async () => {
  const page = '---\ntitle: Seite\n---\n\n# Seite\n\n```sh\nls\n```\n\nEnde\n';
  const replies = [
    ['```markdown', '```'],
    ['````md', '````'],
    ['```', '```'],
    ['', ''],
    ['```md title="a"', '```'],
  ].map(([open, close]) => `${open}\n${page}${close}`);
  const box = await job(replies, { skill: 'extract', write_to: 'de/{{ source.relpath }}' }, page);
  expect(replies.map((_, n) => box.read(`de/${n}.md`))).toEqual(replies.map(() => page));
});

test.each([
  ['```markdown\n# Seite\n', '# Seite'],
  ['Here is the translation:\n\n```markdown\n# Seite\n```', '# Seite'],
  ['```markdown\n# Seite\n```sh\nls\n```\n```\n\nAnything else?', '# Seite\n```sh\nls\n```'],
  ['Run this:\n```sh\n# Seite\n```', undefined],
  ['Write this:\n```markdown\n*Seite*\n```', undefined],
  ['# Seite\n```markdown\n# Titel\n```', undefined],
])('a fence is removed from %j only if it wraps the document', (reply, document) => {
  expect(unwrapped(reply, '# Page\n', 'a.md')).toBe(document ?? reply);
});

test('a list in a markdown fence is a list, and one in another fence is code', async () => {
  const report = await reportOf(['```markdown\n- Uji: tea\n```', '```md\nFound:\n- Uji\n```', '```yaml\n- Uji\n```']);
  expect(counts(report)).toEqual(['Uji ×2']);
  expect(report.html).toContain('<p>Found:</p>');
});

describe('HTML and images', () => {
  const SCRIPT = '<script>alert(1)</script>';

  test('are text in prose', async () => {
    const { html } = await reportOf(
      `Seen:\n\n${SCRIPT}\n<img src=x onerror=y>\n\n![a](https://a.example/b.png) <!-- c`,
    );
    expect(html).not.toMatch(LIVE);
    expect(html).toContain('&lt;script&gt;alert(1)&lt;/script&gt;\n&lt;img src=x onerror=y&gt;');
  });

  test('code, links and emphasis stay as they were', async () => {
    const text =
      'Use `Vec<T>` or ``a`<b>``, **see** <https://a.example/__b__>.\n\n1. Run:\n   ```html\n   <b>2*3*4</b>\n   ```';
    expect((await reportOf(text, { aggregate: 'concat' })).html).toContain(viewer.render(text));
    expect((await reportOf('- list: a `Vec<T>`')).html).toContain('<td>a <code>Vec&lt;T&gt;</code></td>');
  });

  test('are live in no mix of code, lists, tables and units', () => {
    const random = seeded(1);
    const pieces = [
      '`',
      '``',
      '```',
      '~~~',
      '\n',
      '\n',
      '\n\n',
      '  ',
      '    ',
      '- ',
      '• ',
      '2. ',
      '> ',
      '|',
      '\\',
      'a',
      ': ',
    ];
    pieces.push('|a|\n|-|\n', '[a](', ')', '<b>', SCRIPT, '![a](https://a.example/b)', '<https://a.example/>');
    const unit = () => Array.from({ length: 8 }, () => random.pick(pieces)).join('');
    for (let round = 0; round < 3000; round++) {
      const subtasks = [[unit(), unit(), unit()], [unit()]];
      const markdown = subtasks.map((units) => `\n## a\n\n${[...inertPassages(units)].join('')}`).join('');
      expect(viewer.render(markdown), JSON.stringify(subtasks)).not.toMatch(LIVE);
    }
  });
});
