import { PDFName, StandardFonts } from 'pdf-lib';
import { describe, expect, test } from 'vitest';
import { withSymbols } from '../../src/sources/pdf/symbol-fonts.js';
import { addUnmappedFont, inkOf, linesDrawn, plain, readDrawn } from '../support/pdfs.js';

const PROSE = 'the quick brown fox jumps over the lazy dog';
const tableOf = (cells) => cells.map((row) => `| ${row.join(' | ')} |`);
const LEDGER = [
  ['Item', 'Debit', 'Credit', 'Balance'],
  ['Rent', '900', '', '100'],
  ['Pay', '', '2,000', '2,100'],
  ['Fee', '5', '', '2,095'],
];

describe('a spreadsheet, with words on the left of their cells and numbers on the right', () => {
  const sheet =
    (cells) =>
    async ({ pdf, text }) => {
      const font = await pdf.embedFont(StandardFonts.Helvetica);
      for (const [row, texts] of cells.entries())
        for (const [column, cell] of texts.entries()) {
          const indent = /^[\d.,]+$/.test(cell) ? 68 - font.widthOfTextAtSize(cell, 10) : 0;
          if (cell) text(cell, 50 + 70 * column + indent, 100 + 15 * row);
        }
    };

  test.each([
    ['numbers', LEDGER],
    ['a word among the numbers', [...LEDGER, ['Tax', 'waived', '', '2,095']]],
    [
      'a number that almost touches the next cell',
      [
        ['Item', 'Qty', 'Note', 'Price'],
        ['Apples', '5', 'fresh', '1.5'],
        ['Pears', '12', '', '22.25'],
        ['Plums', '', '2 days late', '3'],
      ],
    ],
  ])('keeps its columns with %s', async (_, cells) => {
    expect(await linesDrawn(sheet(cells))).toEqual(tableOf(cells));
  });
});

describe('what stands beside a table is no part of it', () => {
  const ledger = ({ rows }, top = 100) => rows(LEDGER, [50, 200, 350, 500], top);
  const [left, right] = ['left', 'right'].map((side) => [1, 2, 3].map((line) => `${PROSE} ${side} ${line}`));
  const prose = ({ text }, top) => {
    for (const [index, line] of left.entries()) text(line, 50, top + 12 * index);
    for (const [index, line] of right.entries()) text(line, 310, top + 12 * index);
  };

  test('two columns of prose, above or below', async () => {
    const below = await linesDrawn((tools) => {
      tools.rows(LEDGER, [50, 290, 400, 500], 100);
      prose(tools, 165);
    });
    expect(below).toEqual([...tableOf(LEDGER), ...left, ...right]);
    const above = await linesDrawn((tools) => {
      prose(tools, 100);
      ledger(tools, 145);
    });
    expect(above).toEqual([...left, ...right, ...tableOf(LEDGER)]);
  });

  test('a list and a form', async () => {
    const lines = await linesDrawn((tools) => {
      ledger(tools);
      tools.rows([['1. one'], ['2. two'], ['Name', 'Agree', 'Size']], [50, 120, 280], 170);
    });
    expect(lines).toEqual([...tableOf(LEDGER), '1. one', '2. two', 'Name Agree Size']);
  });

  test('a paragraph with a change bar', async () => {
    const lines = await linesDrawn((tools) => {
      ledger(tools);
      for (const y of [88, 104, 120, 136, 152]) tools.line(45, y, 560, y);
      for (const x of [45, 195, 345, 495, 560]) tools.line(x, 88, x, 152);
      tools.line(43.5, 152, 43.5, 167);
      tools.text('Term 60 days', 50, 164);
    });
    expect(lines).toEqual([...tableOf(LEDGER), 'Term 60 days']);
  });
});

describe('text that is read from the file is not in the picture of its page', () => {
  const transcriber = async (picture) => ({ text: `ink ${await inkOf(await picture.draw())}` });

  test('a stamp on a scan', async () => {
    const stamped = async ({ page, image, text }) => {
      page.setMediaBox(0, 700, 600, 100);
      await image(0, 700, 600, 100, await plain(64, 64, 'white').png().toBuffer());
      text('ACME-0012', 50, 8);
    };
    expect((await readDrawn(stamped, { transcriber })).text).toBe('[page 1]\nACME-0012\nink 0');
  });

  test('a heading over text that cannot be decoded', async () => {
    const garbled = ({ page, text, raw }) => {
      addUnmappedFont(page);
      page.setMediaBox(0, 760, 600, 40);
      text('Heading', 50, 12);
      // In a pale grey, which is not counted as ink.
      raw('0.9 g 0 760 5 5 re f BT /X 10 Tf 50 765 Td <0024002500260037004B00480003004900480048000300140015> Tj ET');
    };
    expect((await readDrawn(garbled, { transcriber })).text).toBe('[page 1]\nHeading\nink 0');
  });
});

describe('symbol fonts', () => {
  test('are known by their names', async () => {
    const lines = await linesDrawn(({ pdf: { context }, page, text, raw }) => {
      const ToUnicode = context.register(
        context.stream(
          '1 begincodespacerange <00> <ff> endcodespacerange 3 beginbfchar <6d> <006d> <a3> <f0a3> <b4> <00d7> endbfchar',
        ),
      );
      const font = { Type: 'Font', Subtype: 'Type1', BaseFont: 'Symbol', ToUnicode };
      page.node.setFontDictionary(PDFName.of('S'), context.register(context.obj(font)));
      text('Dose in mg', 50, 100);
      raw('BT /S 10 Tf 50 680 Td <a3b46d> Tj ET');
    });
    expect(lines).toEqual(['Dose in mg', '≤×μ']);
  });

  test.each([
    ['opensymbol', 'm', 0.576, 'μ'],
    ['opensymbol', '\uf0a3', 0.79, '≤'],
    ['opensymbol', '\uf0a3', 0.89, '[ ]'],
    ['opensymbol', '\uf0fe', 0.93, '[x]'],
    ['opensymbol', '\uf06d', 0.95, '\uf06d'],
    ['wingdings', 'þ', 0.89, '[x]'],
  ])('%s %j of width %d is %j', (symbolFont, text, ems, shown) => {
    const place = { text, left: 0, right: 10 * ems, y: 0 };
    expect(withSymbols([{ ...place, size: 10, before: '' }], [{ ...place, ems, symbolFont }])[0].text).toBe(shown);
  });
});

test.each([
  ['a tick', '92 705 m 94 702 l 99 708 l S', 'Agree [x] Spam [ ]'],
  ['a cross', '90 700 m 100 710 l S 90 710 m 100 700 l S', 'Agree [x] Spam [ ]'],
  ['an arrowhead', '92 707 m 95 703 l 98 707 l S', 'Agree Spam'],
  ['nothing', '', 'Agree Spam'],
])('drawn boxes with %s in one', async (_, mark, shown) => {
  const lines = await linesDrawn(({ rows, raw }) => {
    rows([['Agree', 'Spam']], [58, 110], 99);
    raw(`90 700 10 10 re S 140 700 10 10 re S ${mark}`);
  });
  expect(lines).toEqual([shown]);
});
