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
