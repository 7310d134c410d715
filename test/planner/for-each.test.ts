import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cleanup } from '../../src/operations/housekeeping/cleanup.js';
import { aggregate } from '../../src/operations/tasks/aggregate.js';
import { draftPlan, plan } from '../../src/operations/tasks/plan.js';
import { rig } from '../report/rig.js';
import { modelServer } from '../support/model-server.js';

function planner(files = {}) {
  const box = rig({ 'docs/a.md': 'a', 'docs/sub/b.md': 'b', 'other/A.md': 'A', ...files });
  const request = (subtasks, fields) => ({
    plan: { goal: 'Do', ...fields, subtasks: subtasks.map((one) => ({ name: 't', goal: 'Do', ...one })) },
    folder: box.dir,
  });
  return { ...box, request, plan: (...args) => plan(box.workspace, request(...args)) };
}
const range = (length) => Array.from({ length }, (_, n) => n);

test('a value that looks like a number stays as it was typed', async () => {
  const subtask = '{name: t, goal: Do, weight: 1.50, for_each: {v: [3.1, 3.10, 07]}, command: [echo, 1.0]}';
  const box = planner({ 'plan.yaml': `goal: Do\nsubtasks: [${subtask}]` });
  const { subtasks } = (await plan(box.workspace, { file: box.path('plan.yaml') })).project;
  expect(subtasks.map(({ name }) => name)).toEqual(['t-3.1', 't-3.10', 't-07']);
  expect(subtasks[0]).toMatchObject({ weight: 1.5, command: ['echo', '1.0'] });
});

test('each combination is a subtask, and a dependant follows those that share its values', async () => {
  const { project } = await planner().plan([
    { for_each: { lang: ['ja', 'no'], v: [1, '{{ 2 }}'] }, goal: '{{ lang | upper }} {{ v }}' },
    { name: '{{ lang }} check', for_each: { lang: ['ja', 'no'] }, depends_on: 't', command: ['echo', '{{ lang }}'] },
    { name: 'all', goal: '{{ as it is }}', depends_on: ['t', 'ja check'] },
  ]);
  const nameOf = (id) => project.subtasks.find((one) => one.id === id).name;
  expect(project.subtasks.map((one) => [one.name, one.command ?? one.goal, ...one.depends_on.map(nameOf)])).toEqual([
    ['t-ja-1', 'JA 1'],
    ['t-ja-{{ 2 }}', 'JA {{ 2 }}'],
    ['t-no-1', 'NO 1'],
    ['t-no-{{ 2 }}', 'NO {{ 2 }}'],
    ['ja check', ['echo', 'ja'], 't-ja-1', 't-ja-{{ 2 }}'],
    ['no check', ['echo', 'no'], 't-no-1', 't-no-{{ 2 }}'],
    ['all', '{{ as it is }}', 't-ja-1', 't-ja-{{ 2 }}', 't-no-1', 't-no-{{ 2 }}', 'ja check'],
  ]);
});

test.each([
  ['docs', ['a.md', 'sub/b.md']],
  ['./docs/**/*.md', ['a.md', 'sub/b.md']],
  ['{docs/sub,other}/*.md', ['docs/sub/b.md', 'other/A.md']],
  ['docs/sub/b.md', ['b.md']],
  ['https://example.com/x/caf%C3%A9?q=1', ['x/café']],
])('the relpaths of %s are %j', async (sources, expected) => {
  const box = planner();
  const { project } = await box.plan([{ sources, write_to: 'out/{{ source.relpath }}' }]);
  expect(project.subtasks[0].sources.map(({ target }) => target)).toEqual(
    expected.map((path) => box.path(`out/${path}`)),
  );
});

const LANGS = { for_each: { lang: ['ja', 'de'] } };
const TO_OUT = { sources: 'docs', write_to: 'out/{{ source.relpath }}' };

