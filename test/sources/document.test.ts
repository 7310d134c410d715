import { expect, test } from 'vitest';
import { documentSchema, redactDocument } from '../../src/sources/document.js';
import { readDocument } from '../../src/sources/source.js';
import { addSecret } from '../../src/system/secrets.js';
import { sandbox } from '../support/sandbox.js';
import { pdfOf } from '../support/toolbox.js';

const readPdf = async (...pages) => readDocument(sandbox().write('a.pdf', await pdfOf(...pages)));
const pagesOf = ({ text, places }) => places.map(({ page, from, to }) => [page, text.slice(from, to)]);

test('a PDF has a place for each page, whatever its pages say, and can be stored as JSON', async () => {
  const document = await readPdf('First\n[page 2]\nStill first', '', 'Third');
  expect(pagesOf(document)).toEqual([
    [1, 'First\n[page 2]\nStill first'],
    [2, '(no text on this page)'],
    [3, 'Third'],
  ]);
  expect(documentSchema.parse(JSON.parse(JSON.stringify(document)))).toEqual(document);
});

test('a text file that holds page labels has no pages', async () => {
  const text = '[page 1]\nOne\n\n[page 2]\nTwo';
  expect(await readDocument(sandbox().write('a.txt', text))).toEqual({ text, places: [] });
});

test('places move with the text when a secret is taken out', async () => {
  const key = 'sk-0123456789abcdefghij';
  addSecret(key);
  const document = redactDocument(await readPdf(`${key} opens it`, 'None here', `Again ${key}`));
  expect(document.text).toBe('[page 1]\n[redacted] opens it\n\n[page 2]\nNone here\n\n[page 3]\nAgain [redacted]');
  expect(pagesOf(document).map(([, text]) => text)).toEqual(['[redacted] opens it', 'None here', 'Again [redacted]']);
});

test('a secret that runs across two places is taken out, and leaves no wrong place', () => {
  addSecret('first-half\nsecond-half');
  const places = [
    { page: 1, from: 0, to: 10 },
    { page: 2, from: 11, to: 22 },
  ];
  expect(redactDocument({ text: 'first-half\nsecond-half', places })).toEqual({ text: '[redacted]', places: [] });
});
