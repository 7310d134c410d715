import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { DocumentWriter } from '../document-writer.js';
import { tooMany } from '../limits.js';
import { NOT_READ } from '../markup.js';
import { encode, type Frame, frameOf, throwDamaged } from '../pictures/images.js';
import type { Place } from '../place.js';
import type { Reader } from '../reader.js';

const MAX_PAGES = 2000;
/** A model shrinks an image to about this height, so a long screenshot is read in slices. */
const SLICE_HEIGHT = 1600;

export const imageDocument: Reader = async (bytes, context) => {
  const writer = new DocumentWriter(context);
  const first = await frameOf(bytes);
  if (first.format !== 'tiff' || first.pages === 1) {
    writer.add(await standInsOf(first, writer));
    if (first.pages > 1) writer.addGap(t`has several frames, and only the first was read. Give the others as images.`);
    return writer.finish();
  }
  if (first.pages > MAX_PAGES) throw tooMany(MAX_PAGES, t`pages`);
  for (let page = 1; page <= first.pages; page++) {
    context.signal?.throwIfAborted();
    const text = await frameOf(bytes, page - 1)
      .then((frame) => standInsOf(frame, writer, { page }))
      .catch((error) => {
        writer.addGap(messageOf(error), { page });
        return NOT_READ;
      });
    writer.add(text, { place: { page }, label: `[page ${page}]\n` });
  }
  return writer.finish();
};

async function standInsOf(frame: Frame, writer: DocumentWriter, place?: Place): Promise<string> {
  const { open, width, format } = frame;
  const cuts = await cutsOf(frame);
  const slices = cuts.slice(1).map((bottom, index) => {
    const top = cuts[index] as number;
    const area = { left: 0, top, width, height: bottom - top };
    const draw = () => encode(cuts.length > 2 ? open().extract(area) : open(), width, area.height, format === 'jpeg');
    return writer.picture({ id: `page ${place?.page ?? 1}, from ${top}`, draw }, { isWhole: true, place });
  });
  return slices.join('\n');
}

/** Where its slices start and end, between lines of text. It decodes the whole image, and so finds any damage. */
async function cutsOf({ open, width, height }: Frame): Promise<number[]> {
  const step = Math.max(SLICE_HEIGHT, Math.round(1.4 * width));
  const isLong = height > 2 * step;
  const narrow = Math.min(width, 256);
  const pixels = await open()
    .flatten({ background: 'white' })
    .resize(narrow, isLong ? height : Math.min(height, 256), { fit: 'fill' })
    .greyscale()
    .raw()
    .toBuffer()
    .catch(throwDamaged);
  const inkOf = (row: number): number =>
    pixels
      .subarray(row * narrow, (row + 4) * narrow)
      .reduce((sum, value, index, all) => sum + (index % narrow ? Math.abs(value - (all[index - 1] as number)) : 0), 0);
  const cuts = [0];
  for (let end = step; isLong && end < height - step / 4; end = (cuts.at(-1) as number) + step) {
    const inks = Array.from({ length: 300 }, (_, up) => inkOf(end - up));
    cuts.push(end - inks.indexOf(Math.min(...inks)) + 2);
  }
  return [...cuts, height];
}
