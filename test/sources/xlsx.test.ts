import { describe, expect, test } from 'vitest';
import { documentSchema } from '../../src/sources/document.js';
import { formatOfName } from '../../src/sources/formats.js';
import { documentOf } from '../../src/sources/read-bytes.js';
import { readDocument } from '../../src/sources/source.js';
import { attached, mailOf, multipart } from '../support/books-and-mail.js';
import { noTranscriber, placesOf, readAs, testSample, zipOf } from '../support/documents.js';
import { relationsXml, sheetXml, workbookOf, workbookParts } from '../support/workbooks.js';

const readBytes = (bytes, options) =>
  documentOf(bytes, 'a.xlsx', {
    name: 'a.xlsx',
    format: formatOfName('a.xlsx'),
    transcriber: noTranscriber,
    ...options,
  });
const read = (sheets, options, readOptions) => readBytes(workbookOf(sheets, options), readOptions);
const linesOf = async (sheet, options) => (await read({ S: sheet }, options)).text.split('\n').slice(1);
const readRows = (sheets, options) => read(sheets, options, { rows: true });
const objectsOf = (document) => placesOf(document).map(([, line]) => JSON.parse(line));

const twoLevels = sheetXml(
  [
    ['Sales in 2024'],
    ['Region', 'Q1', null, 'Q2'],
    [null, 'Sum', 'Cost', 'Sum', 'Cost'],
    ['North', 1, 2, 'closed'],
    [null, null, 3, 4, 5],
  ],
  { merges: ['A1:E1', 'A2:A3', 'B2:C2', 'D2:E2', 'A4:A5', 'B4:B5', 'D4:E4'] },
);

const picture = (id, size, description) =>
  `<oneCellAnchor><ext cx="${size}" cy="${size}"/><pic><nvPicPr><cNvPr descr="${description}"/></nvPicPr><blipFill><blip r:embed="${id}"/></blipFill></pic></oneCellAnchor>`;
const annotated = (drawing) => [
  {
    S: sheetXml(
      [
        ['name', 'sum'],
        ['Shop', 5],
        ['example.com', 6],
      ],
      {
        after:
          '<hyperlinks><hyperlink ref="A2:A3" r:id="h"/></hyperlinks><headerFooter><oddFooter>&amp;LDraft&amp;RPage &amp;P of &amp;N</oddFooter></headerFooter>',
      },
    ),
  },
  {
    parts: {
      'xl/_rels/sheet0.xml.rels': relationsXml(
        ['h', 'hyperlink', 'https://example.com/'],
        ['c', 'comments', 'notes.xml'],
        ['t', 'threadedComment', 'threads.xml'],
        ['d', 'drawing', 'drawing.xml'],
      ),
      'xl/notes.xml':
        '<comments><authors><author>Ann</author></authors><commentList><comment ref="B2" authorId="0"><text><t>Ann:\nnet</t></text></comment><comment ref="B3"><text><t>[Threaded comment]</t></text></comment></commentList></comments>',
      'xl/threads.xml':
        '<ThreadedComments><threadedComment ref="B3" personId="p"><text>Why?</text></threadedComment><threadedComment ref="B3"><text>Tax</text></threadedComment></ThreadedComments>',
      'xl/people.xml': '<personList><person id="p" displayName="Bo"/></personList>',
      'xl/drawing.xml': `<wsDr><twoCellAnchor><sp><txBody><p><r><t>In euros</t></r></p><p><r><t>Net</t></r></p></txBody></sp></twoCellAnchor>${drawing}</wsDr>`,
      'xl/_rels/drawing.xml.rels': relationsXml(['i', 'image', 'a.png']),
      'xl/a.png': 'picture',
    },
  },
];

