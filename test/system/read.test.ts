import { expect, test } from 'vitest';
import { onDisk, readLines, readText } from '../../src/system/read.js';
import { parseYaml } from '../../src/system/yaml.js';
import { sandbox } from '../support/sandbox.js';

test('text reads the same with a BOM and any line ends, and is refused by name if too large or not UTF-8', () => {
  const box = sandbox({ saved: '\ufeffa\r\nb\rc\n', gbk: Buffer.from([0xc7, 0xe5]) });
  expect(readText(box.path('saved'), 100)).toBe('a\nb\nc\n');
  expect(() => readText(box.path('saved'), 5)).toThrow('saved: is 10 bytes, and the limit is 5');
  expect(() => readText(box.path('gbk'), 100)).toThrow('gbk: is not UTF-8 text');
});

test('lines longer than a chunk keep their characters, and reading goes on from any line', () => {
  const long = '清'.repeat(100_000);
  const file = sandbox().write('file', `a\r\n${long}\nlast`);
  const lines = [...readLines(file)];
  expect(lines.map(({ text, ended }) => [text, ended])).toEqual([
    ['a', true],
    [long, true],
    ['last', false],
  ]);
  expect([...readLines(file, lines[0].end)]).toEqual(lines.slice(1));
});

test('a name is found however its accents are spelled', () => {
  const box = sandbox({ ['café'.normalize('NFD')]: 'found' });
  expect(box.read(onDisk(box.path('café')))).toBe('found');
  expect(onDisk(box.path('thé'))).toBe(box.path('thé'));
});

test('YAML of real size is read: an alias in each of 2,000 subtasks, or 100,000 keys', () => {
  expect(parseYaml(`d: &d {a: 1}\nl:\n${'- <<: *d\n'.repeat(2000)}`, 'plan').l[1999]).toEqual({ a: 1 });
  const keys = Array.from({ length: 100_000 }, (_, index) => `k${index}: 1\n`).join('');
  expect(() => parseYaml(`${keys}k7: 2`, 'plan')).toThrow('keys must be unique at line 100001');
});

const doubling = Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);

test.each([
  ['alias count', ['a0: &a0 x', ...doubling].join('\n')],
  ['more than 10000 aliases', `- &a x\n${'- *a\n'.repeat(10_001)}`],
  ['over 64 MB with its aliases', `- &a ${'x'.repeat(100_000)}\n${'- *a\n'.repeat(1000)}`],
  ['nests more than 100', '['.repeat(30_000_000)],
  ['nests more than 100', '&a [*a]'],
  ['more than 3000000 YAML tokens', `[${'1,'.repeat(15_000_000)}]`],
])('YAML is refused for: %s', (problem, text) => {
  expect(() => parseYaml(text, 'plan')).toThrow(problem);
});

test.each([
  ['```yaml\ngoal: x\n```', 'Remove the Markdown fence'],
  ['// Kyoto\n{\n  "goal": "x"\n}', 'Start a comment with #'],
  ['project: p\ngoal：x\nsubtasks: []', 'Its colon is full-width'],
  ['project:\u00a0p\ngoal: x', 'It has a no-break or full-width space'],
])('YAML that was pasted or typed as %j is refused with the cause', (text, cause) => {
  expect(() => parseYaml(text, 'plan')).toThrow(cause);
});
