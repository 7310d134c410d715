import type { Drawing } from './drawing.js';
import { areaOf, type Box, heightOf, holds, intersection, union, widthOf } from './geometry.js';
import { centreOf, lengthOf, type Run } from './runs.js';

/** In characters. More text than this in the body of a page is not a stamp. */
const LONGEST_STAMP = 60;
/** In points. A smaller picture is an icon, and gets no mark. */
const SMALLEST_MARKED = 48;
const MAX_PICTURES = 200;
const UNDECODED = /[\p{Cc}\p{Co}\p{Cn}\ufffd]/gu;
/** The numbers of glyphs, taken for Unicode, run through scripts that no one font mixes. */
const SCRIPTS =
  'Armenian Syriac Thaana Bengali Gujarati Oriya Tamil Telugu Kannada Malayalam Lao Tibetan Myanmar Ethiopic Cans Khmer'
    .split(' ')
    .map((name) => new RegExp(`\\p{sc=${name}}`, 'u'));

/** The runs in fonts that do not say which letters their glyphs are. A font of a few symbols is not counted. */
export function garbledOf(runs: Run[]): Set<Run> {
  const texts = new Map<string | undefined, string>();
  for (const { font, text } of runs) texts.set(font, (texts.get(font) ?? '') + text);
  const fonts = new Set<string | undefined>();
  for (const [font, text] of texts) {
    const undecoded = text.match(UNDECODED)?.length ?? 0;
    const isSymbols = new Set(text).size < 8 && texts.size > 1 && !text.includes('\0\0\0\0');
    const isMixed = /[\u0530-\u17ff]/.test(text) && SCRIPTS.filter((script) => script.test(text)).length > 3;
    if (isMixed || (!isSymbols && undecoded > 1 && undecoded > 0.08 * text.length)) fonts.add(font);
  }
  return new Set(runs.filter(({ font }) => fonts.has(font)));
}

export interface Pictures {
  /** The page's text is in its pixels. */
  isScan: boolean;
  /** Beside its text. */
  large: Box[];
  small: Box[];
}

export function picturesOf(runs: Run[], drawing: Drawing, page: Box): Pictures {
  const [width, height] = [widthOf(page), heightOf(page)];
  const images = joinImages(drawing.images).filter((box) => Math.min(widthOf(box), heightOf(box)) > 6);
  const middle = { left: 0.06 * width, top: 0.1 * height, right: 0.94 * width, bottom: 0.9 * height };
  const body = runs.filter((run) => !run.isTurned && holds(middle, centreOf(run)));
  const textOn = (box: Box): number => lengthOf(body.filter((run) => holds(box, centreOf(run))));
  const scan = { isScan: true, large: [], small: [] };
  if (runs.length === 0 && (images.length > 0 || drawing.outlines > 20 || drawing.hasPattern)) return scan;

  // Slides often have a few words on a photograph, and paper seldom does.
  const isPaper =
    height > width || Math.abs(width / height - Math.SQRT2) < 0.02 || Math.abs(width / height - 1.294) < 0.02;
  const isBare = lengthOf(body) <= (isPaper ? LONGEST_STAMP : 0);
  const hasTextLayer = drawing.invisible > 0.5 * lengthOf(runs) && drawing.invisible > 0;
  const isCovered = images.some((box) => areaOf(box) > 0.7 * areaOf(page));
  if (isBare && !hasTextLayer && (isCovered || drawing.outlines > 1000)) return scan;

  const shown = images.filter(
    (box) => textOn(box) <= (areaOf(box) > 0.7 * areaOf(page) || hasTextLayer ? 0 : LONGEST_STAMP),
  );
  const isLarge = (box: Box): boolean =>
    (areaOf(box) >= areaOf(page) / 4 && !(hasTextLayer && areaOf(box) > 0.7 * areaOf(page))) ||
    (body.length === 0 && !hasTextLayer && holds(middle, [box.left + widthOf(box) / 2, box.top + heightOf(box) / 2]));
  const marked = shown.filter((box) => Math.min(widthOf(box), heightOf(box)) >= SMALLEST_MARKED || isLarge(box));
  return { isScan: false, large: marked.filter(isLarge), small: marked.filter((box) => !isLarge(box)) };
}

/** Printers cut a picture into strips or tiles, and scanners into layers of the same size. */
function joinImages(images: Box[]): Box[] {
  const joined: Box[] = [];
  for (let box of images) {
    for (let last = joined.at(-1); last && (joined.length >= MAX_PICTURES || isOne(last, box)); last = joined.at(-1)) {
      box = union(last, box);
      joined.pop();
    }
    joined.push(box);
  }
  return joined;
}

function isOne(a: Box, b: Box): boolean {
  const [shared, whole] = [intersection(a, b), areaOf(union(a, b))];
  if (shared.right - shared.left < -1 || shared.bottom - shared.top < -1) return false;
  const isTile = areaOf(shared) < 0.5 * Math.min(areaOf(a), areaOf(b)) && areaOf(a) + areaOf(b) > 0.9 * whole;
  return isTile || areaOf(shared) > 0.9 * whole;
}
