import PQueue from 'p-queue';
import { createIsomorphicCanvasFactory, getResolvedPDFJS } from 'unpdf';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { imageOfPixels, scaleFor } from '../pictures/images.js';
import type { Image } from '../reader.js';
import { survivingPrefetch } from './damage.js';
import { type Box, boxOf, heightOf, type Matrix, widthOf } from './geometry.js';
import { openPdf, type Page, type Pdf } from './open.js';
import { MAX_IMAGE_PIXELS, Unpacking } from './unpacking.js';

const DOTS_PER_POINT = 250 / 72;
/** Of all files. PDF.js draws on this thread, so more at once would only take more memory. */
const queue = new PQueue({ concurrency: 1 });

export interface View {
  /** Default: the whole page. */
  box?: Box;
  /** Default: the page's own. */
  rotation?: number;
  /** The page is known to have an image. */
  hasImage: boolean;
  /** Draws all but the page's text, so what lies under a stamp shows too. */
  isTextHidden?: boolean;
  /** PDF rectangles to paint white. */
  covered?: number[][];
}

interface RenderTask {
  promise: Promise<void>;
  _internalRenderTask: { operatorList: { fnArray: number[] } };
}

/** Draws the pages of one file, which it opens when the first is needed. */
export class Renderer {
  private pdf?: Promise<Pdf>;
  private readonly unpacking = new Unpacking(true);

  constructor(private readonly bytes: Uint8Array) {}

  draw(number: number, view: View): Promise<Image> {
    return queue.add(async () => {
      this.unpacking.startStep();
      try {
        return await survivingPrefetch(async () => {
          this.pdf ??= this.open();
          const pdf = await this.pdf;
          // Images that several pages share would stay in memory.
          return render(await pdf.getPage(number), view).finally(() => pdf.cleanup().catch(() => {}));
        });
      } catch (error) {
        throw new Error(t`cannot be drawn (${messageOf(error)}). Print it to a new PDF, or give it as an image.`);
      } finally {
        this.unpacking.check();
      }
    });
  }

  async close(): Promise<void> {
    await (await this.pdf?.catch(() => undefined))?.loadingTask.destroy();
  }

  private async open(): Promise<Pdf> {
    const CanvasFactory = await createIsomorphicCanvasFactory(() => import('@napi-rs/canvas'));
    return openPdf(this.bytes, this.unpacking, {
      CanvasFactory,
      useSystemFonts: false,
      maxImageSize: MAX_IMAGE_PIXELS,
    });
  }
}

async function render(page: Page, view: View): Promise<Image> {
  const rotation = view.rotation ?? page.rotate;
  const whole = page.getViewport({ scale: 1, rotation });
  const box = view.box ?? { left: 0, top: 0, right: whole.width, bottom: whole.height };
  // A scanner that states no resolution makes a small page of many pixels.
  const wanted = Math.max(DOTS_PER_POINT, 1600 / Math.max(whole.width, whole.height));
  const scale = wanted * scaleFor(widthOf(box) * wanted, heightOf(box) * wanted);
  const [width = 1, height = 1] = [widthOf(box), heightOf(box)].map((side) => Math.max(1, Math.floor(side * scale)));
  const canvas = (await import('@napi-rs/canvas')).createCanvas(width, height);
  const viewport = page.getViewport({ scale, rotation, offsetX: -box.left * scale, offsetY: -box.top * scale });
  const { showText } = (await getResolvedPDFJS()).OPS;
  // The filter is given only an index, into a list that PDF.js does not offer.
  const operationsFilter = (index: number): boolean =>
    !view.isTextHidden || task._internalRenderTask.operatorList.fnArray[index] !== showText;
  const task = page.render({ canvas, viewport, operationsFilter } as unknown as Parameters<
    Page['render']
  >[0]) as unknown as RenderTask;
  await task.promise;
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  for (const rectangle of view.covered ?? []) {
    const cover = boxOf(viewport.transform as Matrix, rectangle);
    context.fillRect(cover.left - 1, cover.top, widthOf(cover) + 2, heightOf(cover));
  }

  // PDF.js only warns of what it cannot draw, and a blank page would pass for one with no text.
  const images = [...page.objs, ...page.commonObjs].filter(([id]) => /(^|_)(img|mask)_/.test(id));
  if (images.some(([, image]) => !image)) throw new Error(t`an image in it is damaged`);
  if (view.hasImage && images.length === 0)
    throw new Error(t`an image in it has more than ${MAX_IMAGE_PIXELS / 1e6} million pixels, or is missing`);
  // A copy, because the canvas frees these bytes when it is collected, even while they are being encoded.
  const pixels = Buffer.from(canvas.data());
  if (images.length === 0 && pixels.every((value) => value === 255))
    throw new Error(t`it comes out blank, as when a font is missing`);
  return imageOfPixels(pixels, width, height);
}
