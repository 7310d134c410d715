import { PDFDocument, PDFName, PDFString, StandardFonts } from 'pdf-lib';
import sharp from 'sharp';
import { readAs } from './documents.js';

/** A PDF with one page of 600 × 800 points for each function. `text` counts `y` from the top, and gives its right end. */
export async function drawnPdf(...pages) {
  const pdf = await PDFDocument.create();
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  for (const draw of pages) {
    const page = pdf.addPage([600, 800]);
    const text = (words, x, y, size = 10) => {
      page.drawText(words, { x, y: 800 - y, size, font });
      return x + [...words].reduce((sum, letter) => sum + font.widthOfTextAtSize(letter, size), 0);
    };
    const line = (x0, y0, x1, y1) =>
      page.drawLine({ start: { x: x0, y: 800 - y0 }, end: { x: x1, y: 800 - y1 }, thickness: 0.5 });
    const rows = (cells, xs, top, step = 16) => {
      for (const [row, texts] of cells.entries())
        for (const [column, words] of texts.entries()) if (words) text(words, xs[column], top + row * step);
    };
    const image = async (x, y, width, height, png) =>
      page.drawImage(await pdf.embedPng(png ?? (await plain(64, 64).png().toBuffer())), { x, y, width, height });
    const annotate = (entries) => page.node.addAnnot(pdf.context.register(pdf.context.obj(entries)));
    const raw = (content, entries) =>
      page.node.addContentStream(pdf.context.register(pdf.context.stream(content, entries)));
    await draw({ pdf, page, text, line, rows, image, annotate, raw });
  }
  return Buffer.from(await pdf.save({ useObjectStreams: false }));
}

export const readDrawn = async (draw, options) => readAs('a.pdf', await drawnPdf(draw), options);
export const linesDrawn = async (draw) => (await readDrawn(draw)).text.split('\n').slice(1);

export const plain = (width, height, background = 'gray') =>
  sharp({ create: { width, height, channels: 4, background } });

/** The share of an image that is dark. */
export async function inkOf({ bytes }) {
  const pixels = await sharp(bytes).greyscale().raw().toBuffer();
  let dark = 0;
  for (let at = 0; at < pixels.length; at += 7) if (pixels[at] < 160) dark += 7;
  return dark / pixels.length;
}

/** Gives the page a font `/X` that has no Unicode map. */
export function addUnmappedFont(page) {
  const { context } = page.doc;
  const CIDSystemInfo = { Registry: PDFString.of('Adobe'), Ordering: PDFString.of('Identity'), Supplement: 0 };
  const face = {
    Subtype: 'CIDFontType2',
    BaseFont: 'X',
    CIDSystemInfo,
    FontDescriptor: { FontName: 'X', Flags: 4 },
  };
  const font = { Type: 'Font', Subtype: 'Type0', BaseFont: 'X', Encoding: 'Identity-H', DescendantFonts: [face] };
  page.node.setFontDictionary(PDFName.of('X'), context.register(context.obj(font)));
}
