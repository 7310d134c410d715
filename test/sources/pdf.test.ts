import { degrees, PDFName, PDFString } from 'pdf-lib';
import { describe, expect, test } from 'vitest';
import { readDocument } from '../../src/sources/source.js';
import { noTranscriber, placesOf, readAs, testSample } from '../support/documents.js';
import { addUnmappedFont, drawnPdf, inkOf, linesDrawn, readDrawn } from '../support/pdfs.js';

const read = (file) => readDocument(file, { transcriber: noTranscriber });
const PROSE = 'the quick brown fox jumps over the lazy dog';

testSample('superscript.pdf', 'keeps its exponent and its footnote mark apart', async (file) => {
  expect((await read(file)).text).toContain('10^{6} cells. Staff numbered 250^{3} in all.');
});

testSample('filled-form.pdf', 'has each value beside its label', async (file) => {
  expect((await read(file)).text).toBe('[page 1]\nApplicant: Example Gardens Ltd\nAmount requested: 48250');
});

testSample('cover-then-scans.pdf', 'has one gap for its scans', async (file) => {
  expect((await read(file)).gaps).toEqual([{ reason: 'pages 2–4: is a picture.', pages: [2, 3, 4] }]);
});

describe('marks', () => {
  test('raised and lowered text is marked, and small text on the line is not', async () => {
    const lines = await linesDrawn(({ text }) => {
      text('O', text('2', text('H', 50, 100), 102, 7), 100);
      text('USD', text('5', 50, 120), 120, 7);
      text('A note', text('1', 50, 136, 6) + 3, 140);
    });
    expect(lines).toEqual(['H_{2}O', '5USD', '^{1} A note']);
  });

  test('a line through text strikes just that text, and underlines and rules do not', async () => {
    const lines = await linesDrawn(({ text, line, annotate }) => {
      const from = text('The little bill is ', 50, 100);
      const to = text('50', from, 100);
      text('35 now', to, 100);
      line(from, 97, to, 97);
      line(50, 121, text('Underlined', 50, 120), 121);
      text('On a grid', 200, 140);
      line(20, 137, 580, 137);
      const [left, right] = [50, text('Gone', 50, 160)];
      text(' kept', right, 160);
      const QuadPoints = [left, 650, right, 650, left, 638, right, 638];
      annotate({ Subtype: 'StrikeOut', Rect: [left, 638, right, 650], QuadPoints });
    });
    expect(lines).toEqual(['The little bill is ~~50~~35 now', 'Underlined', 'On a grid', '~~Gone~~ kept']);
  });
});

describe('tables', () => {
  const CELLS = [
    ['Item', 'Debit', 'Credit'],
    ['Rent', '900', ''],
    ['Pay', '', '2,000'],
    ['', '900', '2,000'],
  ];
  const TABLE = CELLS.map((row) => `| ${row.join(' | ')} |`);

  test('a cell stays in its column across spans in a grid', async () => {
    const lines = await linesDrawn(({ line, rows }) => {
      for (const y of [88, 104, 136]) line(45, y, 345, y);
      line(145, 120, 345, 120);
      for (const x of [45, 145, 345]) line(x, 88, x, 136);
      line(245, 104, 245, 136);
      rows(
        [
          ['Route', 'Fare'],
          ['North', '12', '6'],
          ['', '', '4'],
        ],
        [50, 150, 250],
        100,
      );
    });
    expect(lines).toEqual(['| Route | Fare | Fare |', '| North | 12 | 6 |', '| North |  | 4 |']);
  });

  test('a cell stays in its column with no grid, between paragraphs', async () => {
    const lines = await linesDrawn(({ text, rows }) => {
      text(PROSE, 50, 84);
      rows(CELLS, [50, 150, 250], 100);
      text(PROSE, 50, 164);
    });
    expect(lines).toEqual([PROSE, ...TABLE, PROSE]);
  });

  test('a table may be drawn column by column, or on its side', async () => {
    const byColumn = ({ text }) => {
      for (const column of [0, 1, 2])
        for (const [row, cells] of CELLS.entries()) text(cells[column], 50 + 100 * column, 100 + 14 * row);
    };
    expect(await linesDrawn(byColumn)).toEqual(TABLE);
    const sideways = ({ page }) => {
      for (const [row, cells] of CELLS.entries())
        for (const [column, cell] of cells.entries())
          page.drawText(cell, { x: 100 + 16 * row, y: 50 + 100 * column, size: 10, rotate: degrees(90) });
    };
    expect(await linesDrawn(sideways)).toEqual(TABLE);
  });

  test.each([4, 30])('two columns of %i lines of prose are not a table', async (count) => {
    const column = (side) => Array.from({ length: count }, (_, index) => `${PROSE} ${side} ${index}`);
    const [left, right] = [column('left'), column('right')];
    const inOrder = ({ rows }) => {
      rows(
        left.map((one) => [one]),
        [50],
        100,
        12,
      );
      rows(
        right.map((one) => [one]),
        [320],
        100,
        12,
      );
    };
    expect(await linesDrawn(inOrder)).toEqual([...left, ...right]);
    const across = ({ rows }) =>
      rows(
        left.map((one, index) => [one, right[index]]),
        [50, 320],
        100,
        12,
      );
    expect(await linesDrawn(across)).toEqual([...left, ...right]);
  });
});

