import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { appendUnit } from '../../src/board/data-file.js';
import { hang, modelServer } from '../support/model-server.js';
import { until } from '../support/sandbox.js';
import { rig } from './rig.js';

const on = { merge_by_meaning: true };
const list = (...names) => names.map((name) => `- ${name}: a note`).join('\n');
const groups = (...all) =>
  JSON.stringify({ pairs: all.flatMap(([a, ...others]) => others.map((b) => ({ a, b, relation: 'same' }))) });
const counts = ({ items }) => Object.fromEntries(items.map(({ name, count }) => [name, count]));
const namesIn = ({ text }) =>
  /<names>\n(.*)\n<\/names>/s
    .exec(text)[1]
    .split('\n')
    .map((line) => JSON.parse(line));
const edit = (file, change) => writeFileSync(file, change(readFileSync(file, 'utf8')));
const add = (box, text) => appendUnit(box.track('a').subtask.files.data, { key: text, attempt: 1 }, text);
const [SUPPORT, VERSION] = ['Node.js support', 'Node.js version support'];
const changelogs = [
  { name: 'a', data: list(VERSION, 'ESM only') },
  { name: 'b', data: list(SUPPORT) },
];

async function merged(script = [], subtasks = changelogs) {
  const server = await modelServer([groups([VERSION, SUPPORT]), ...script]);
  const box = rig({}, server.env);
  await box.project(subtasks, on);
  const first = await box.aggregate();
  return { server, box, first, file: box.path('workspace/outputs/job.aliases.yaml') };
}

test('names for one thing are counted together, in one metered call that is not repeated', async () => {
  const { server, box, first, file } = await merged();
  expect(counts(first)).toEqual({ [SUPPORT]: 2, 'ESM only': 1 });
  expect(first.merges).toEqual({ file, groups: [{ into: SUPPORT, names: [VERSION] }] });
  expect(first.report).toContain('1 model call,');
  expect(server.requests[0].response_format.json_schema.schema.required).toEqual(['pairs']);
  expect(parse(box.read(file)).aliases).toEqual({ [SUPPORT]: [VERSION] });
  const again = await box.cli(['tasks', 'aggregate', '--json']);
  expect(again.json.merges).toEqual(first.merges);
});

test('a correction counts with no call, and neither it nor a comment is undone when a new name comes', async () => {
  const { box, file } = await merged([groups([SUPPORT, VERSION, 'Node version support'])]);
  edit(file, (text) => text.replace(/ {2}Node.js support:\n.*\n/, '  # Mine\n  Modules: ESM only\n'));
  expect(counts(await box.aggregate())).toEqual({ [SUPPORT]: 1, [VERSION]: 1, Modules: 1 });
  add(box, list('Node version support'));
  expect(counts(await box.aggregate())).toEqual({ [SUPPORT]: 1, [VERSION]: 2, Modules: 1 });
  expect(box.read(file)).toContain('  # Mine\n  Modules: ESM only\n');
});

test.each(['', 'aliases: {}\n'])('a file that is rewritten as %j undoes the merges for good', async (text) => {
  const { box, file } = await merged([groups([SUPPORT, VERSION], ['ESM only', 'Pure ESM'])]);
  writeFileSync(file, text);
  expect((await box.aggregate()).merges).toBeUndefined();
  add(box, list('Pure ESM'));
  expect(counts(await box.aggregate())).toEqual({ [SUPPORT]: 1, [VERSION]: 1, 'ESM only': 2 });
});

test('the next run of the job inherits the corrected file', async () => {
  const { box, file } = await merged();
  edit(file, (text) => text.replace(`  ${SUPPORT}:`, '  Runtime:').replace('    - ', `    - ${SUPPORT}\n    - `));
  const { name } = await box.project(changelogs, on);
  const next = await box.aggregate({ project: name });
  expect(counts(next)).toEqual({ Runtime: 2, 'ESM only': 1 });
  expect(next.merges.file).toBe(box.path(`workspace/outputs/${name}.aliases.yaml`));
  expect(box.read(next.merges.file)).toContain('Runtime:');
});

