import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { answerPage } from '../../src/views/answer/answer-page.js';
import { OpenAnswer } from '../../src/views/answer/open-answer.js';
import { dataPage } from '../../src/views/data-page.js';
import { filePage } from '../../src/views/file-page.js';
import { foldGraph } from '../../src/web/page/fold-graph.js';
import { timeScale } from '../../src/web/page/time-scale.js';
import { rig } from '../report/rig.js';
import { sandbox } from '../support/sandbox.js';

test("a file's pages, joined, are the file, and none is large", () => {
  const box = sandbox();
  const run = fc.tuple(fc.constantFrom('a', '清', '😀', '\n', '- 清水寺\r\n', 'x\ufeff'), fc.nat(20_000));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
      const text = runs.map(([piece, count]) => piece.repeat(count)).join('');
      const file = box.write('data.md', text);
      const pages = Array.from(
        { length: filePage(box.dir, file, 0).pages },
        (_, page) => filePage(box.dir, file, page).text,
      );
      return pages.join('') === text && pages.every((page) => Buffer.byteLength(page) <= 52 * 1024);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('every page of a table has its head, and no other page has one', () => {
  const head = '| name | size |\n|---|---:|\n';
  const rows = Array.from({ length: 15_000 }, (_, n) => `| 清水寺 ${n} | ${n} |\n`).join('');
  const box = sandbox({
    'a.md': `Text\n\n${head}${rows}\n${'- more\n'.repeat(15_000)}`,
    'a.csv': `name,size\n${rows}`,
  });
  const pagesOf = (read) => Array.from({ length: read(0).pages }, (_, page) => read(page));
  const [, ...later] = pagesOf((page) => filePage(box.dir, box.path('a.md'), page));
  expect(later.map((page) => page.head)).toEqual([...Array(8).fill(head), '', '']);
  expect(filePage(box.dir, box.path('a.csv'), 3).head).toBe('name,size\n');

  const data = box.path('data.md');
  appendUnit(data, { key: 'a', attempt: 1 }, head + rows);
  const texts = pagesOf((page) => dataPage({ files: { data } }, page)).map(({ units: [{ text }] }) => text);
  expect(texts.every((text) => text.startsWith(head))).toBe(true);
  expect(texts.map((text) => text.slice(head.length)).join('')).toBe(rows.trimEnd());
});

test('a graph of any shape folds to one that can be read, and loses no subtask', () => {
  const nodes = (count, after) =>
    Array.from({ length: count }, (_, n) => ({ id: `n${n}`, after: after(n).map((m) => `n${m}`) }));
  const upTo = (count) => [...Array(count).keys()];
  const shapeOf = (graph) => foldGraph(graph).map(({ members, after }) => [members.length, ...after]);

  expect(shapeOf(nodes(3, (n) => upTo(n)))).toEqual([[1], [1, 'n0'], [1, 'n0', 'n1']]);
  expect(shapeOf(nodes(1000, (n) => (n === 999 ? upTo(999) : n ? [0] : [])))).toEqual([
    [1],
    [998, 'n0'],
    [1, 'n0', 'n1'],
  ]);
  expect(shapeOf(nodes(1000, (n) => (n < 500 ? [] : [n - 500])))).toEqual([[500], [500, 'n0']]);
  expect(shapeOf(nodes(1000, (n) => (n ? [n - 1] : [])))).toEqual(
    upTo(8).map((n) => (n ? [125, `n${(n - 1) * 125}`] : [125])),
  );
});

test("a night's pause is drawn short, and time still runs one way", () => {
  const night = 8 * 3_600_000;
  const spans = [
    { from: night, to: night + 10_000 },
    { from: 0, to: 6000 },
    { from: 5000, to: 10_000 },
  ];
  const { placeOf, timeAt, pauses } = timeScale(spans);
  expect(pauses).toEqual([{ from: 10_000, to: night }]);
  expect([0, 5000, 10_000, night, night + 10_000].map((time) => Math.round(placeOf(time)))).toEqual([
    0, 24, 48, 52, 100,
  ]);
  expect(timeAt(placeOf(night + 2500))).toBeCloseTo(night + 2500);
  expect(timeScale([{ from: 7, to: 7 }]).placeOf(7)).toBe(0);
});

test.each([
  ['rank', 1],
  ['concat', 0],
  ['none', 0],
])('the page ranks what the report would: %s', async (aggregate, total) => {
  const box = rig();
  await box.project([{ name: 'a', data: '- x' }], { aggregate });
  expect(answerPage(new OpenAnswer(box.workspace, 'job'), 'en').itemCount).toBe(total);
});
