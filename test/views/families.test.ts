import { writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { MemberCounts, neededIn, withMemberCounts } from '../../src/board/families.js';
import { foldedViews } from '../../src/board/folded-views.js';
import { readProject } from '../../src/board/project.js';
import { Roster } from '../../src/cli/live/roster.js';
import { storedPaths } from '../../src/housekeeping/relocation/stored-paths.js';
import { resume } from '../../src/operations/hosts/resume.js';
import { answer } from '../../src/operations/tasks/intervene.js';
import { draftPlan, plan } from '../../src/operations/tasks/plan.js';
import { query } from '../../src/operations/tasks/query.js';
import { readPlanFile } from '../../src/planner/plan-file.js';
import { progressTable } from '../../src/report/progress-table.js';
import { renderStatus, status } from '../../src/views/status.js';
import { graphOf } from '../../src/web/page/family-graph.js';
import { foldGraph } from '../../src/web/page/fold-graph.js';
import { board } from '../support/board.js';
import { modelServer } from '../support/model-server.js';
import { shell } from '../support/project.js';
import { quickBoard } from '../support/quick-board.js';

vi.mock('../../src/subagent/launch/process-launcher.js', () => import('../support/in-process.js'));

const lists = (...names) => shell(`${names.map((name) => `data "- ${name}"`).join('\n')}\ntag done`);
const each = (source, more = {}) => ({
  name: 'audit',
  for_each: { pkg: { from: 'list' } },
  command: [...shell(source), 'sh', '{{ pkg }}'],
  resources: [],
  ...more,
});

const RULES = [
  ...Array.from({ length: 31 }, (_, index) => ({ name: `plain${index}` })),
  { name: 'list', command: ['true'] },
  {
    name: 'audit',
    goal: 'Audit {{ pkg }} at {{ pkg.note }}',
    for_each: { pkg: { from: 'list', max: 50 } },
    sources: ['docs/{{ pkg }}.md'],
    write_to: 'out/{{ pkg }}.md',
    grants: ['web'],
    model: 'gpt-4o',
    acceptance: [{ command: ['test', '-n', '{{ pkg }}'] }],
    repeat: { until: 'nothing_new', max: 2 },
  },
  {
    name: 'read',
    skill: 'extract',
    sources_from: { from: 'list', max: 7, within: ['docs', 'https://example.org/a/'] },
  },
  { name: 'fix', repeat: { until: { command: ['true', 'now'] }, max: 4 } },
];

test('the approval shows each rule with its rights, its bounds and its cost, however long the plan', async () => {
  const box = board(RULES, { files: { 'docs/a.md': 'a' } });
  const { outline, project } = await plan(box.workspace, { file: box.path('plan.yaml') });
  const text = outline.replaceAll(box.path('docs'), 'DOCS');
  expect(text).toMatch(
    /- audit \(.*\): up to 50 subtasks in each round, one for each item that list finds: sub-agent, model gpt-4o, may use web, checked by test -n '\{\{ pkg \}\}'/,
  );
  for (const part of [
    'Goal of each: Audit {{ pkg }} at {{ pkg.note }}',
    'Each reads: docs/{{ pkg }}.md',
    'out/{{ pkg }}.md',
    'Up to 2 rounds, and after each, list runs again as its check',
    'on up to 7 files, folders or URLs that list finds: extract',
    'may name: files below DOCS, and URLs below https://example.org/a/\n',
    'up to 4 rounds: sub-agent\n  - Repeats until this holds: This command succeeds: true now',
  ])
    expect(text).toContain(part);
  expect(text).toMatch(/audit adds 1 or more calls, .* for each member, and at its bounds 100 or more calls, .*\$/);
  expect(storedPaths([project]).sources).toContain(box.path('docs'));
  expect(box.read(box.fileOf('audit', '任务'))).toContain('- Makes: up to 50 subtasks');
});

test('the approval in Chinese has the same bounds, and a draft keeps them', async () => {
  const box = board(RULES.slice(31), { plan: { language: 'zh' }, files: { 'docs/a.md': 'a' } });
  const request = { file: box.path('plan.yaml') };
  const { file } = await draftPlan(box.workspace, request, box.path('draft.yaml'));
  expect(readPlanFile(file, () => []).plan.subtasks).toEqual(readPlanFile(request.file, () => []).plan.subtasks);
  const { outline } = await plan(box.workspace, request);
  for (const part of ['每轮最多 50 个子任务', '授权 web', '再次运行 list', 'true now', '共增加至少 100 次调用'])
    expect(outline).toContain(part);
});

test('a large family is named once, ahead of the list that it came from', async () => {
  const names = Array.from({ length: 14 }, (_, index) => `p${index}`);
  const box = quickBoard([
    { name: 'list', command: lists(...names) },
    each('data "- $1 is fine"; data "- script"; tag done', { acceptance: [{ min_items: 1 }] }),
  ]);
  const { json } = await box.run();
  expect(json.report).toContain('Sources: list (14), audit in 14 subtasks (28)\n');
  expect(json.items.slice(0, 15).every(({ sources }) => !sources.includes('list'))).toBe(true);
  expect(json.criteria).toMatchObject([{ subtask: 'audit', outcome: 'met' }]);
  expect(box.read(json.output)).toMatch(/\| script +\| 14 +\| 14 +\| audit ×14 /);
  expect(renderStatus(box.workspace, status(box.workspace).groups[0])).not.toContain('audit-p');
  expect(resume(box.workspace).brief).toContain('Done, do not redo: list, audit (14/14)\n');
});

test("the members' prose opens the answer, and not the finder's table", async () => {
  const box = quickBoard([
    { name: 'list', fields: { name: 'string' }, command: shell(`data '{"name":"a"}'; data '{"name":"b"}'; tag done`) },
    each('data "I read $1."; tag done'),
  ]);
  const { json } = await box.run();
  expect(box.read(json.output).match(/^## .*/gm)).toEqual(['## audit-a', '## audit-b', '## list']);
  expect(json.report).toContain('I read b.');
});

test('finding nothing is complete and says so, and the table is there', async () => {
  const box = quickBoard([{ name: 'list', command: lists() }, each('tag done', { fields: { risk: 'string' } })]);
  const { json } = await box.run();
  expect(json).toMatchObject({ complete: true, outcome: 'written', tables: { audit: [] } });
  for (const text of [json.report, box.read(json.output)]) expect(text).toContain('list found nothing');
  expect(json.report).not.toContain('⚠️');
});

test("a family's records are one table, for the output, a query and a dependant", async () => {
  const sql = 'SELECT pkg, risk FROM audit ORDER BY pkg';
  const model = await modelServer([{ calls: [{ name: 'query_results', args: { sql } }] }, '- seen']);
  const box = quickBoard(
    [
      { name: 'list', command: lists('a', 'b', 'c') },
      each(`data '{"risk":"'$1$1'"}'; tag done`, {
        name: 'audit-{{ pkg }}',
        for_each: { pkg: { from: 'list', max: 2 } },
        fields: { risk: 'string' },
      }),
      { name: 'sum', depends_on: ['audit-{{ pkg }}'] },
    ],
    { env: model.env, plan: { output: 'out.csv' } },
  );
  const asked = await box.run();
  expect(asked.json.report).toMatch(/To answer \(yes, no or a number\)/);
  expect(asked.json.report).not.toContain('kept in');
  await answer(box.workspace, 'audit', 'no');
  const { json } = await box.run();
  expect(json.report).toContain('audit: 1 of the findings was left out, as you chose: c.');
  expect(Object.keys(json.tables)).toEqual(['audit']);
  expect(box.read('out.csv').trim().split(/\r?\n/)).toEqual(['pkg,risk', 'a,aa', 'b,bb']);
  expect((await query(box.workspace, { sql })).rows).toEqual([
    { pkg: 'a', risk: 'aa' },
    { pkg: 'b', risk: 'bb' },
  ]);
  expect(model.requests[1].messages.at(-1).content).toMatch(/aa[\s\S]*bb/);
});

test('a member that is no longer found leaves the results', async () => {
  const box = quickBoard(
    [
      { name: 'list', skill: 'harvest', input: 'use (\\w+)', sources: ['uses.txt'] },
      each('data "- ok $1"; tag done'),
      { name: 'hold', command: shell('[ -e go ] && tag done || tag need_user') },
    ],
    { files: { 'uses.txt': 'use a\nuse b\n' } },
  );
  await box.run();
  writeFileSync(box.path('uses.txt'), 'use a\nuse cc\n');
  writeFileSync(box.path('go'), '');
  await answer(box.workspace, 'hold', 'go');
  const { json } = await box.run();
  const shown = renderStatus(box.workspace, status(box.workspace).groups[0]);
  expect(json.views.find(({ name }) => name === 'audit-b').left_out).toBe('withdrawn');
  expect(json).toMatchObject({ complete: true, outcome: 'written' });
  expect(json.items.map(({ name }) => name)).toEqual(['ok a', 'ok cc', 'a', 'cc']);
  expect([json.report, box.read(json.output), shown, resume(box.workspace).brief].join()).not.toMatch(
    /audit-b|incomplete/i,
  );
});

test('a sample says what its members took, and that the others are not in the forecast', async () => {
  const model = await modelServer(() => '- fine');
  const box = quickBoard(
    [
      { name: 'list', skill: 'harvest', input: 'use (\\w+)', sources: ['uses.txt'] },
      { name: 'audit', goal: 'Audit {{ pkg }}', for_each: { pkg: { from: 'list', max: 10 } } },
    ],
    { env: model.env, files: { 'uses.txt': 'use a\nuse b\nuse c\n' } },
  );
  const { json } = await box.run({ sample: 1 });
  expect(readProject(box.workspace, 'job').rest.families).toMatchObject([{ made: 1, more: 9, each: { calls: 1 } }]);
  expect(json.report).toContain('No forecast covers those still to be made: its bounds allow 9 more');
});

const view = (id, more = {}) => ({
  ...{ id, name: id, state: 'waiting', completed: 0, total: 1, failures: 0, depends_on: [] },
  ...{ skipped: [], spent: {}, problem: null },
  ...more,
});

function largeFamily() {
  const stateOf = (index) =>
    index === 900 ? 'blocked' : index === 1500 ? 'running' : index < 1500 ? 'done' : 'waiting';
  const members = Array.from({ length: 2000 }, (_, index) =>
    view(`m${index}`, { family: 'head', state: stateOf(index) }),
  );
  const ids = members.map(({ id }) => id);
  return [view('list', { state: 'done' }), ...members, view('head', { members: ids, depends_on: ['list', ...ids] })];
}

test('2,000 members fold to their head and those that run or are stuck, in every view', () => {
  const views = withMemberCounts(largeFamily());
  expect(foldedViews(views).map(({ id }) => id)).toEqual(['list', 'head', 'm900', 'm1500']);
  expect(progressTable(views, 'en')).toMatch(/\| head +\| 🔄 Running \| 1499\/2000 done /);
  expect([...neededIn(views)]).toEqual(['list']);
  const roster = new Roster();
  for (const one of views) roster.update(one);
  expect(roster.pick(20).map((entry) => entry.view.id)).toEqual(['head', 'm900', 'm1500', 'list']);
  expect(foldGraph(graphOf(views)).map(({ id, after }) => [id, after])).toEqual([
    ['list', []],
    ['m0', ['list']],
    ['head', ['m0']],
  ]);
});

test("a head's count follows its members as they change", () => {
  const counts = new MemberCounts();
  counts.add(view('head', { members: [] }));
  counts.add(view('a', { family: 'head' }));
  expect(counts.add(view('b', { family: 'head', state: 'done' }))).toMatchObject({ completed: 1, total: 2 });
  expect(counts.add(view('b', { family: 'head', state: 'done' }))).toBeUndefined();
  const withdrawn = view('b', { family: 'head', state: 'closed', left_out: 'withdrawn' });
  expect(counts.add(withdrawn)).toMatchObject({ completed: 0, total: 1, member_states: { waiting: 1 } });
});

test('rounds are drawn in a row, each after its check', () => {
  const of = (round, more) => ({ family: 'fix', round, ...more });
  const graph = graphOf([
    view('lint'),
    view('a', of(1)),
    view('check', of(2, { is_check: true, depends_on: ['a'] })),
    view('b', of(2)),
    view('fix', { members: ['a', 'check', 'b'], depends_on: ['lint', 'a', 'check', 'b'] }),
  ]);
  expect(graph.map(({ after }) => after.join())).toEqual(['', 'lint', 'a', 'check', 'b']);
});
