import { describe, expect, test } from 'vitest';
import { documentSchema, redactDocument } from '../../src/sources/document.js';
import { addSecret } from '../../src/system/secrets.js';
import { placesOf, readAs } from '../support/documents.js';

async function read(content, name = 'a.csv') {
  const document = await readAs(name, content, { rows: true });
  return { ...document, rows: placesOf(document).map(([, line]) => JSON.parse(line)) };
}

/** Cells are given with `|` between them. */
async function column(cells, { delimiter = ',', name = 'x', beside = 'a' } = {}) {
  const lines = [['other', name], ...cells.split('|').map((cell) => [beside, cell])];
  const { rows, notices } = await read(lines.map((line) => line.map((cell) => `"${cell}"`).join(delimiter)).join('\n'));
  return { cells: rows.map((row) => row[name]).join('|'), notices };
}

describe('a column', () => {
  test.each([
    ['1.234,50|7,25|n/a||-3', '1234.50|7.25|n/a||-3'],
    ['1 234,5|1\u202f234\u00a0567,5|-', '1234.5|1234567.5|-'],
    ["1,234.50|1'234.5|1,23,456.00|12", '1234.50|1234.5|123456.00|12'],
    ['1,234,567|1,234', '1234567|1234'],
    ['950|1.234|1.234.567', '950|1234|1234567'],
    ['１２３４．５０|−2|(3.50)|4.5-|1.5E+03', '1234.50|-2|-3.50|-4.5|1500'],
    ['1.234,50 €|12,5 %', '1234.50 €|12.5 %'],
    ['1,5|2,25', '1.5|2.25', { delimiter: ';' }],
    ['1,234', '1.234', { beside: '0,5' }],
    ['1.234', '1234', { beside: '0,5' }],
    ['1,234', '1234', { beside: '0.5' }],
    ['01.02.2024|3.4.2024', '2024-02-01|2024-04-03'],
    ['12/31/2024|1/2/2024 2:30 PM|n/a', '2024-12-31|2024-01-02 14:30|n/a'],
    ['31/12/2024|01/02/2024', '2024-12-31|2024-02-01'],
    ['01/02/2024', '2024-01-02', { beside: '12/31/2024' }],
    ['31 Dec 2024|December 31st, 2024|3. März 2024', '2024-12-31|2024-12-31|2024-03-03'],
    ['2024年12月31日|2024/1/2|2024-12-31T10:00:00Z', '2024-12-31|2024-01-02|2024-12-31T10:00:00Z'],
  ])('of %j is respelled', async (cells, clean, options) => {
    expect(await column(cells, options)).toEqual({ cells: clean });
  });

  test.each([
    ['00501|1,234.5'],
    ['1.2.3|1.10|1.2.24'],
    ['1.10|1.9|1.100'],
    ['1.234|2.500'],
    ['1,2,3|3,7', { delimiter: ';' }],
    ['3,7|1,2', { delimiter: ';', name: 'tag_ids' }],
    ['3,7|1,2', { beside: '0.5' }],
    ['612 345 678|+1 234 567'],
    ['612 345 678|712 345 678'],
    ['192.168.100.200|10.100.100.200'],
    ['555.123.456', { beside: '0,5' }],
    ['1.23457E+15'],
    ['(1)|(2)'],
    ['10²|１'],
    ['1,5|about 2', { delimiter: ';' }],
    ['31.12.2024|31.02.2024'],
    ['2024.10.15', { name: 'Version' }],
  ])('of %j is left alone', async (cells, options) => {
    expect(await column(cells, options)).toEqual({ cells });
  });

  test.each([
    ['01/02/2024|03/04/2024', '"01/02/2024" may have the day or the month first'],
    ['31/12/2024|12/31/2024', '"31/12/2024" has the day first and "12/31/2024" the month'],
    ['12/31/24', '"12/31/24" has a year of two digits'],
    ['1,5|2.5', '"1,5" has a decimal comma and "2.5" a point'],
    ['1,234|950', '"1,234" may be 1234 or a fraction'],
    ['1.234', '"1.234" may be 1234 or a fraction', { delimiter: ';' }],
    ['3,7|1,2', '"3,7" may be a list or have a decimal comma'],
    ['45657|45300', '"45657" may be a spreadsheet\'s number for a date', { name: 'date' }],
  ])('of %j is kept, with a notice', async (cells, words, options) => {
    const notices = [expect.stringContaining(`column "${options?.name ?? 'x'}": ${words}`)];
    expect(await column(cells, options)).toEqual({ cells, notices });
  });
});