describe('a workbook as text', () => {
  test('has its sheets in order, a place for each row, and its headers marked', async () => {
    const document = await read(
      { Zed: [['Prices'], [], ['a', 'b', 'c'], [1, null, 3], [null, 'x|y']], Empty: [], Old: [['n'], [1]] },
      { hidden: ['Old'] },
    );
    expect(document.text).toBe(
      '[sheet "Zed"]\n| Prices |\n| a | b | c |\n| 1 |  | 3 |\n|  | x\\|y |  |\n\n[sheet "Old", hidden]\n| n |\n| 1 |',
    );
    expect(placesOf(document)[2]).toEqual([{ sheet: 'Zed', row: 4 }, '| 1 |  | 3 |']);
    expect(document.places.filter(({ heading }) => heading).map(({ row }) => row)).toEqual([3, 1]);
    expect(documentSchema.parse(document)).toEqual(document);
    expect(document.gaps).toBeUndefined();
  });

  test('has each kind of cell', async () => {
    const strings = [
      '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>',
      '<r><rPr><strike/></rPr><t>5</t></r><r><rPr><strike/><b/></rPr><t>0</t></r><r><rPr><strike val="0"/></rPr><t>35</t></r>',
      '<t>東京</t><rPh><t>トウキョウ</t></rPh>',
      '<t>a_x000D_\nb_x005F_x0041_</t>',
    ];
    const cells = [
      ...strings.map((_, at) => `<c t="s"><v>${at}</v></c>`),
      '<c s="1"><v>9</v></c>',
      '<c t="b"><v>0</v></c>',
      '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>',
      '<c t="str"><f>""</f><v></v></c>',
      '<c><f>1+1</f><v>2</v></c>',
      '<c t="d"><v>2024-12-31T00:00:00Z</v></c>',
    ];
    expect(await linesOf([cells], { strings })).toEqual([
      '| 10^{6} | ~~50~~35 | 東京 | a / b_x0041_ | ~~9~~ | FALSE | #DIV/0! |  | 2 | 2024-12-31 |',
    ]);
  });

  test('writes a number with its meaning and all its digits', async () => {
    const cases = [
      [0, '0.30000000000000004', '0.3'],
      [0, '5.999999999994543E-2', '0.06'],
      [0, '1.23456789012345E-12', '0.00000000000123456789012345'],
      [0, '12345678901234567890', '12345678901234567890'],
      [2, '5.5511151231257827E-17', '0.00'],
      [4, '1234.5678', '1234.5678'],
      [9, '0.0735', '7.35%'],
      ['"$"#,##0.00_);("$"#,##0.00)', '-1234.5', '-$1234.50'],
      ['#,##0.00 [$€-407]', '7', '7.00 €'],
      ['0" Cr";0" Dr"', '-5', '-5 Dr'],
      ['0.0,,"M"', '1234567', '1234567'],
      ['00000', '501', '00501'],
      ['[<=9999999]###-####;(###) ###-####', '2125551234', '(212) 555-1234'],
      ['"Yes";;"No"', '1', '1 (Yes)'],
      ['[[', '1.5', '1.5'],
      [14, '45657', '2024-12-31'],
      [14, '45657.5', '2024-12-31 12:00'],
      [14, '59', '1900-02-28'],
      [14, '1E+20', '100000000000000000000'],
      [31, '45657', '2024-12-31'],
      [22, '45657.99999999', '2025-01-01 00:00'],
      ['h:mm:ss AM/PM', '0.75', '18:00:00'],
      ['[h]:mm', '1.5', '36:00'],
    ];
    const rows = cases.map(([, value], at) => [`<c s="${at + 2}"><v>${value}</v></c>`]);
    expect(await linesOf(rows, { formats: cases.map(([format]) => format) })).toEqual(
      cases.map(([, , text]) => `| ${text} |`),
    );
    const settings = '<workbookPr date1904="true"/>';
    expect(await linesOf([['<c s="2"><v>44195</v></c>']], { formats: [14], settings })).toEqual(['| 2024-12-31 |']);
  });

  test('repeats merged cells, but not a title', async () => {
    expect(await linesOf(twoLevels)).toEqual([
      '| Sales in 2024 |',
      '| Region | Q1 | Q1 | Q2 | Q2 |',
      '| Region | Sum | Cost | Sum | Cost |',
      '| North | 1 | 2 | closed | closed |',
      '| North | 1 | 3 | 4 | 5 |',
    ]);
  });

  test('pays nothing for far-off cells and huge merges', async () => {
    const rows = [['a', '<c r="XFD1" s="1"/>'], [1, '<c r="XFC2"><v>2</v></c>'], '<row r="1048576"><c s="1"/></row>'];
    expect(await linesOf(sheetXml(rows, { merges: ['A3:XFD1048576'] }))).toEqual(['| a |  |', '| 1 | 2 |']);
  });

  test('has comments, links and text boxes, and reads only a large picture', async () => {
    const small = await read(...annotated(picture('i', 500_000, 'Logo')));
    expect(small.text.split('\n').slice(2)).toEqual([
      '| [Shop](https://example.com/) | 5 [comment by Ann: net] |',
      '| example.com | 6 [comment by Bo: Why?] [comment: Tax] |',
      '[text box: In euros / Net]',
      '[picture: Logo]',
      '[printed on each page: Draft]',
    ]);
    expect(small.gaps).toBeUndefined();
    const large = annotated(picture('i', 5_000_000, 'scan.png'));
    expect((await read(...large)).gaps).toEqual([{ reason: 'sheet "S": is a picture.' }]);
    expect((await read(...large, { transcriber: async () => ({ text: 'Paid' }) })).text).toContain(
      '[text in the picture: Paid]',
    );
    expect((await readRows(...large)).gaps[0].reason).toContain('has a picture, which is in no row');
  });

  testSample('test.xlsx', 'is read', async (file) => {
    expect((await readDocument(file)).text).toContain(
      '[sheet "Sheet1"]\n| Alpha | Beta | Gamma | Delta |\n| 89 | 82 | 100 | 12 |',
    );
  });
});

