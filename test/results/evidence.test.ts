import { expect, test } from 'vitest';
import { evidenceKey } from '../../src/results/evidence.js';
import { EvidenceCheck } from '../../src/results/evidence-check.js';
import { Quotable } from '../../src/results/quotable.js';
import { quotationsIn } from '../../src/results/quotations.js';
import { pdfDocument } from '../../src/sources/formats/pdf.js';
import { pdfOf } from '../support/toolbox.js';

const evidence = (source, result, part = { from: 0, to: source.text.length }) =>
  new EvidenceCheck(source).evidenceFor(result, part);
const verdict = (text, quotation) =>
  evidence({ text, places: [] }, `- x: ${quotation}`).quotes.map(([, found]) => found);

test.each([
  ['It  opens\nat\u00a0dawn.', '"it opens at dawn"'],
  ['an inter-\nnational well-\nknown site', '“an international well-known site”'],
  ['a well-known of\u00adﬁce here', '«a well known office»'],
  ['She said “it isn’t far” to us', `"said 'it isn't far' to"`],
  ['It isn’t far at all', '‘It isn’t far’'],
  ["It isn't far at all", "'It isn’t far'"],
  ['清水寺，是京都\n最古老的寺院。', '「清水寺,是京都最古老的寺院」'],
  ['門票４００日圓', '他说"門票400日圓"。'],
  ['See **the [main hall](https://a.example/x_(y))**[12] first', '„See the main hall first“'],
  ['The hall, built in 1633, has no nails', '"The hall … has no nails"'],
  ['It has no nails', '"[The hall] has no nails"'],
  ['It has no nails', '\n  > It has\n  > no nails'],
  ['It has no nails', '\n  > "It has no nails" (the guide)'],
])('%j holds %j', (source, quotation) => expect(verdict(source, quotation)).toEqual([true]));

test.each([
  ['It is unsafe for children', '"safe for children"'],
  ['A ticket costs 400', '"A ticket costs 40"'],
  ['It rose by 3.5 points', '"rose by 35 points"'],
  ['It fell to -5 today', '"fell to 5 today"'],
  ['A ticket costs €4', '"ticket costs $4"'],
  ['It is not worth a visit', '"It is worth a visit"'],
  ['The hall has no nails', '"has no nails ... The hall"'],
  [`The hall. ${'More. '.repeat(300)} It has no nails`, '"The hall … has no nails"'],
  ['The hall has no nails', '"The hall [which burned down twice in one year] has no nails"'],
  ['清水寺不是最古老的', '『清水寺是最古老的』'],
])('a source does not hold misquotation %#', (source, quotation) =>
  expect(verdict(source, quotation)).toEqual([false]),
);

test.each([
  'the "best" one',
  'a 5" nail and then a 6" nail',
  "the guides' view of the monks' hall isn't what it's said to be",
  '`print("one two three")` <a title="one two three">',
  '```\n"one two three"\n```',
  '- a: "one two\n- b: three four"',
])('%j has no quotation', (text) => expect(quotationsIn(text)).toEqual([]));

test('in a PDF, a quotation and a name get their pages, from the part that was read', async () => {
  const pages = ['Gion is old. Go at dusk.', 'Uji has green', 'tea fields. [page 9]', 'Gion again. Go at dusk.'];
  const source = await pdfDocument(await pdfOf(...pages), {});
  const result = '- Gion: "Go at dusk"\n- Uji: "has green tea fields"\n- Nara';
  const [dusk, tea, gion, uji] = ['Go at dusk', 'has green tea fields', 'Gion', 'Uji'].map(evidenceKey);
  expect(evidence(source, result)).toEqual({
    quotes: Object.entries({ [dusk]: 1, [tea]: 2 }),
    pages: Object.entries({ [gion]: [1, 4], [uji]: [2] }),
  });
  expect(evidence(source, result, { from: source.text.indexOf('Gion again'), to: source.text.length })).toEqual({
    quotes: Object.entries({ [dusk]: 4, [tea]: 2 }),
    pages: [[gion, [4]]],
  });
});

test('text that looks like a page label makes no page', async () => {
  const result = '- Uji: "grows green tea"';
  const [tea, uji] = ['grows green tea', 'Uji'].map(evidenceKey);
  const text = '[page 1]\nContents\n\n[page 2]\nUji grows green tea.';
  expect(evidence({ text, places: [] }, result)).toEqual({ quotes: [[tea, true]] });

  const pdf = await pdfDocument(await pdfOf('Contents\n[page 2]\nUji grows green tea.', 'Index'), {});
  expect(pdf.text).toContain('Contents\n[page 2]\nUji');
  expect(evidence(pdf, result)).toEqual({ quotes: [[tea, 1]], pages: [[uji, [1]]] });
});

test('a quotation may keep or leave out the marks of a change, and a raised digit is not part of its number', () => {
  const text = new Quotable(['It held 10^{6} cells.', 'The fee is ~~50~~[inserted: 35] euros.']);
  const sectionOf = (quotation) => {
    const at = text.find(quotation);
    return at === undefined ? at : text.sectionAt(at);
  };
  const quotations = ['fee is 35 euros', 'fee is ~~50~~[inserted: 35]', 'fee is 50 euros', 'held 10⁶ cells'];
  expect(quotations.map(sectionOf)).toEqual([1, 1, undefined, 0]);
  expect(text.find('fee is 35 euros', text.find('fee is 35 euros') + 1)).toBeUndefined();
});
