import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { appendUnit } from '../../src/board/data-file.js';
import { subtasksOf, updateProject } from '../../src/board/project.js';
import { answerOf } from '../../src/report/answer.js';
import { tally } from '../../src/report/tally.js';
import { writeAnswer } from '../../src/report/write-answer.js';
import { renderStatus, status } from '../../src/views/status.js';
import { rig } from './rig.js';

const scores = ({ items }) => items.map(({ name, score }) => [name, score]);

describe('ranking', () => {
  test('each status is read once, then the data by weight, and no task file is opened', async () => {
    const box = rig();
    await box.project([
      { name: 'light', data: '- a', acceptance: [{ min_items: 1 }] },
      { name: 'heavy', data: '- b', weight: 2 },
    ]);
    const opened = [];
    // Node's readFileSync may call its own openSync.
    let depth = 0;
    for (const name of ['openSync', 'readFileSync', 'createReadStream']) {
      const real = fs[name];
      vi.spyOn(fs, name).mockImplementation((path, ...rest) => {
        const [, subtask, kind] = /tasks\/([a-z]+)_\d+_(..)\.md$/.exec(String(path)) ?? [];
        if (kind && depth === 0) opened.push(`${subtask} ${kind}`);
        depth++;
        try {
          return real(path, ...rest);
        } finally {
          depth--;
        }
      });
    }
    syncBuiltinESMExports();
    onTestFinished(() => {
      vi.restoreAllMocks();
      syncBuiltinESMExports();
    });
    await box.aggregate();
    expect(opened.filter((one) => !one.endsWith('数据'))).toEqual(['light 状态', 'heavy 状态']);
    expect([...new Set(opened)].slice(2)).toEqual(['heavy 数据', 'light 数据']);
  });

  test('an item keeps its sources and notes, under the name that the aliases give it', async () => {
    const box = rig();
    await box.project(
      [
        { name: 'en', data: ['- kiyomizu dera: early', '- Gion'] },
        { name: 'zh', data: '- **清水寺**：人多\n- 清水寺: early' },
      ],
      { aliases: { 清水寺: 'Kiyomizu-dera' } },
    );
    expect((await box.aggregate()).items).toEqual([
      { name: '清水寺', count: 3, score: 3, sources: ['en', 'zh'], notes: ['early', '人多'] },
      { name: 'Gion', count: 1, score: 1, sources: ['en'], notes: [] },
    ]);
  });

  test('the score is weight × decay × relevance', async () => {
    const box = rig();
    const { name } = await box.project(
      [
        {
          name: 'old',
          weight: 4,
          date: '2026-01-01',
          data: '- aged\n- fresh: date: 2026-01-21\n- 寺院: 日期：2026年1月11日',
        },
        { name: 'undated', data: '- Art shop\n- Bharti: founded 1994-07-05\n- soon: date: 2030-01-01' },
      ],
      { half_life_days: 10, relevance: { art: 3, shop: 0.5, 寺: 5 } },
    );
    await updateProject(box.workspace, name, (stored) => {
      stored.created_at = '2026-01-21T15:00:00.000Z';
    });
    expect(scores(await box.aggregate())).toEqual([
      ['寺院', 10],
      ['fresh', 4],
      ['Art shop', 1.5],
      ['aged', 1],
      ['Bharti', 1],
      ['soon', 1],
    ]);
  });

  test('a tie goes to the higher count, then to what was found first', async () => {
    const box = rig();
    await box.project([
      { name: 'a', weight: 0.1, data: '- twice' },
      { name: 'b', weight: 0.2, data: '- twice' },
      { name: 'c', weight: 0.3, data: '- z\n- y' },
    ]);
    expect(scores(await box.aggregate())).toEqual([
      ['twice', 0.3],
      ['z', 0.3],
      ['y', 0.3],
    ]);
  });

  test('a plan is refused for an alias with two meanings, or a date that is none', async () => {
    const box = rig();
    await expect(box.project([{ name: 'a' }], { aliases: { A: ['x-y'], B: ['X Y'] } })).rejects.toThrow(
      '"X Y" stands for both "A" and "B"',
    );
    await expect(box.project([{ name: 'a', date: '1/2/2026' }])).rejects.toThrow('subtasks[0].date: expected a date');
  });

  test.each(['md', 'json', 'csv'])(
    'notes that there is no room to hold still reach a .%s output',
    async (extension) => {
      const box = rig();
      const notes = Array.from({ length: 20 }, (_, index) => `note-${index}-end`);
      const project = await box.project([{ name: 'a', data: notes.map((note) => `- x: ${note}`) }]);
      const found = tally(subtasksOf(box.workspace, project), {}, { noteRoom: 200 });
      expect(found.items[0].notes).toEqual(notes.slice(0, 4));
      const findings = {
        ...found,
        title: 't',
        language: 'en',
        layout: 'rank',
        tables: [],
        views: [],
        lost: [],
        gaps: [],
        skipped: [],
        notices: [],
        criteria: [],
        units: { files: [] },
      };
      const file = box.path(`out.${extension}`);
      await writeAnswer(box.workspace, answerOf(findings), { file, data: {} });
      expect(box.read(file).match(/note-\d+-end/g)).toEqual(notes);
    },
  );
});

