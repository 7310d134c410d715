import { symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { baseOf, distinctSources, expandSource } from '../../src/planner/sources.js';
import { sandbox } from '../support/sandbox.js';

const boxOf = (...names) => sandbox(Object.fromEntries(names.map((name) => [name, name])));
const filesOf = (box, source) => expandSource(source, box.dir).map((file) => relative(box.dir, file));

test.each([
  ['Reports (2024)/*.md', 'Reports (2024)/a.md'],
  ['Reports (2024)/**/*.md', 'Reports (2024)/a.md'],
  ['*/Q1 (old)/*.md', 'in/Q1 (old)/a.md'],
  ['[ab]/*.md', '[ab]/a.md'],
  ['{a,b}/*.md', '{a,b}/a.md'],
  ['a/copy (1)*', 'a/copy (1).txt'],
  ['a/*.(txt|csv)', 'a/copy (1).txt'],
])('%s takes the brackets in a name as letters', (glob, file) => {
  const box = boxOf(file, 'a/other.md');
  expect([filesOf(box, glob), filesOf(box, box.path(glob))]).toEqual([[file], [file]]);
});

test('a glob starts in the last folder that it names', () => {
  const box = boxOf('Reports (2024)/q1/a.md');
  expect(baseOf('Reports (2024)/*/*.md', box.dir)).toBe(box.path('Reports (2024)'));
});

test('a folder leaves out litter, and gives a file by its own path and not by a link', () => {
  const litter = [
    'Thumbs.db',
    'Desktop.ini',
    '~$a.docx',
    '~WRL0001.tmp',
    'a.md~',
    '#a.md#',
    '__MACOSX/a.md',
    'a.md:Zone.Identifier',
  ];
  const box = boxOf('docs/v2/a.md', ...litter.map((name) => `docs/${name}`));
  symlinkSync('v2', box.path('docs/latest'));
  expect([filesOf(box, 'docs'), filesOf(box, 'docs/latest')]).toEqual([['docs/v2/a.md'], ['docs/latest/a.md']]);
  expect(filesOf(box, 'docs/a.md~')).toEqual(['docs/a.md~']);
});

test('the sources of a goal hold each file once', () => {
  const box = boxOf('v2/a.md', 'v2/b.md', 'v2/b.txt', 'v2/~$b.docx');
  symlinkSync('v2', box.path('latest'));
  expect(distinctSources(['v2/a.md', 'v2', 'latest', 'v2/~$b.docx'], box.dir)).toEqual(['v2']);
  expect(distinctSources(['v2/*.md', 'v2/b.*'], box.dir)).toEqual(['v2/*.md', box.path('v2/b.txt')]);
});