test.each([
  ['none', '<v/>', ''],
  ['a zero that stands in for one', '<v>0</v>', '<calcPr fullCalcOnLoad="1"/>'],
  ['a zero that was never computed', '<v>0</v>', '<calcPr calcMode="manual" calcOnSave="0"/>'],
])('a formula whose value is %s is a gap', async (_, value, settings) => {
  const sheets = {
    S: [
      ['a', 'b'],
      [1, `<c><f>A2*2</f>${value}</c>`],
      [2, 0],
    ],
  };
  const { text, gaps } = await read(sheets, { settings });
  expect(text).toContain('| 1 | [formula with no value: =A2*2] |\n| 2 | 0 |');
  expect(gaps).toEqual([{ reason: expect.stringContaining('sheet "S", row 2: has a formula with no saved value') }]);
  const { places } = await readRows(sheets, { settings });
  expect(places.map(({ problem }) => problem)).toEqual([expect.stringContaining('cell B2 has a formula'), undefined]);
});

test.each([false, true])(
  'a zero beside other results is in doubt only if no program computed it (rows: %s)',
  async (rows) => {
    const sheets = { S: [['total'], ['<c><f>5*3</f><v>15</v></c>'], ['<c><f>2*4</f><v>0</v></c>'], [0]] };
    const settings = '<calcPr fullCalcOnLoad="1"/>';
    expect((await read(sheets, { settings }, { rows })).notices).toEqual([
      expect.stringContaining('sheet "S", row 3: has a formula that is read as 0, which may only stand in'),
    ]);
    const parts = {
      'xl/_rels/workbook.xml.rels': relationsXml(['s0', 'worksheet', 'sheet0.xml'], ['c', 'calcChain', 'chain.xml']),
      'xl/chain.xml': '<calcChain/>',
    };
    for (const options of [{}, { settings, parts }])
      expect((await read(sheets, options, { rows })).notices).toBeUndefined();
  },
);

