import { expect, test } from 'vitest';
import { parseYaml } from '../../src/workspace/documents.js';
import { onDisk, readLines, readText } from '../../src/workspace/read.js';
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

test('YAML that multiplies its aliases or nests without end is refused', () => {
  const levels = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
  expect(() => parseYaml(['a0: &a0 x', ...levels].join('\n'), 'plan')).toThrow(/^plan: .*alias/);
  expect(() => parseYaml('['.repeat(100_000), 'plan')).toThrow(/^plan: /);
});
