import { expect, test, vi } from 'vitest';
import { benchFor, call, emit, gate, statusesOf, untilAborted } from '../../support/skills.js';

const fan = (fields, template = emit('', '<{{ item }}>')) => ({
  id: 'f',
  kind: 'fan_out',
  iterable: '{{ input }}',
  fan_out_template: template,
  ...fields,
});
const working = call('', 'work', { tool_args: { item: '{{ input }}' } });
const input = '["a", "b", "c"]';

test.each([
  ['concat', '<a>\n<b>\n<c>', ''],
  ['json_array', '["<a>","<b>","<c>"]', '[]'],
  ['first', '<a>', ''],
  ['last', '<c>', ''],
])('%s merges in the order of the items', async (fan_out_merge_mode, merged, ofNone) => {
  const bench = benchFor([fan({ fan_out_merge_mode })]);
  expect(await bench.run({ input })).toMatchObject({ finalText: merged, outputs: { f: merged } });
  expect((await bench.run({ input: '[]', runId: 'none' })).finalText).toBe(ofNone);
});

test.each([
  ['{{ input | from_json }}', '["a", {"b": 1}]', '<a>\n<{"b":1}>'],
  ['input', 'Here:\n```json\n["a"]\n```', '<a>'],
  ["input.split(',')", 'a,b', '<a>\n<b>'],
  ['["x", "{{ input }}"]', 'y', '<x>\n<y>'],
  [['x', '{{ input }}'], '{{ y }}', '<x>\n<{{ y }}>'],
])('the iterable %j', async (iterable, input, merged) => {
  expect((await benchFor([fan({ iterable })]).run({ input })).finalText).toBe(merged);
});

test.each(['prose', '{"a": 1}', JSON.stringify(Array(10_001).fill(0))])(
  'refuses an iterable that is no list, or too long (%#)',
  async (input) => {
    expect((await benchFor([fan()]).run({ input })).error.code).toBe('iterable_eval_failed');
  },
);

test('the window slides past a slow child, and never widens', async () => {
  const { opened, open } = gate();
  let running = 0;
  let most = 0;
  async function work({ item }) {
    most = Math.max(most, ++running);
    await (item === '0' ? opened : new Promise(setImmediate));
    if (item === '5') open();
    running--;
    return item;
  }
  const outcome = await benchFor([fan({ fan_out_max_concurrency: 2 }, working)], { tools: { work } }).run({
    input: '[0,1,2,3,4,5]',
  });
  expect([outcome.finalText, most]).toEqual(['0\n1\n2\n3\n4\n5', 2]);
});

test('a failed child cancels the others, and only the unfinished ones run again', async () => {
  const work = vi.fn(({ item }, signal) => {
    if (item === 'a') return item;
    return item === 'b' ? untilAborted(signal) : Promise.reject(new Error('boom'));
  });
  const bench = benchFor([fan({ fan_out_max_concurrency: 2 }, working)], { tools: { work } });
  expect(statusesOf(await bench.run({ input }))).toEqual({
    f_0: 'completed',
    f_1: 'cancelled',
    f_2: 'failed',
    f: 'failed',
  });
  work.mockImplementation(({ item }) => item.toUpperCase());
  expect((await bench.run({ input })).finalText).toBe('a\nB\nC');
});

test('after a failure, the items that have not begun are left out of the results', async () => {
  const work = () => Promise.reject(new Error('boom'));
  const outcome = await benchFor([fan({ fan_out_max_concurrency: 1 }, working)], { tools: { work } }).run({ input });
  expect(statusesOf(outcome)).toEqual({ f_0: 'failed', f: 'failed' });
});

test('a child is not kept for an item that has changed', async () => {
  const work = ({ item }) => (item === 'bad' ? Promise.reject(new Error('boom')) : item);
  const bench = benchFor([fan({ fan_out_max_concurrency: 1 }, working)], { tools: { work } });
  await bench.run({ input: '["old", "bad"]' });
  expect((await bench.run({ input: '["new", "good"]' })).finalText).toBe('new\ngood');
});

test.each([
  [{ with: { continue_on_error: true } }, {}],
  [{}, { continue_on_error: true }],
])('continue_on_error leaves a failed child out (%#)', async (onStep, onTemplate) => {
  const work = ({ item }) => (item === 'b' ? Promise.reject(new Error('boom')) : item);
  const outcome = await benchFor([fan(onStep, { ...working, ...onTemplate })], { tools: { work } }).run({ input });
  expect([outcome.finalText, statusesOf(outcome).f_1]).toEqual(['a\nc', 'failed']);
});
