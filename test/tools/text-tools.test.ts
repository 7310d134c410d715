import { expect, test } from 'vitest';
import { compilePattern } from '../../src/tools/pattern.js';
import { emitText, matchPattern } from '../../src/tools/text-tools.js';
import { fault } from '../support/toolbox.js';

const match = (pattern, text) => matchPattern().run({ pattern, text });

test('emit_text returns its text untouched', async () => {
  expect(await emitText().run({ text: ' {{ a }}\n', extra: 1 })).toBe(' {{ a }}\n');
  expect(await emitText().run({ text: '' })).toBe('');
});

test.each([
  ['the whole match', '\\d+', 'a 1 b 22', '- 1\n- 22'],
  ['group 1, line by line', '^# (.+)$', '# A\r\ntext\r\n# B', '- A\n- B'],
  ['name and note', '(\\d) (?<name>\\w+)(?: = (?<note>.+))?', '1 a = x\n2 b', '- a: x\n- b'],
  ["Python's spelling", '(?i)(?P<q>["*])(?P<name>temple)(?P=q)', '"TEMPLE" *temple"', '- TEMPLE'],
  ["Python's anchors", '\\A\\w|\\w\\Z', 'ab\ncd', '- a\n- d'],
  ['a class that looks like Python', '[(?P<]+', 'P<', '- P<'],
  ['Unicode', '\\p{Script=Han}+|^.$', '去 清水寺\n🏯', '- 去\n- 清水寺\n- 🏯'],
  ['needless escapes', '\\- (.+)\\：', '- 清水寺：好', '- 清水寺'],
  ['one line each', '(?s)<(.*?)>', '<a\n- b> < > <>', '- a - b'],
  ['nothing', 'x*', 'abc', ''],
])('match_pattern gives %s', async (_, pattern, text, items) => {
  expect(await match(pattern, text)).toBe(items);
});

test.each(['(unclosed', '\\p{Nothing}'])('a bad pattern is refused beforehand: %s', (pattern) => {
  expect(() => compilePattern(pattern)).toThrow(`The pattern ${pattern} is not a valid regular expression`);
});

test('a runaway pattern is stopped', async () => {
  await expect(match('(a+)+$', `${'a'.repeat(60)}!`)).rejects.toMatchObject(fault('permanent', 'takes too long'));
});

test('match_pattern fills a form from its named groups', async () => {
  const fill = async (pattern, text, many) => {
    const form = JSON.stringify({ fields: { a: 'a_quote', b: 'b_quote' }, many });
    return JSON.parse(await matchPattern().run({ pattern, text, form }));
  };
  const either = 'a=(?<a>\\d)|b=(?<b>\\d)';
  expect(await fill(either, 'b=1 a=2 a=3', false)).toEqual([{ a: '2', a_quote: 'a=2', b: '1', b_quote: 'b=1' }]);
  expect(await fill(either, 'neither', false)).toEqual([{ a: null, b: null }]);
  expect(await fill(either, 'b=1 a=2', true)).toMatchObject([
    { a: null, b: '1' },
    { a: '2', b: null },
  ]);
  await expect(fill('(?<a>.)', '', true)).rejects.toMatchObject(fault('permanent', 'no group for the field b'));
});