describe('the output', () => {
  const REVIEW =
    '# Review\n\nTwo faults:\n\n- slow\n- wrong\n\n```diff\n- old\n+ new\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |';
  const mixed = [
    { name: 'review', data: [REVIEW, '| 3 | 4 |', 'Cut off:\n```js\nlet x'] },
    { name: 'list', weight: 5, data: ['- =SUM(A1): a | b\\| <b>c</b> "d" ![e](https://e.example)', 'Last words.'] },
    { name: 'stuck', state: 'blocked', reason: 'A captcha. <!--', data: '- @partial: +1' },
  ];

  test('Markdown names the gaps first, keeps prose whole in plan order, and no item breaks its table', async () => {
    const box = rig();
    await box.project(mixed);
    const { output, complete, report } = await box.aggregate();
    const text = box.read(output);
    expect(complete).toBe(false);
    expect(report).toMatch(/^\[Task incomplete\]/);
    expect(text.split('\n').slice(2, 4)).toEqual([
      expect.stringContaining('**Incomplete.**'),
      '> - stuck: ❌ Blocked (0/1) A captcha. \\<!--',
    ]);
    expect(text).toContain('| a \\| b\\\\\\| \\<b>c\\</b> "d" !\\[e](https://e.example) |');
    expect(text.slice(text.indexOf('## review'))).toBe(
      `## review\n\n${REVIEW}\n| 3 | 4 |\n\nCut off:\n\`\`\`js\nlet x\n\`\`\`\n\n## list\n\nLast words.\n`,
    );
  });

  test('JSON and CSV hold the same, and no cell is a formula', async () => {
    const box = rig();
    await box.project(mixed);
    const { output, items } = await box.aggregate({ out: box.path('out.JSON') });
    const json = JSON.parse(box.read(output));
    expect(json).toMatchObject({ complete: false, unfinished: [{ name: 'stuck', state: 'blocked' }], items });
    expect(json.texts.map(({ text }) => text)).toEqual([...mixed[0].data, 'Last words.']);

    const csv = box.read((await box.aggregate({ out: box.path('out.csv') })).output);
    expect(csv.split('\r\n')).toEqual([
      '\ufeffrank,name,count,score,sources,notes,kind',
      ',,,,"stuck","❌ Blocked (0/1) A captcha. <!--","incomplete"',
      `1,"'=SUM(A1)",1,5,"list","a | b\\| <b>c</b> ""d"" ![e](https://e.example)","item"`,
      '2,"slow",1,1,"review","","item"',
      '3,"wrong",1,1,"review","","item"',
      `4,"'@partial",1,1,"stuck","'+1","item"`,
      ...mixed[0].data.map((text) => `,,,,"review","${text}","text"`),
      ',,,,"list","Last words.","text"',
      '',
    ]);
  });

  test('concat ranks nothing', async () => {
    const box = rig();
    await box.project([{ name: 'ja', data: ['- 一', '- 二', '段落'] }], { aggregate: 'concat' });
    expect(box.read((await box.aggregate()).output)).toBe('# Do the job\n\n## ja\n\n- 一\n- 二\n\n段落\n');
  });

  test("a person's file is kept unless forced, ours is replaced, and status names the one written", async () => {
    const box = rig({ 'out.md': 'mine' });
    await box.project([{ name: 'a', data: '- x' }], { output: 'out.md' });
    expect((await box.aggregate()).output).toBe(box.path('out-2.md'));
    appendUnit(box.track('a').subtask.files.data, { key: 'more', attempt: 1 }, '- added');
    expect((await box.aggregate()).output).toBe(box.path('out-2.md'));
    expect(box.read('out-2.md')).toContain('added');
    expect(box.notices[0]).toContain('--force');
    expect(renderStatus(box.workspace, status(box.workspace).groups[0])).toContain(`finished: ${box.path('out-2.md')}`);

    box.write('out-2.md', `${box.read('out-2.md')}edited`);
    expect((await box.aggregate()).output).toBe(box.path('out-3.md'));
    expect(box.read('out.md')).toBe('mine');
    await box.aggregate({ force: true });
    expect(box.read('out.md')).toContain('added');
    await expect(box.aggregate({ out: box.track('a').subtask.files.data, force: true })).rejects.toThrow(
      'of the board',
    );
  });

  test('an output is not replaced by one with less behind it', async () => {
    const box = rig();
    await box.project(
      [
        { name: 'a', data: '- x' },
        { name: 'b', data: '- y' },
      ],
      { output: 'out.md' },
    );
    const whole = box.read((await box.aggregate()).output);
    fs.rmSync(box.track('a').subtask.files.data);
    expect(await box.aggregate()).toMatchObject({ output: box.path('out-2.md'), complete: false });
    expect(box.read('out-2.md')).toContain('> - a: its data file has gone');
    await box.project([{ name: 'a', state: 'blocked' }], { output: 'out.md' });
    expect((await box.aggregate()).output).toBe(box.path('out-3.md'));
    expect(box.read('out.md')).toBe(whole);
  });

  test('a hand-written board beside a project is aggregated by a flag, as Windows saves it too', async () => {
    const box = rig();
    await box.project([{ name: 'a', data: '- planned' }]);
    box.handWritten('携程_20260426', { data: '\ufeff- 清水寺：早去\r\n\r\n- 金阁寺\r\n' });
    box.handWritten('马蜂窝_20260426', { data: '- 清水寺', mark: '❌ 失败' });
    expect(scores(await box.aggregate())).toEqual([['planned', 1]]);
    const { json, code } = await box.cli(['tasks', 'aggregate', '--hand-written', '--json']);
    expect([code, json.complete, scores(json)]).toEqual([
      3,
      false,
      [
        ['清水寺', 2],
        ['金阁寺', 1],
      ],
    ]);
    expect(renderStatus(box.workspace, status(box.workspace).groups[1])).toContain('tasks aggregate --hand-written');
  });
});