test.each([
  [[{ for_each: ['ja'] }], 'expected variables and their values'],
  [[{ for_each: { lang: [] } }], 'lang has no values'],
  [[{ for_each: { lang: ['ja', 'ja'] } }], 'lang has a value twice'],
  [[{ for_each: { source: ['a'] } }], 'means something else'],
  [[{ ...LANGS, input: '{{ lnag }}' }], /\(t\) input: .*lnag.* Its variables are lang/],
  [[{ ...LANGS, input: { '{ lang }': null } }], 'put it in quotes'],
  [[LANGS, {}], '"t" is used twice'],
  [[LANGS, { name: 'u', for_each: { lang: ['ko'] }, depends_on: 't' }], 'no subtask with the values of u-ko'],
  [[{ for_each: { a: range(1000), b: range(1000), c: range(1000) } }], 'makes 1000000000 subtasks'],
  [[{ for_each: { a: range(1000) }, input: 'x'.repeat(40_000) }], 'makes a plan of'],
  [[{ for_each: { a: range(800) } }, { name: 'u', for_each: { b: range(800) }, depends_on: 't' }], '640000 links'],
  [[{ ...LANGS, ...TO_OUT }], /t-ja \(.*a.md\) and t-de \(.*a.md\) would both go to/],
  [[{ ...TO_OUT, sources: ['docs', 'other'] }], 'would both go to'],
  [[{ write_to: 'report.md' }], "the plan's output and t would both go to"],
  [[TO_OUT, { name: 'u', write_to: 'out/sub' }], 'both a file and a folder'],
  [[{ ...TO_OUT, write_to: 'docs/{{ source.relpath }}' }], 'is the source itself'],
  [[{ ...TO_OUT, write_to: 'out/' }], "is not a file's name"],
  [[{ ...TO_OUT, command: ['true'] }], 'is for skills'],
  [[{ write_to: 'out/{{ source.name }}' }], 'source is undefined'],
  [[{ for_each: { lang: ['../up'] }, write_to: 'out/{{ lang }}/x.md' }], 'outside'],
  [[{ ...TO_OUT, sources: 'https://example.com/..%2F..%2Fx' }], 'outside'],
  [[{ for_each: { lang: ['link'] }, write_to: 'out/{{ lang }}/x.md' }], /leads to .*other\/x.md, outside/],
  [[{ for_each: { name: ['dangling'] }, write_to: 'out/{{ name }}' }], /leads to .*nothing.md, outside/],
])('faulty plan %$ is refused', async (subtasks, message) => {
  const box = planner();
  mkdirSync(box.path('out'));
  symlinkSync('../other', box.path('out/link'));
  symlinkSync('../nothing.md', box.path('out/dangling'));
  await expect(box.plan(subtasks, { output: 'report.md' })).rejects.toThrow(message);
});

test('the approval shows where a link leads, and a draft elsewhere writes to the same place', async () => {
  const box = planner();
  symlinkSync('other', box.path('out'));
  const subtasks = [{ ...LANGS, sources: 'docs', write_to: 'out/{{ lang }}/{{ source.relpath }}' }];
  const { file } = await draftPlan(box.workspace, box.request(subtasks), box.path('drafts/plan.yaml'));
  expect((await plan(box.workspace, { file })).outline).toContain(`writes 2 files to ${box.path('other/de')}\n`);
});

test('--fresh never resumes a run that reuses, and is itself resumed', async () => {
  const box = planner();
  const planned = async (fresh) =>
    (await plan(box.workspace, { ...box.request([{}], { project: 'p' }), fresh })).project.name;
  expect([await planned(), await planned(true), await planned(true), await planned()]).toEqual([
    'p',
    'p-2',
    'p-2',
    'p-3',
  ]);
});

test("a model's split is not paid for again, unless the run is fresh", async () => {
  const split = JSON.stringify({ subtasks: [{ name: 'only', goal: 'Do it' }] });
  const model = await modelServer([split, split]);
  const box = rig({}, model.env);
  const goal = 'Analyse why the system is slow, compare designs, then plan the work';
  for (const fresh of [false, false, true]) {
    const { project, isResumed } = await plan(box.workspace, { goal, fresh });
    expect([isResumed, project.subtasks[0].name]).toEqual([false, 'only']);
    box.track(project.subtasks[0].id).record({ type: 'closed', reason: 'Enough.' });
    await aggregate(box.workspace, { project: project.name });
  }
});

test('aggregate: none ranks and copies nothing, so a clean-up knows that the data is in no output', async () => {
  const box = rig();
  await box.project([{ name: 'a', data: '- secret: note' }], { aggregate: 'none' });
  const { items, output } = await box.aggregate();
  expect([items, box.read(output)]).toEqual([[], '# Do the job\n']);
  expect((await cleanup(box.workspace, { recent: true })).unaggregated).toHaveLength(1);
});
