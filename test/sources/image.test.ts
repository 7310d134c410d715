import sharp from 'sharp';
import { describe, expect, test, vi } from 'vitest';
import { Renderer } from '../../src/sources/pdf/render.js';
import { imageOf } from '../../src/sources/pictures/images.js';
import { readingOf, textOfReading } from '../../src/sources/pictures/ocr-words.js';
import { tesseractText } from '../../src/sources/pictures/tesseract.js';
import { placesOf, readAs, testWith } from '../support/documents.js';
import { drawnPdf, inkOf, plain } from '../support/pdfs.js';

const sizeOf = async ({ bytes }) => {
  const { width, height } = await sharp(bytes).metadata();
  return `${width}×${height}`;
};
const transcriber = async (picture) => ({ text: await sizeOf(await picture.draw()) });

/** Black, with 24 bits a pixel. */
function bitmap(width, height, pixelBytes = width * height * 3) {
  const file = Buffer.alloc(54 + pixelBytes);
  file.write('BM');
  for (const [at, value] of [
    [2, file.length],
    [10, 54],
    [14, 40],
    [18, width],
    [22, height],
    [26, 0x180001],
  ])
    file.writeUInt32LE(value, at);
  return file;
}

describe('an image', () => {
  test.each(['png', 'jpeg', 'gif', 'webp', 'avif', 'tiff', 'bmp'])('is known by its bytes: %s', async (format) => {
    const bytes = format === 'bmp' ? bitmap(32, 16) : await plain(32, 16, 'black').toFormat(format).toBuffer();
    const image = await imageOf(bytes);
    expect([await sizeOf(image), Math.round(await inkOf(image))]).toEqual(['32×16', 1]);
  });

  test('is upright, on white, and no larger than a model takes', async () => {
    const turned = await plain(32, 16).withMetadata({ orientation: 6 }).jpeg().toBuffer();
    expect(await sizeOf(await imageOf(turned))).toBe('16×32');
    expect(await inkOf(await imageOf(await plain(8, 8, '#00000000').png().toBuffer()))).toBe(0);
    expect(await sizeOf(await imageOf(await plain(15_800, 20).png().toBuffer()))).toBe('7900×10');
  });

  test('that is long is read in slices', async () => {
    const { text } = await readAs('a.png', await plain(20, 4000).png().toBuffer(), { transcriber });
    expect(text).toBe('20×1602\n20×1602\n20×796');
  });

  test('has a place for each page of a TIFF', async () => {
    const raw = { width: 8, height: 12, channels: 3, pageHeight: 6 };
    const document = await readAs('a.tif', await sharp(Buffer.alloc(288), { raw }).tiff().toBuffer(), { transcriber });
    expect(placesOf(document)).toEqual([
      [{ page: 1 }, '8×6'],
      [{ page: 2 }, '8×6'],
    ]);
  });

  test.each([
    ['is not a PNG, JPEG', async () => '<html>'],
    ['is a HEIC picture', async () => '\0\0\0\x18ftypheic\0\0\0\0mif1heic'],
    ['is an EMF or WMF drawing', async () => Buffer.from('d7cdc69a0000', 'hex')],
    ['is a damaged picture', async () => (await plain(300, 300).png().toBuffer()).subarray(0, 200)],
    ['is a damaged picture (it is cut short)', async () => bitmap(32, 16, 100)],
    ['is a picture of 40000 × 40000 pixels', async () => bitmap(40_000, 40_000, 100)],
  ])('is refused though nothing can transcribe: %s', async (problem, content) => {
    await expect(readAs('a.png', await content())).rejects.toThrow(problem);
  });
});

describe('tesseract', () => {
  testWith('tesseract', 'reads a sideways table with a grid, drawn in a font that is not embedded', async () => {
    vi.stubEnv('OPENCLAW_OCR_LANGUAGES', 'eng');
    const cells = [
      ['Item', 'Debit', 'Credit'],
      ['Rent', '900', ''],
      ['Salary', '', '2400'],
      ['Total', '900', '2400'],
    ];
    const grid = ({ rows, line }) => {
      rows(cells, [20, 80, 140], 20);
      for (const y of [8, 24, 40, 56, 72]) line(15, y, 185, y);
      for (const x of [15, 75, 135, 185]) line(x, 8, x, 72);
    };
    const renderer = new Renderer(await drawnPdf(grid));
    const box = { left: 720, top: 0, right: 800, bottom: 190 };
    const image = await renderer.draw(1, { box, rotation: 90, hasImage: false }).finally(() => renderer.close());
    expect(await tesseractText(image)).toEqual({ text: cells.map((row) => `| ${row.join(' | ')} |`).join('\n') });
  });

  testWith('tesseract', 'names a language that it lacks', async () => {
    vi.stubEnv('OPENCLAW_OCR_LANGUAGES', 'eng+xyz');
    const { problem } = await tesseractText(await imageOf(bitmap(8, 8)));
    expect(problem).toMatch(/no data for xyz.*model\.vision/);
  });

  test('puts no spaces between Han characters, marks a doubtful line, and drops specks', () => {
    const word = (line, left, confidence, text) =>
      [5, 1, 1, 1, line, 1, left, 40 * line, 30, 20, confidence, text].join('\t');
    const words = [
      word(1, 0, 95, '清水'),
      word(1, 35, 95, '寺'),
      word(1, 70, 95, 'Kyoto'),
      word(2, 0, 30, 'Npueetmup'),
      word(3, 0, 20, 'ee'),
    ];
    expect(textOfReading(readingOf(words.join('\n')))).toBe('清水寺 Kyoto\n[unclear: Npueetmup]');
  });
});
