import { stringify } from 'csv-stringify/sync';
import { describe, expect, test } from 'vitest';
import { documentSchema, redactDocument } from '../../src/sources/document.js';
import { readDocument } from '../../src/sources/source.js';
import { isTable, peekTable } from '../../src/sources/tables.js';
import { addSecret } from '../../src/system/secrets.js';
import { sandbox } from '../support/sandbox.js';
import { fault, serving } from '../support/toolbox.js';

const read = (content, name = 'a.csv') => readDocument(sandbox().write(name, content), { rows: true });

/** By number, each row's object or its problem. It also checks that the places tile the text, a line each. */
function rowsOf({ text, places }) {
  const lines = places.map(({ from, to }) => text.slice(from, to));
  expect(lines).toEqual(text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  for (const [index, { problem }] of places.entries()) if (problem) expect(lines[index]).toBe('{}\n');
  return Object.fromEntries(
    places.map(({ row: number, problem }, index) => [number, problem ?? JSON.parse(lines[index])]),
  );
}
const problem = (words) => expect.stringContaining(words);

describe('CSV', () => {
  test('is a line and a place for each row, and can be stored', async () => {
    const file = sandbox().write('a.csv', 'zip,text\r\n00501, two  spaces \r\n1e5,"a ""b"",\r\nc"\r\n7,last');
    const document = await readDocument(file, { rows: true });
    expect(document.columns).toEqual(['zip', 'text']);
    expect(rowsOf(document)).toEqual({
      2: { zip: '00501', text: ' two  spaces ' },
      3: { zip: '1e5', text: 'a "b",\r\nc' },
      4: { zip: '7', text: 'last' },
    });
    expect(documentSchema.parse(JSON.parse(JSON.stringify(document)))).toEqual(document);
  });

  test.each([',', ';', '\t', '|'])(
    'gives back whatever cells were written, with %j between them',
    async (delimiter) => {
      const pieces = ['', ' ', '"', '""', ',', ';', '\t', '|', '\n', '\r\n', '\\', '清', '😀'];
      const rows = pieces.flatMap((a) =>
        pieces.flatMap((b) => pieces.map((c) => ({ id: 'x', a: a + b + c, b: c + a }))),
      );
      const document = await read(stringify(rows, { header: true, delimiter, quoted_match: /\r/ }));
      expect(Object.values(rowsOf(document))).toEqual(rows);
    },
  );

  const utf16 = () => Buffer.from('\ufeffid\ttext\r\n1\t清\r\n2\tb\r\n', 'utf16le');
  test.each([
    ['a BOM', '\ufeffid,text\n1,清\n2,b\n', 2, 3],
    ['mixed line ends', 'id,text\r1,清\r\n2,b\n', 2, 3],
    ['UTF-16', utf16(), 2, 3],
    ['big-endian UTF-16', utf16().swap16(), 2, 3],
    ['a sep line', 'sep=;\r\nid;text\r\n1;清\r\n2;b', 2, 3],
    ['blank lines', '\nid,text\n\n1,清\n , \n2,b\n\n', 4, 6],
    ['a title', 'Tickets\nid,text\n1,清\n2,b', 3, 4],
    ['a padded title', 'Tickets;;\n;;\nid;text;\n1;清;\n2;b;', 4, 5],
    ['a title with a comma', 'Tickets, March\n\nid,text\n1,清\n2,b', 4, 5],
    ['a title with another delimiter', 'Tickets, March\nid;text\n1;清\n2;b', 3, 4],
    ['empty columns', ',id,text,,\n,1,清,,\n,2,b,,,,', 2, 3],
    ['spaces in the header', 'id, text \n1,清\n2,b', 2, 3],
    ['a code fence', '```csv\nid,text\n1,清\n2,b\n```\n', 3, 4],
  ])('is read with %s', async (_, content, first, second) => {
    expect(rowsOf(await read(content))).toEqual({ [first]: { id: '1', text: '清' }, [second]: { id: '2', text: 'b' } });
  });

  test.each([
    ['Account,123\nPeriod,March\n\ndate,sum,payee\n3 May,5,Ann', ['date', 'sum', 'payee'], [5]],
    ['name;price\ntea;1,5\nrice;2,25', ['name', 'price'], [2, 3]],
    ['id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n4', ['id', 'tags'], [2, 3, 4, 5]],
    [',text\n0,hello\n1,bye', ['column_1', 'text'], [2, 3]],
    ['a,b,\n1,2,\n3,4,note', ['a', 'b', 'column_3'], [2, 3]],
    ['text,,\na,,\nb,note,\nc,,\nd,,', ['text', 'column_2'], [2, 3, 4, 5]],
    ['name,text\nBo,hi\n\nAnn,a,b\nSue,yo\nTom,x', ['name', 'text'], [2, 4, 5, 6]],
    ['All tickets\n\ntext\na\nb', ['text'], [4, 5]],
    ['# Made today\ntext\na\nb', ['text'], [3, 4]],
    ['id,text\n', ['id', 'text'], []],
    ['Tickets\n\nid,text\n', ['id', 'text'], []],
  ])('finds the header of %j', async (content, columns, numbers) => {
    const document = await read(content);
    expect([document.columns, document.places.map(({ row }) => row)]).toEqual([columns, numbers]);
  });

  test.each(['a.csv', 'a.tsv'])('of one column keeps its commas, quoted or not: %s', async (name) => {
    const document = await read('text\nHello, world\n"Yes, sir"\nBye; now\nNo', name);
    expect(Object.values(rowsOf(document)).map(({ text }) => text)).toEqual([
      'Hello, world',
      'Yes, sir',
      'Bye; now',
      'No',
    ]);
  });

  test('fills a short row, and keeps stray quotes', async () => {
    expect(rowsOf(await read('a\tb\nonly\n5" disk\t"Hi" she said', 'a.TSV'))).toEqual({
      2: { a: 'only', b: '' },
      3: { a: '5" disk', b: '"Hi" she said' },
    });
  });

  test('names each row that cannot be read, and reads those after it', async () => {
    expect(rowsOf(await read('id,text\n1,a,b\n2,"open\n3,c\n4,"d\ne"\n5,"open\r\n6,f\n'))).toEqual({
      2: problem('has 3 cells, and the header in row 1 has 2. Put quotes around a cell that holds a comma'),
      3: problem('a quote that is not closed'),
      4: { id: '3', text: 'c' },
      5: { id: '4', text: 'd\ne' },
      6: problem('a quote that is not closed'),
      7: { id: '6', text: 'f' },
    });
  });

  test('gives every column a name of its own, in its place', async () => {
    const { columns, text } = await read('a,A,a_2,,_ROW,__proto__,2024,1\n1,2,3,4,5,6,7,8');
    expect(columns).toEqual(['a', 'A_3', 'a_2', 'column_4', '_ROW_2', '__proto__', '2024', '1']);
    expect(text).toBe('{"a":"1","A_3":"2","a_2":"3","column_4":"4","_ROW_2":"5","__proto__":"6","2024":"7","1":"8"}\n');
  });
});

describe('JSON Lines', () => {
  test('keeps the digits of every number, and the order of the keys', async () => {
    const { columns, text } = await read(
      '{"id":12345678901234567890,"2024":[1.10,{"n":-0}],"__proto__":{"x":1}}\n{"_row":1.5,"ID":null,"id":7}',
      'a.ndjson',
    );
    expect(columns).toEqual(['id', '2024', '__proto__', '_row_2', 'ID_2']);
    expect(text).toBe(
      '{"id":"12345678901234567890","2024":["1.10",{"n":"-0"}],"__proto__":{"x":1}}\n{"id":7,"_row_2":1.5,"ID_2":null}\n',
    );
  });

  test('numbers rows by line, and names each line that is not an object', async () => {
    const lines = ['\ufeff{"a":1}', '', '[1]', '{"a":', '{"a":1,"a":2}', '['.repeat(100_000), '\ufeff{"a":"x\u2028y"}'];
    expect(rowsOf(await read(lines.join('\r\n'), 'a.jsonl'))).toEqual({
      1: { a: 1 },
      3: problem('is not a JSON object'),
      4: problem('is not a JSON object'),
      5: problem('Duplicate key'),
      6: problem('nests too deeply'),
      7: { a: 'x\u2028y' },
    });
  });

  test('that is empty has no rows', async () => {
    expect(await read('', 'a.jsonl')).toEqual({ text: '', places: [], columns: [] });
  });
});

test.each([
  ['a.md', 'is not a table', 'a,b\n1,2'],
  ['a.csv', 'is a web page', '<!DOCTYPE html><p>Sign in</p>'],
  ['a.csv', 'has no header', '\n\n'],
  ['a.csv', 'save it as UTF-8', Buffer.from('a,b\ncafé,1', 'latin1')],
  ['a.csv', 'row 1 opens a quote', 'id,"text\n1,a\n2,b'],
  ['a.csv', 'may have a comma or a semicolon', 'a,b;c\n1,2;3'],
  ['a.csv', 'may have one column, or a title', 'name\nSmith, Ann\nDoe, Jo'],
  ['a.csv', 'too many quotes', `a,b\n${'a","b\n'.repeat(500)}`],
  ['a.csv', 'more than 1,000 columns', 'a,'.repeat(1001)],
  ['a.csv', 'more than 128,000,000 characters', `${'a'.repeat(200_000)}\n${'1\n'.repeat(700)}`],
  ['a.jsonl', 'has no row. Line 1 is not a JSON object', '[\n  {\n    "a": 1\n  }\n]'],
])('%s is refused: %s', async (name, words, content) => {
  await expect(read(content, name)).rejects.toMatchObject(fault('permanent', words));
});

test('a URL is a table by its name, or by its type', async () => {
  const rowsAt = async (path, type, body) => {
    const { url } = await serving(body, { 'content-type': type });
    return rowsOf(await readDocument(url + path, { rows: true }));
  };
  const gbk = Buffer.from([0x61, 10, 0xc7, 0xe5]);
  expect(await rowsAt('/a.jsonl?v=1.2', 'text/plain', '{"a":1}')).toEqual({ 1: { a: 1 } });
  expect(await rowsAt('/export', 'text/csv; charset=gbk', gbk)).toEqual({ 2: { a: '清' } });
  expect(await rowsAt('/export', 'text/csv', 'a,b\n')).toEqual({});
  await expect(rowsAt('/page', 'text/plain', 'a,b\n1,2')).rejects.toMatchObject(fault('permanent', 'is not a table'));
});

test('a table is known by its name', () => {
  const tables = ['a.CSV', 'a#1.tsv', 'a.jsonl', 'a.ndjson', 'https://example.com/a.csv?raw=1#top'];
  expect([...tables, 'a.json', 'csv', 'https://example.com/?q=a.csv'].filter(isTable)).toEqual(tables);
});

test('a peek has the columns, the count and readable rows from end to end', async () => {
  const peek = (content) => peekTable(sandbox().write('a.csv', content));
  const lines = Array.from({ length: 2001 }, (_, index) => `${index},x\n`).join('');
  expect(await peek(`n,text\n${lines}1,2,3`)).toEqual({
    columns: ['n', 'text'],
    sample: ['0', '500', '1000', '1500', '2000'].map((n) => ({ n, text: 'x' })),
    rows: 2002,
  });
  expect((await peek('n\n1\n2')).sample).toEqual([{ n: '1' }, { n: '2' }]);
  expect(await peek('n\n')).toEqual({ columns: ['n'], sample: [], rows: 0 });
});

test('secrets are taken out of a table, which keeps its rows', async () => {
  for (const secret of ['pass"word\\123', '123456789012', 'n0123456789x']) addSecret(secret);
  const rows = [{ a: 'my pass"word\\123', n0123456789x: 123456789012 }, 'bad', { a: '\n0123456789x' }];
  const document = redactDocument(await read(rows.map((row) => JSON.stringify(row)).join('\n'), 'a.jsonl'));
  expect(document.columns).toEqual(['a', '[redacted]']);
  expect(rowsOf(document)).toEqual({
    1: { a: 'my [redacted]', '[redacted]': '[redacted]' },
    2: problem('is not a JSON object'),
    3: { a: '\n0123456789x' },
  });
});