test('hidden rows and columns that have values are named, also in an attachment', async () => {
  const hiddenRow = '<row hidden="1"><c><v>7</v></c></row>';
  const S = sheetXml([['a', 'b', 'c'], [1, 2, 3], hiddenRow, hiddenRow, '<row hidden="1"/>']).replace(
    '<sheetData>',
    '<cols><col min="1" max="1" hidden="false"/><col min="2" max="16384" hidden="true"/></cols>$&',
  );
  const notices = [
    'sheet "S", rows 3–4: hidden or filtered out, and read too. To leave a row out, delete it.',
    'sheet "S", columns B, C: hidden, and read too. To leave a column out, delete it.',
  ];
  expect((await read({ S })).notices).toEqual(notices);
  expect((await readRows({ S })).notices).toEqual(notices);
  const mail = mailOf(multipart('mixed', attached('a.xlsx', 'application/octet-stream', workbookOf({ S }))));
  expect((await readAs('a.eml', mail)).notices).toEqual(notices.map((notice) => `attachment "a.xlsx": ${notice}`));
});

describe('a workbook as rows', () => {
  test.each([
    [['id', 'name', 'amount'], ['Details id', 'Details name', 'Values amount'], 'rows 1–2: read as one header'],
    [['Ann', 'Lee', 'n/a'], ['Details', 'Details_2', 'Values'], 'row 2: is read as data, though'],
    [[1, 2, 3], ['Details', 'Details_2', 'Values'], 'row 2: is read as data, though'],
  ])('says how it took %j under a merged name and a single one', async (second, columns, notice) => {
    const S = sheetXml([['Details', null, 'Values'], second, ['a', 'Bo', 8.25]], { merges: ['A1:B1'] });
    expect(await readRows({ S })).toMatchObject({ columns, notices: [expect.stringContaining(notice)] });
  });

  test('has the rows of every sheet, each under its own header', async () => {
    const sheets = {
      A: [
        ['id', 'Text'],
        [1, 'a'],
      ],
      Note: [['Made by Ann']],
      B: [['TEXT ', 'n'], [], ['b', 2]],
    };
    const document = await readRows(sheets);
    expect(document.columns).toEqual(['id', 'Text', 'n']);
    expect(placesOf(document)).toEqual([
      [{ sheet: 'A', row: 2 }, '{"id":"1","Text":"a"}\n'],
      [{ sheet: 'B', row: 3 }, '{"Text":"b","n":"2"}\n'],
    ]);
    expect(document.notices).toEqual([expect.stringContaining('sheet "Note": has no row below its header')]);
    expect((await read(sheets, {}, { rows: true, sheet: 'b' })).columns).toEqual(['TEXT', 'n']);
    await expect(read(sheets, {}, { sheet: 'C' })).rejects.toThrow('has no sheet "C". Name one of "A", "Note", "B".');
  });

  test.each([
    'Tickets;;;\n;;;\n;id;sum;day\n;00501;1.234,50;31.12.2024\n;7;;1.2.2024',
    'a;A;\n1;2;note\n3;4;',
    'All tickets\n\ntext\na\nb',
    'Region;Q1;;Q2;\n;Sum;Cost;Sum;Cost\nNorth;1;2;3;4',
    'id;text\n',
  ])('are those of the CSV file %j', async (csv) => {
    const { text, columns, places } = await readAs('a.csv', csv, { rows: true });
    const document = await readRows({ S: csv.split('\n').map((line) => line.split(';')) });
    expect(document).toMatchObject({ text, columns, places });
  });

  test('joins the levels of a header, and tells of an amount that is repeated', async () => {
    const document = await readRows({ S: twoLevels });
    expect(objectsOf(document)).toEqual([
      { Region: 'North', 'Q1 Sum': '1', 'Q1 Cost': '2', 'Q2 Sum': 'closed', 'Q2 Cost': 'closed' },
      { Region: 'North', 'Q1 Sum': '1', 'Q1 Cost': '3', 'Q2 Sum': '4', 'Q2 Cost': '5' },
    ]);
    expect(document.notices).toEqual([expect.stringContaining('row 5: repeats "1" from a merged cell')]);
  });

  test.each([
    [
      [
        [null, 'Q1'],
        ['id', 'Sum', 'Cost'],
        [1, 2, 3],
      ],
      'B1:C1',
      ['id', 'Q1 Sum', 'Q1 Cost'],
    ],
    [
      [
        ['Name', null, 'City'],
        ['Ann', 'Lee', 'Oslo'],
      ],
      'A1:B1',
      ['Name', 'Name_2', 'City'],
    ],
  ])('tells a level from a title and from data: %j', async (rows, merge, columns) => {
    expect((await readRows({ S: sheetXml(rows, { merges: [merge] }) })).columns).toEqual(columns);
  });

  test('takes the header of a formatted table', async () => {
    const parts = {
      'xl/_rels/sheet0.xml.rels': relationsXml(['t', 'table', 't.xml']),
      'xl/t.xml': '<table ref="A2:B3"/>',
    };
    const document = await readRows(
      {
        S: [
          ['By', 'Ann'],
          ['id', 'text'],
          [1, 'a'],
        ],
      },
      { parts },
    );
    expect(objectsOf(document)).toEqual([{ id: '1', text: 'a' }]);
    expect(document.notices).toEqual([expect.stringContaining('row 1: passed over')]);
  });

  test('never respells a stored number', async () => {
    expect(objectsOf(await readRows({ S: [['n'], [1.234], ['1.234,5']] }))).toEqual([{ n: '1.234' }, { n: '1234.5' }]);
  });

  test('keeps links and comments out of the values', async () => {
    const document = await readRows(...annotated(''));
    expect(objectsOf(document)[0]).toEqual({
      name: 'Shop',
      sum: '5',
      'name link': 'https://example.com/',
      'sum comment': '[comment by Ann: net]',
    });
    expect(document.notices).toEqual([expect.stringContaining('has a text box')]);
  });
});