describe('forms and annotations', () => {
  test.each([false, true])('values stand beside their labels (flattened: %s)', async (isFlat) => {
    const lines = await linesDrawn(({ pdf, page, text }) => {
      const form = pdf.getForm();
      const at = (x, y, width = 12) => ({ x, y: 797 - y, width, height: 12 });
      for (const [index, label] of ['Name:', 'Country:'].entries()) text(label, 50, 100 + 30 * index);
      for (const [index, label] of ['Member', 'Donor', 'Cash', 'Card'].entries()) text(label, 70, 160 + 30 * index);
      const name = form.createTextField('a');
      name.setText('Ada');
      name.addToPage(page, at(120, 100, 100));
      const country = form.createDropdown('b');
      country.addOptions(['Peru', 'Chad']);
      country.select('Chad');
      country.addToPage(page, at(120, 130, 100));
      form.createCheckBox('c').addToPage(page, at(50, 160));
      form.getCheckBox('c').check();
      form.createCheckBox('d').addToPage(page, at(50, 190));
      const paid = form.createRadioGroup('e');
      paid.addOptionToPage('cash', page, at(50, 220));
      paid.addOptionToPage('card', page, at(50, 250));
      paid.select('card');
      if (isFlat) form.flatten();
    });
    expect(lines).toEqual(['Name: Ada', 'Country: Chad', '[x] Member', '[ ] Donor', '[ ] Cash', '[x] Card']);
  });

  test('typed text and notes are where they stand', async () => {
    const lines = await linesDrawn(({ text, annotate }) => {
      text('Signed ____________________ on ____________________', 50, 100);
      text('The fee is due.', 50, 130);
      const [Contents, DA] = [PDFString.of('Ada'), PDFString.of('/Helv 10 Tf')];
      annotate({ Subtype: 'FreeText', Rect: [100, 697, 150, 710], Contents, DA });
      annotate({ Subtype: 'Text', Rect: [300, 660, 320, 680], Contents: PDFString.of('When?'), T: PDFString.of('Bo') });
    });
    expect(lines).toEqual([
      'Signed ____________________ Ada on ____________________',
      'The fee is due. [comment by Bo: When?]',
    ]);
  });

  test('an attached file is read', async () => {
    const document = await readDrawn(async ({ pdf, text }) => {
      text('Invoice', 50, 100);
      await pdf.attach(new TextEncoder().encode('Total 12'), 'total.txt');
    });
    expect(placesOf(document)).toEqual([
      [{ page: 1 }, 'Invoice'],
      [{ attachment: 'total.txt' }, 'Total 12'],
    ]);
  });

  test('a dynamic XFA form is a gap', async () => {
    const { gaps } = await readDrawn(({ pdf: { catalog, context }, text }) => {
      text('Please wait...', 50, 100);
      catalog.set(PDFName.of('AcroForm'), context.obj({ Fields: [], XFA: context.register(context.stream('<xdp/>')) }));
    });
    expect(gaps).toEqual([{ reason: expect.stringContaining('is a dynamic XFA form') }]);
  });
});

