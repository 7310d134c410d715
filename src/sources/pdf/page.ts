import { t } from '../../system/language.js';
import type { DocumentWriter } from '../document-writer.js';
import { pictureMark } from '../markup.js';
import { withAlignedTables } from './aligned-tables.js';
import { type Annotation, isShown, looseRun, strikeOutsOf, withAnnotations } from './annotations.js';
import { drawingOf } from './drawing.js';
import { type Box, finderOf, type Matrix } from './geometry.js';
import { cutRuns, markRuns } from './marks.js';
import type { Page } from './open.js';
import { placeValues } from './placing.js';
import type { Renderer } from './render.js';
import { withRuledTables } from './ruled-tables.js';
import { type Item, lengthOf, type Run, rotationOf, runsOf, textOf } from './runs.js';
import { garbledOf, picturesOf } from './scans.js';
import { withSymbols } from './symbol-fonts.js';

const undecodedFont = (): string =>
  t`has some text in a font that cannot be decoded. Give the page as an image, or run OCR on it.`;

export interface Output {
  writer: DocumentWriter;
  draw: Renderer['draw'];
}

export async function itemsOf(page: Page): Promise<Item[]> {
  return (await page.getTextContent()).items.filter((item) => 'str' in item);
}

/** The page's text, with stand-ins for its pictures. It is empty for a blank page. */
export async function pageText(
  page: Page,
  items: Item[],
  all: Annotation[],
  { writer, draw }: Output,
): Promise<string> {
  const place = { page: page.pageNumber };
  const rotation = rotationOf(items, page.rotate);
  const viewport = page.getViewport({ scale: 1, rotation });
  const { transform, width, height } = viewport;
  const [view, bounds] = [transform as Matrix, { left: 0, top: 0, right: width, bottom: height }];
  const drawing = await drawingOf(page, view, bounds);
  const annotations = all.filter(isShown);

  const drawn = withSymbols(runsOf(items, view), drawing.glyphs);
  const garbled = garbledOf(drawn);
  const lost = lengthOf([...garbled]);
  const isGarbled = lost > Math.min(200, 0.3 * lengthOf(drawn)) || (drawing.hasBrokenFont && drawn.length === 0);
  if (!isGarbled && (lost > 0 || drawing.hasBrokenFont)) writer.addGap(undecodedFont(), place);
  const legible = isGarbled
    ? clearOf(drawn, garbled)
    : drawn.map((run) => (garbled.has(run) ? { ...run, text: '\ufffd' } : run));

  // A form's own borders are not a drawing.
  if (annotations.some(({ subtype }) => subtype === 'Widget') && drawing.outlines < 1000) drawing.outlines = 0;
  const { isScan, large, small } = picturesOf(legible, drawing, bounds);
  const { hasImage } = drawing;
  // Text that is read from the file must not be read again from a picture of it.
  const isTextHidden = lost === 0 && !drawing.hasBrokenFont;
  const block = (text: string, box: Box): Run => ({ ...looseRun(text, box), right: box.right, isBlock: true });
  const pictures = isGarbled
    ? []
    : [
        ...small.map((box) => block(pictureMark(), box)),
        ...large.map((box, index) => {
          const picture = {
            id: `page ${place.page}, picture ${index}`,
            draw: () => draw(place.page, { box, rotation, hasImage, isTextHidden }),
          };
          return block(writer.picture(picture, { place }), box);
        }),
      ];

  const marked = markRuns(cutRuns(legible, drawing.glyphs, drawing.rules, strikeOutsOf(annotations, view)));
  const runs = withRuledTables(withAnnotations(marked, annotations, drawing, view), drawing.rules);
  const text = textOf(withAlignedTables(placeValues([...runs, ...pictures]), drawing.glyphs));
  if (!isScan && !isGarbled) return text;
  // The text that it has is kept too, since it is exact, and the picture may not be read.
  const covered = (isTextHidden ? [] : legible.filter(({ isTurned }) => !isTurned)).map(({ left, right, y, size }) => [
    ...viewport.convertToPdfPoint(left, y - 0.85 * size),
    ...viewport.convertToPdfPoint(right, y + 0.25 * size),
  ]);
  const whole = writer.picture(
    { id: `page ${place.page}`, draw: () => draw(place.page, { hasImage, isTextHidden, covered }) },
    { isWhole: true, place },
  );
  return text ? `${text}\n${whole}` : whole;
}

/** Leaves out each line that has garbled text. It is read whole from the picture. */
function clearOf(runs: Run[], garbled: Set<Run>): Run[] {
  const garbledIn = finderOf([...garbled], ({ y }) => y);
  return runs.filter((run) => !garbled.has(run) && garbledIn(run.y - run.size / 2, run.y + run.size / 2).length === 0);
}