test.each([
  ['is not an Excel file', zipOf({ 'word/document.xml': '<document/>' })],
  ['is damaged', workbookOf({ S: [['a']] }).subarray(0, 300)],
  ['lacks the text of cell A1', workbookOf({ S: [['<c r="A1" t="s"><v>7</v></c>']] })],
  ['out of order', workbookOf({ S: [['a'], '<row r="1"><c><v>1</v></c></row>'] })],
])('a workbook is refused: %s', async (words, bytes) => {
  await expect(readBytes(bytes)).rejects.toThrow(words);
});

test('a mutated workbook is read, or refused in words', { timeout: 600_000 }, async () => {
  const [sheets, options] = annotated(picture('i', 5_000_000, ''));
  const dated = [['<c r="B1" s="2"><v>45657.5</v></c>', '<c s="3"><v>-1.5</v></c>', '<c t="s"><v>0</v></c>']];
  const parts = workbookParts(
    { ...sheets, T: twoLevels, U: dated },
    { ...options, formats: ['d/m/yy h:mm', '"$"#,##0.00;(0%)'], strings: ['<r><rPr><strike/></rPr><t>a</t></r>'] },
  );
  const odd = [
    '',
    '0',
    '-1',
    '1e308',
    '1.5',
    '99999999999',
    'A1:XFD1048576',
    'B9:A1',
    'ZZZZ1',
    'constructor',
    '../x',
    '[h]',
    's',
  ];
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % count;
  };
  for (let run = 0; run < Number(process.env.FUZZ_RUNS ?? 30); run++) {
    const changed = Object.entries(parts).map(([name, xml]) => [
      name,
      xml.replace(/(?<==")[^"]*(?=")|(?<=<v>)[^<]*|<\w+[^<>]*\/>/g, (was) =>
        below(40) ? was : odd[below(odd.length)],
      ),
    ]);
    const bytes = zipOf(Object.fromEntries(changed));
    if (run % 5 === 0) bytes[below(bytes.length)] = below(256);
    const outcome = await readBytes(bytes, { rows: run % 2 === 0 }).catch((error) => error);
    if (outcome instanceof Error)
      expect(`${outcome.cause.name} ${outcome.cause.message}`).toMatch(/^Error (?:is|has|unpacks) .*\.$/s);
    else expect(documentSchema.parse(outcome).text).not.toMatch(/undefined|NaN/);
  }
});
