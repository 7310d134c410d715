import { expect, test } from 'vitest';
import { parseResult } from '../../src/results/items.js';
import { itemKey } from '../../src/results/names.js';

const keyOfLine = (name) => itemKey(parseResult(`- ${name}`).items[0].name);

test.each([
  ['清水寺', '清 水 寺', '**清水寺**', '「清水寺」', '清水寺。', '[清水寺](https://a.example/x_(y))', '清\u200b水寺'],
  ['Fushimi Inari', 'fushimi-inari', 'ＦＵＳＨＩＭＩ　ＩＮＡＲＩ', '*Fushimi* **Inari**', '`Fushimi_Inari`'],
  ['C++', 'Ｃ＋＋', '**c++**', '***C ++***'],
  ['C', '*C*', '**C**', '_c_', 'C.', '**_C_**'],
  ['GPT-3.5', 'gpt 3.5', 'GPT３．５'],
  ['Day 1-2', 'day 1–2'],
  ['café', 'cafe\u0301'],
  ['B-tree', 'B tree'],
])('spellings of %s merge', (...names) => {
  expect(new Set(names.map(keyOfLine)).size).toBe(1);
});

test.each([
  ['C', 'C++', 'C#', 'C--'],
  ['3.5', '35', '3 5', '3-5', '3/5', '3.5%', '-35', '.35'],
  ['A* search', 'A search'],
  ['Grade A', 'Grade A-', 'Grade A+'],
  ['$5', '€5', '5'],
  ['https://a.example/b-c', 'https://a.example/bc', 'https://a.example/BC'],
  ['???', '!!!'],
  ['🍣', '🍜'],
])('%s and its look-alikes stay apart', (...names) => {
  expect(new Set(names.map(keyOfLine)).size).toBe(names.length);
});

test('an item is a top-level list line, named up to its first colon', () => {
  const text = [
    '- a: one: two',
    '* b：三',
    '  - nested',
    '1. **c:** bold',
    '２、d',
    '3.清水寺',
    '－ https://e.example/x',
    '- [f](https://f.example): at 10:30',
    '- **g** and **h**',
  ];
  expect(parseResult(text.join('\n'))).toMatchObject({
    hasProse: false,
    items: [
      { name: 'a', note: 'one: two' },
      { name: 'b', note: '三 - nested' },
      { name: 'c', note: 'bold' },
      { name: 'd', note: '' },
      { name: '清水寺', note: '' },
      { name: 'https://e.example/x', note: '' },
      { name: 'f', note: 'at 10:30 https://f.example' },
      { name: 'g and h', note: '' },
    ],
  });
});

test('code, rules and numbers are not items, and inline code opens no block', () => {
  const text =
    '````diff\n- removed\n```\n- still code\n````\n- - -\n* * *\n3.5 stars\n-5 degrees\n```x``` inline\n- real';
  expect(parseResult(text)).toMatchObject({ hasProse: true, items: [{ name: 'real', note: '' }] });
});

test.each(['*', '[', '[a](', '- ', '\\', '_a', '`'])('a huge line of %s is one item', (piece) => {
  const { items } = parseResult(`- x${piece.repeat(200_000)}x`);
  expect(items.map(({ name, note }) => itemKey(name) + note)).toEqual([expect.stringMatching(/^x.*x$/)]);
});

test('any kind of line end separates items', () => {
  expect(parseResult('- a\r- b\r\n- c\n- d').items.map(({ name }) => name)).toEqual(['a', 'b', 'c', 'd']);
});