test.each([
  ['day;sum\n31.12.2024;1,5\nTotal;1,5', 'row 3: "Total" is read as data'],
  ['day;sum\n;€\n31.12.2024;1,5', 'row 2: seems to hold units'],
  ['day;sum\n31.12.2024;1,5\nday;sum', 'row 3: repeats the header'],
  ['1;Ann;2\n2;31.12.2024;1,5', 'row 1: read as the header, but holds "1"'],
  ['Sale;\nday;sum\n31.12.2024;1,5', undefined],
  ['id;Sale;;Tax\n;day;sum;\n1;31.12.2024;1,5;2', 'rows 1–2: read as one header'],
])('an odd row in %j keeps no column from being respelled', async (content, words) => {
  const { text, notices } = await read(content);
  expect(text).toMatch(/"2024-12-31","[^"]+":"1\.5"/);
  expect(notices).toEqual(words && [expect.stringContaining(words)]);
});

test('spaces after the delimiters and inside names are dropped', async () => {
  expect((await read('id, "unit\u00a0\n price", text\n1, 2, "a, b"')).rows).toEqual([
    { id: '1', 'unit price': '2', text: 'a, b' },
  ]);
});

test('JSON Lines are respelled too, and a key in another case is the same column', async () => {
  const { rows } = await read(
    '{"day":"31.12.2024","n":1.234}\n{"Day ":"1.2.2024","N":"1.234,5"}\n{"n":1,"N":2}',
    'a.jsonl',
  );
  expect(rows).toEqual([
    { day: '2024-12-31', n: 1.234 },
    { day: '2024-02-01', n: '1234.5' },
    { n: 1, N_2: 2 },
  ]);
});

test('notices are stored, and are redacted', async () => {
  addSecret('hidden0123456789');
  const content = 'hidden0123456789\n01/02/2024';
  const { notices } = redactDocument(documentSchema.parse(await read(content)));
  expect(notices).toEqual([expect.stringContaining('column "[redacted]"')]);
});

describe('a CSV file as text', () => {
  test('stays as it was written, with a place for each row', async () => {
    const content = 'sep=;\r\n清单 😀\r\n\r\nid;text\r\n1,5;"a\r\nb ""c"""\r\n2;"open\r\n3;c\r\n';
    const document = await readAs('a.csv', content);
    expect(document.text).toBe(content.replaceAll('\r', ''));
    expect(placesOf(document)).toEqual([
      [{ row: 1 }, '清单 😀'],
      [{ row: 3 }, 'id;text'],
      [{ row: 4 }, '1,5;"a\nb ""c"""'],
      [{ row: 5 }, '2;"open'],
      [{ row: 6 }, '3;c'],
    ]);
    expect(document.places.filter(({ heading }) => heading)).toMatchObject([{ row: 3 }]);
  });

  test('has no heading if its first row is data', async () => {
    expect((await readAs('a.tsv', '1\ta\n2\tb')).places).toEqual([
      { row: 1, from: 0, to: 3 },
      { row: 2, from: 4, to: 7 },
    ]);
  });

  test.each(['a,b;c\n1,2;3', ''])('has no places if its layout is not clear: %j', async (text) => {
    expect(await readAs('a.csv', text)).toEqual({ text, places: [] });
  });
});