test("the plan's aliases win over the model", async () => {
  const server = await modelServer([groups(['Gion', 'Kiyomizu-dera', 'Pontocho'], ['清水寺', 'Kiyomizu Temple'])]);
  const box = rig({}, server.env);
  const data = list('Gion', 'Kiyomizu-dera', 'Kiyomizu Temple', 'Pontocho');
  await box.project([{ name: 'a', data }], { ...on, aliases: { 清水寺: ['Kiyomizu-dera'], Gion: [], Pontocho: [] } });
  const result = await box.aggregate();
  expect(counts(result)).toEqual({ 清水寺: 2, Gion: 1, Pontocho: 1 });
  expect(result.merges.groups).toEqual([{ into: '清水寺', names: ['Kiyomizu Temple'] }]);
});

const tickets = {
  name: 'tickets',
  fields: { topic: 'string', kind: { choices: ['bug', 'defect'] }, summary: 'string' },
  count_by: ['topic', 'kind'],
  data: ['Lost card', 'lost card', 'lost card', 'missing card', 'fees', null]
    .map((topic, index) => {
      const kind = index % 2 ? 'bug' : 'defect';
      return `- ${JSON.stringify({ text: 'missing card', topic, kind, summary: 'missing card' })}`;
    })
    .join('\n'),
};
const topics = (result) => result.counts[0].values.map(({ value, count }) => `${value} ${count}`);

test('of a table, only counted free text is merged, and what was written is kept', async () => {
  const server = await modelServer([groups(['missing card', 'lost card'], ['bug', 'defect'])]);
  const box = rig({}, server.env);
  await box.project([tickets], on);
  const result = await box.aggregate();
  expect(namesIn(server.requests[0])).toEqual(['fees', 'lost card', 'missing card']);
  expect(topics(result)).toEqual(['lost card 4', 'fees 1', 'null 1']);
  expect(result.counts[1].values.map(({ count }) => count)).toEqual([3, 3]);
  expect(result.tables.tickets[3]).toMatchObject({
    text: 'missing card',
    topic: 'lost card',
    summary: 'missing card',
    _written: { topic: 'missing card' },
  });
  expect(result.merges.groups).toEqual([
    { into: 'lost card', names: ['missing card'], table: 'tickets', field: 'topic' },
  ]);
});

test("the plan's aliases reach a counted field with no model", async () => {
  const box = rig();
  await box.project([tickets], { aliases: { Cards: ['lost card', 'missing card'] } });
  expect(topics(await box.aggregate())).toEqual(['Cards 4', 'fees 1', 'null 1']);
});

test.each([
  ['the plan does not ask for it', changelogs, {}],
  ['there is one name', [{ name: 'a', data: list('Gion', 'gion') }], on],
  ['nothing is ranked', changelogs, { ...on, aggregate: 'concat' }],
])('no call is made and no file written when %s', async (_case, subtasks, fields) => {
  const box = rig({}, (await modelServer([])).env);
  await box.project(subtasks, fields);
  expect((await box.aggregate()).merges).toBeUndefined();
  expect(box.filesIn(box.workspace.outputs, /aliases/)).toEqual([]);
});

test.each([
  ['I cannot tell.', 'was not a list of pairs'],
  [{ content: groups([SUPPORT, VERSION]).slice(0, -2), finish: 'length' }, 'was not a list of pairs'],
  [{ status: 401 }, 'answered 401'],
  [undefined, 'No model is set'],
])('the reply %j merges nothing, and the output says so', async (reply, problem) => {
  const box = rig({}, reply && (await modelServer([reply])).env);
  await box.project(changelogs, on);
  const result = await box.aggregate();
  expect(result).toMatchObject({ complete: true, merges: { groups: [], problem: expect.stringContaining(problem) } });
  expect(result.items).toHaveLength(3);
  expect(box.notices).toEqual([expect.stringContaining(problem)]);
});

test('a pair that the model calls different stays apart, even if it also calls it the same', async () => {
  const reply = groups([SUPPORT, VERSION], [VERSION, SUPPORT]).replace('same', 'different');
  const box = rig({}, (await modelServer([reply])).env);
  await box.project(changelogs, on);
  const { items, merges } = await box.aggregate();
  expect([items.length, merges]).toEqual([3, undefined]);
});

