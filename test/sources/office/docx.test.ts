import { expect, test } from 'vitest';
import { readDocument } from '../../../src/sources/source.js';
import { Fault } from '../../../src/system/errors.js';
import { noTranscriber, placesOf, testSample } from '../../support/documents.js';
import { cell, DOCX_CASES, drawing, note, noteMark, row, table } from './docx-cases.js';
import { docxParts, p, run, set } from './files.js';
import { gapsOf, readParts } from './reading.js';

const read = (body, options, transcriber) => readParts('a.docx', docxParts(body, options), transcriber);
const NEW_PAGE = '<w:r><w:lastRenderedPageBreak/></w:r>';
const heading = (content) => p(content, set('pStyle', 'Heading1'));

for (const [title, parts, text, gaps = []] of DOCX_CASES)
  test(title, async () => {
    const document = await readParts('a.docx', parts);
    expect([document.text, gapsOf(document)]).toEqual([text, gaps]);
  });

test('without pages, places are sections, and without headings there are none', async () => {
  expect(placesOf(await read(p('Before') + heading('One') + p('Text') + heading('Two')))).toEqual([
    [{}, 'Before'],
    [{ section: 'One' }, '# One\n\nText'],
    [{ section: 'Two' }, '# Two'],
  ]);
  expect(await read(p('Text'), { pages: 1, characters: 4 })).toEqual({ text: 'Text', places: [] });
});

test('recorded breaks give pages, and a note is on the page of its mark', async () => {
  const body = p(run('One') + noteMark(1) + NEW_PAGE + run('two')) + heading(NEW_PAGE + run('Three'));
  const document = await read(body, { pages: 3, characters: 11, footnotes: note(1, 'Note') });
  expect(document.text).toBe('[page 1]\nOne[^1]\n\n[^1]: Note\n\n[page 2]\ntwo\n\n[page 3]\n# Three');
  expect(document.places.map(({ page }) => page)).toEqual([1, 2, 3]);
});

test('a break in each cell of a row counts once, and a row that runs over has no page', async () => {
  const [fresh, split] = [cell(NEW_PAGE + run('b')), cell(run('c') + NEW_PAGE + run('d'))];
  const body = table(row('a', 'a'), row(fresh, fresh), row(split, split), row('e', 'e'));
  expect(placesOf(await read(body, { pages: 3, characters: 10 }))).toEqual([
    [{ page: 1 }, '| a | a |'],
    [{ page: 2 }, '| b | b |'],
    [{}, '| cd | cd |'],
    [{ page: 3 }, '| e | e |'],
  ]);
});

test("a row's break counts in a cell that is merged away, and a section's name has no note mark", async () => {
  const body = table(row(cell('a', set('vMerge', 'restart')), 'b'), row(cell(NEW_PAGE, '<w:vMerge/>'), 'c'));
  expect((await read(body, { pages: 2, characters: 3 })).text).toBe('[page 1]\n| a | b |\n\n[page 2]\n| a | c |');
  const { places } = await read(heading(run('Fees') + noteMark(1)), { footnotes: note(1, 'Net') });
  expect(places).toMatchObject([{ section: 'Fees' }]);
});

test.each([
  ['the count differs', '', { pages: 3, characters: 6 }],
  ['a program has added text', p('More. '.repeat(50)), { pages: 2, characters: 6 }],
  ['a program has removed text', '', { pages: 2, characters: 3000 }],
  ['a forced break is not among them', p(`<w:r><w:br w:type="page"/></w:r>${run('!')}`), { pages: 2, characters: 6 }],
  ['a page has more than fits', p('More. '.repeat(3000)), { pages: 2, characters: 18_006 }],
])('recorded breaks are not trusted if %s', async (_, more, options) => {
  const { text, places } = await read(p(run('One ') + NEW_PAGE + run('two')) + more, options);
  expect([text.slice(0, 7), places]).toEqual(['One two', []]);
});

const picture = (inches, properties) => p(drawing('<pic:pic><a:blip r:embed="a"/></pic:pic>', inches, properties));
const IMAGE = { links: { a: ['image', 'a.png'] }, parts: { 'word/a.png': 'pixels' } };

test('a picture is read if it is large or all there is, and a logo is no gap', async () => {
  const sees = async () => ({ text: 'Seen' });
  expect((await read(picture(7), IMAGE, sees)).text).toBe('Seen');
  expect((await read(picture(1), IMAGE, sees)).text).toBe('[picture] [text in the picture: Seen]');
  expect(await read(p('Text') + picture(1, 'descr="Logo"') + picture(7, 'descr="Map"'), IMAGE)).toEqual({
    text: 'Text\n\n[picture: Logo]\n\n[picture: Map]',
    places: [],
  });
  const scan = await read(heading('Annex') + picture(7, 'descr="scan.png"'), IMAGE);
  expect(gapsOf(scan)).toEqual(['section "Annex": is a picture.']);
});

test("a model's fault passes through", async () => {
  const fault = new Fault('permanent', 'The model is down.');
  await expect(read(picture(7), IMAGE, () => Promise.reject(fault))).rejects.toBe(fault);
});

testSample('test.docx', 'has its two pages and its table', async (file) => {
  const document = await readDocument(file, { transcriber: noTranscriber });
  const [, [place, text]] = placesOf(document);
  expect([place, document.gaps]).toEqual([{ page: 2 }, undefined]);
  expect(text).toContain('| 13 | 14 | 49e168b7-d2ae-407f-a055-2167576f39a1 | 15 | 16 | 17 |');
});
