import { expect, test } from 'vitest';
import { readDocument } from '../../../src/sources/source.js';
import { noTranscriber, placesOf, testSample } from '../../support/documents.js';
import { PPTX_CASES } from './pptx-cases.js';
import { gapsOf, readParts } from './reading.js';

for (const [title, parts, slides, gaps = []] of PPTX_CASES)
  test(title, async () => {
    const document = await readParts('a.pptx', parts);
    expect(placesOf(document)).toEqual(slides.map((text, index) => [{ slide: index + 1 }, text]));
    expect(document.text).toBe(slides.map((text, index) => `[slide ${index + 1}]\n${text}`).join('\n\n'));
    expect(gapsOf(document)).toEqual(gaps);
  });

testSample('test.pptx', "has its six slides and its chart's data", async (file) => {
  const document = await readDocument(file, { transcriber: noTranscriber });
  expect([document.places.length, document.gaps]).toEqual([6, undefined]);
  expect(placesOf(document)[3]).toEqual([{ slide: 4 }, expect.stringContaining('| 2003 | 2003 |')]);
});