describe('scans and pictures', () => {
  const body = ({ rows }) => rows([[PROSE], [PROSE]], [50], 100);
  const layer = ({ page, text, raw }) => {
    text(' ', 0, 0);
    const [font] = page.node.normalizedEntries().Font.keys();
    raw(`BT 3 Tr ${font} 10 Tf 50 400 Td (Hidden words) Tj ET`);
  };

  test('only pages whose text is in their pixels are transcribed', async () => {
    const full = (more) => async (tools) => {
      await tools.image(0, 0, 600, 800);
      more?.(tools);
    };
    const bytes = await drawnPdf(
      full(),
      full(({ text }) => text('ACME-0012', 500, 780)),
      full(layer),
      full(body),
      ({ line }) => line(50, 100, 500, 100),
      async (tools) => {
        body(tools);
        await tools.image(50, 100, 500, 400);
        await tools.image(500, 720, 60, 60);
      },
      ({ raw }) => raw('50 50 m 60 90 70 90 80 50 c 75 60 l 55 60 l f '.repeat(6)),
    );
    const document = await readAs('a.pdf', bytes, { transcriber: async () => ({ text: 'Read' }) });
    expect(placesOf(document).map(([, text]) => text)).toEqual([
      'Read',
      'ACME-0012\nRead',
      'Hidden words',
      `${PROSE}\n${PROSE}`,
      '(no text on this page)',
      `[picture]\n${PROSE}\n${PROSE}\n[picture] [text in the picture: Read]`,
      'Read',
    ]);
    expect(document.gaps).toBeUndefined();
  });

  test('text with no Unicode map is a picture', async () => {
    const { text, gaps } = await readDrawn(({ page, raw }) => {
      addUnmappedFont(page);
      raw('BT /X 12 Tf 50 600 Td <0037004B00480003004900480048000300140015> Tj ET');
    });
    expect([text, gaps]).toEqual(['[page 1]\n(not read)', [{ reason: 'page 1: is a picture.', pages: [1] }]]);
  });

  // It is 40 pixels square, and black on its left half.
  const JPEG_2000 = Buffer.from(
    '/0//UQApAAAAAAAoAAAAKAAAAAAAAAAAAAAAKAAAACgAAAAAAAAAAAABBwEB/1IADAAAAAEAAAQEAAH/XAAEQED/ZAAFAAF4/5AACgAAAAACRwAB/5Pfh0agEVBUoZMvlvDahU8j8EHMzuTbhyAAAAAAYSEv/0+TgAAAAAAGEhJ7pAGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQlM84BhISmecAwkJTPOAYSEpnnAMJCUzzgGEhKZ5wDCQl//Z',
    'base64',
  );
  const scan =
    (Filter, bytes, more) =>
    async ({ pdf: { context }, page, raw }) => {
      const size = { Width: 40, Height: 40, BitsPerComponent: 8, ColorSpace: 'DeviceGray' };
      page.setSize(600, 100);
      page.node.setXObject(
        PDFName.of('I'),
        context.register(context.stream(bytes, { Subtype: 'Image', Filter, ...size, ...more })),
      );
      raw('q 600 0 0 100 0 0 cm /I Do Q');
    };
  const transcriber = (picture) =>
    picture.draw().then(
      async (image) => ({ text: (await inkOf(image)).toFixed(1) }),
      (error) => ({ problem: error.message }),
    );

  test('a JPEG 2000 scan is drawn', async () => {
    expect((await readDrawn(scan('JPXDecode', JPEG_2000), { transcriber })).text).toBe('[page 1]\n0.5');
  });

  test.each([
    ['is damaged', scan('DCTDecode', 'no JPEG')],
    ['has more than 70 million pixels', scan('JPXDecode', JPEG_2000, { Width: 50_000, Height: 50_000 })],
  ])('a scan that %s is a gap, not a blank page', async (problem, draw) => {
    expect((await readDrawn(draw, { transcriber })).gaps).toEqual([
      { reason: expect.stringContaining(problem), pages: [1] },
    ]);
  });
});

describe('bad files', () => {
  test('a damaged page is a gap, and the others are read', async () => {
    const bytes = await drawnPdf(
      ({ raw }) => raw('not compressed', { Filter: 'FlateDecode' }),
      ({ text }) => text('Second', 50, 100),
    );
    const { text, gaps } = await readAs('a.pdf', bytes);
    expect(text).toBe('[page 1]\n(not read)\n\n[page 2]\nSecond');
    expect(gaps).toEqual([{ reason: expect.stringContaining('page 1: is damaged'), pages: [1] }]);
  });

  test('a broken list of pages is a gap, and does not end the process', async () => {
    const bytes = await drawnPdf(
      ...['One', 'Two', 'Three', 'Four'].map(
        (word) =>
          ({ text }) =>
            text(word, 50, 100),
      ),
    );
    const pages = [...bytes.toString('latin1').matchAll(/\/Type \/Page\n/g)];
    for (const { index } of pages.slice(1, 3)) bytes.write(')', index + 6);
    const { text, gaps } = await readAs('a.pdf', bytes);
    expect(text).toContain('[page 1]\nOne');
    expect(gaps[0].reason).toMatch(/^pages? 2.*is damaged/);
  });

  test('one that needs a password says so', async () => {
    const locked = readDrawn(({ pdf: { context } }) => {
      const key = PDFString.of('k'.repeat(32));
      context.trailerInfo.Encrypt = context.obj({ Filter: 'Standard', V: 1, R: 2, O: key, U: key, P: -4 });
    });
    await expect(locked).rejects.toThrow('is encrypted. Save a copy with no password.');
  });

  test('changed bytes give a document or a plain error', async () => {
    const bytes = await drawnPdf(({ text, raw }) => {
      text('Hello', 50, 100);
      raw('q 1 0 0 1 5 5 cm 40 600 100 20 re 140 600 100 20 re 40 580 100 20 re S Q');
    });
    let seed = 1;
    const random = (below) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % below;
    };
    for (let round = 0; round < 25; round++) {
      const changed = Buffer.from(bytes);
      for (let count = 0; count < 4; count++) changed[random(changed.length)] = 32 + random(90);
      await readAs('a.pdf', changed).catch((error) => expect(error.message).toMatch(/Give an intact copy\.$/));
    }
  });
});
