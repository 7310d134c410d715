import { constants, deflateRawSync, deflateSync } from 'node:zlib';
import { PDFName } from 'pdf-lib';
import { expect, test } from 'vitest';
import { Unpacking } from '../../src/sources/pdf/unpacking.js';
import { readDrawn } from '../support/pdfs.js';

const MEGABYTE = 1024 * 1024;
const LIMIT = 'unpacks to more than 128 MB in one page or part, which is the limit.';
const block = deflateRawSync(Buffer.alloc(MEGABYTE, ' '), { finishFlush: constants.Z_FULL_FLUSH });
const BOMB = Buffer.concat([Buffer.from([0x78, 0x9c]), ...Array(3000).fill(block)]);
const streamOf = (entries = {}) => ({ dict: { get: (key) => entries[key] } });

test('a stream that unpacks to 3 GB through two filters is refused', async () => {
  const reading = readDrawn(({ raw }) => raw(deflateSync(BOMB), { Filter: ['FlateDecode', 'FlateDecode'] }));
  await expect(reading).rejects.toThrow(LIMIT);
});

test('so is one whose error PDF.js passes over, in a decoder of its own', async () => {
  const reading = readDrawn(({ pdf: { context }, page, raw }) => {
    const DecodeParms = { Predictor: 12, Columns: 200 * MEGABYTE };
    const form = { Subtype: 'Form', BBox: [0, 0, 1, 1], Filter: 'FlateDecode', DecodeParms };
    page.node.setXObject(PDFName.of('F'), context.register(context.stream(deflateSync('\0q Q'), form)));
    raw('/F Do');
  });
  await expect(reading).rejects.toThrow(LIMIT);
});

test('the streams of a page count together, and so do the pages', () => {
  const page = new Unpacking();
  page.grow(streamOf(), 100 * MEGABYTE);
  expect(() => page.grow(streamOf(), 100 * MEGABYTE)).toThrow(LIMIT);
  const file = new Unpacking();
  const readPages = (count) => {
    for (let done = 0; done < count; done++) {
      file.startStep();
      file.grow(streamOf(), 100 * MEGABYTE);
    }
  };
  readPages(10);
  expect(() => readPages(1)).toThrow('unpacks to more than 1,024 MB in all');
});

test('a large scan has room for its pixels while it is drawn, and no more', () => {
  const scan = streamOf({ Width: 7016, Height: 9921 });
  const drawing = new Unpacking(true);
  drawing.grow(scan, 7016 * 9921 * 4);
  expect(() => drawing.grow(scan, 500 * MEGABYTE)).toThrow(LIMIT);
  expect(() => new Unpacking().grow(scan, 200 * MEGABYTE)).toThrow(LIMIT);
});