test("the project's criteria are checked one by one, and a command only once it is approved", async () => {
  const box = rig();
  const command = [process.execPath, '-e', 'console.error("no"); process.exit(4)'];
  await box.project([{ name: 'a', data: '- x\n- y', acceptance: [{ contains: 'x' }] }], {
    acceptance: [{ min_items: 2 }, { min_items: 3 }, { contains: 'y' }, { contains: 'z' }, { command }, 'Reads well'],
  });
  const first = await box.aggregate();
  const outcomes = ['met', 'unmet', 'met', 'unmet', 'unchecked', 'unchecked', 'met'];
  expect(first.criteria.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(first.complete).toBe(false);
  for (const text of [first.report, box.read(first.output)]) {
    expect(text).toContain('- ✅ At least 2 different items\n- ❌ At least 3 different items (The data has 2.)');
    expect(text).toContain('- ✅ a: Contains "x"');
  }
  expect(box.read(first.output)).toContain('> - Criterion not met: Contains "z"');

  expect((await box.cli(['tasks', 'spawn', '--yes'])).stderr).toContain(
    `The results are checked by ${process.execPath}`,
  );
  const { code, json } = await box.cli(['tasks', 'aggregate', '--json']);
  expect([code, json.criteria[4].reason]).toEqual([1, 'It exited with status 4: no']);
});