test('a call that failed is made at the next aggregation', async () => {
  const box = rig({}, (await modelServer([{ status: 401 }, groups([VERSION, SUPPORT])])).env);
  await box.project(changelogs, on);
  await box.aggregate();
  expect(counts(await box.aggregate())[SUPPORT]).toBe(2);
});

test.each([
  ['aliases:\n  A: [b\n', 'is not valid YAML'],
  ['alias:\n  A: [b]\n', 'alias: unknown key'],
  ['aliases:\n  - A\n', 'aliases: expected lines such as'],
  ['aliases:\n  A:\n    - b: c\n', 'Put it in quotation marks'],
  ['fields:\n  topc:\n    A: [b]\n', 'fields.topc: the plan has no such field'],
  ['fields:\n  topic:\n    A: [b]\n    b: [c]\n', 'fields.topic: "b" stands for both "A" and "b"'],
])('the file %j is refused, and left as it is', async (text, problem) => {
  const { box, file } = await merged();
  writeFileSync(file, text);
  const { stderr, code } = await box.cli(['tasks', 'aggregate']);
  expect(code).toBe(2);
  expect(stderr).toContain(file);
  expect(stderr).toContain(problem);
  expect(box.read(file)).toBe(text);
});

test('names that YAML or JavaScript would take for something else stay names', async () => {
  const pairs = [
    ['__proto__', 'the prototype key'],
    ['3.10', 'Python 3.10'],
    ['null', 'the null value'],
    ['007', 'Agent 007'],
    ['<<', 'left shift'],
    ['a, b', '#both {of} them'],
  ];
  const box = rig({}, (await modelServer([groups(...pairs)])).env);
  await box.project([{ name: 'a', data: list(...pairs.flat()) }], on);
  await box.aggregate();
  const { items } = await box.aggregate();
  expect(items.map(({ name, count }) => [name, count])).toEqual(pairs.map(([name]) => [name, 2]));
});

/** Names in pairs that sort far apart, and a model that knows them. */
const word = (n) =>
  [...((n + 1) * 2654435761).toString(26)].map((d) => String.fromCharCode(97 + parseInt(d, 26))).join('');
const pairsOf = (count) => Array.from({ length: count }, (_, n) => [word(n), `the ${word(n)} feature`]).flat();
const knowing = (request) => groups(...namesIn(request).map((name) => [name, `the ${name} feature`]));

test('many names take calls in proportion, likely matches meet, and one more name takes one call', async () => {
  const server = await modelServer(knowing);
  const box = rig({}, server.env);
  await box.project([{ name: 'a', data: list(...pairsOf(500), 'zebra') }], on);
  expect((await box.aggregate()).items.length).toBeLessThan(510);
  const calls = server.requests.length;
  expect(calls).toBeLessThanOrEqual(32);
  expect(server.requests.flatMap(namesIn)).toHaveLength(1001);
  add(box, list('the zebra feature'));
  expect(counts(await box.aggregate()).zebra).toBe(2);
  expect(server.requests).toHaveLength(calls + 1);
});

test('after a kill, only the call that was in flight is made again', async () => {
  const server = await modelServer((request, index) => (index === 1 ? hang() : knowing(request)));
  const box = rig({ 'workspace/orchestrator.yaml': { model: { parallel: 1 } } }, server.env);
  await box.project([{ name: 'a', data: list(...pairsOf(60)) }], on);
  const running = box.start(['tasks', 'aggregate']);
  await until(() => server.requests.length === 2);
  running.child.kill('SIGKILL');
  await running.ended;
  expect(existsSync(box.path('workspace/outputs/job.aliases.yaml'))).toBe(false);
  expect((await box.aggregate()).items).toHaveLength(60);
  expect(server.requests.filter(({ text }) => text === server.requests[0].text)).toHaveLength(1);
});

test('names beyond the limit are said to be left, and the next aggregation takes them', async () => {
  const box = rig({}, (await modelServer(() => groups())).env);
  await box.project([{ name: 'a', data: list(...Array.from({ length: 5002 }, (_, n) => word(n))) }], on);
  expect((await box.aggregate()).merges.problem).toContain('For the other 2, aggregate again.');
  expect((await box.aggregate()).merges).toBeUndefined();
});
