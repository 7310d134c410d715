import { checkbox, comment, inserted } from '../markup.js';
import type { Drawing } from './drawing.js';
import { type Box, boxOf, finderOf, heightOf, holds, type Matrix, overlapOf } from './geometry.js';
import type { Glyph } from './pen.js';
import { centreOf, type Run } from './runs.js';

/** What is used of PDF.js's annotation data. */
export interface Annotation {
  id: string;
  subtype: string;
  rect: number[];
  annotationFlags: number;
  quadPoints?: Float32Array;
  contentsObj?: { str: string };
  titleObj?: { str: string };
  file?: { filename: string; content: Uint8Array | null };
  fieldType?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  exportValue?: string;
  buttonValue?: string;
  checkBox?: boolean;
  radioButton?: boolean;
  pushButton?: boolean;
  password?: boolean;
  options?: { exportValue: string; displayValue: string }[];
}

const HIDDEN = 2;
const FIELD_SIZE = 10;
/** A pop-up repeats its parent's text. */
const SILENT = ['Widget', 'Link', 'Popup', 'FreeText', 'Stamp', 'Watermark'];
/** More are the points of a chart. */
const MAX_TICKS = 300;

export const isShown = ({ annotationFlags }: Annotation): boolean => !(annotationFlags & HIDDEN);

export function strikeOutsOf(annotations: Annotation[], view: Matrix): Box[] {
  return annotations.filter(({ subtype }) => subtype === 'StrikeOut').flatMap((one) => boxesOf(one, view));
}

/** One for each line of the text that it marks. */
function boxesOf({ quadPoints, rect }: Annotation, view: Matrix): Box[] {
  if (!quadPoints?.length) return [boxOf(view, rect)];
  return Array.from({ length: quadPoints.length >> 3 }, (_, index) =>
    boxOf(
      view,
      [0, 1, 6, 7].map((at) => quadPoints[index * 8 + at] ?? 0),
    ),
  );
}

export function looseRun(text: string, box: Box): Run {
  const size = Math.max(4, Math.min(FIELD_SIZE, heightOf(box)));
  // The text of a tall field starts at its top.
  const y = box.top + (heightOf(box) > 36 ? size : heightOf(box) / 2) + 0.3 * size;
  const right = Math.min(box.right, box.left + text.length * size * 0.5);
  return { text, left: box.left, right, y, size, before: '\n', isLoose: true };
}

/** The page's runs, with its form values, typed text, stamps and comments. */
export function withAnnotations(runs: Run[], annotations: Annotation[], drawing: Drawing, view: Matrix): Run[] {
  const runsIn = finderOf(runs, ({ y }) => y);
  const loose: Run[] = [];
  const replaced = new Set<Run>();
  const fields = annotations.filter(({ subtype }) => subtype === 'Widget').map(({ rect }) => boxOf(view, rect));
  for (const { box, isChecked } of drawing.ticks.length > MAX_TICKS ? [] : drawing.ticks) {
    // A field that lies over a box says what is in it.
    if (fields.some((field) => holds(field, [(box.left + box.right) / 2, (box.top + box.bottom) / 2]))) continue;
    const near = runsIn(box.top, box.bottom + 3);
    const inside = near.filter((run) => holds(box, centreOf(run)));
    // A box with a letter in it is a small text field, and one with no text beside it is an ornament.
    if (inside.some(({ text }) => !/^[^\p{L}\p{N}]$|^x$/iu.test(text)) || near.length === inside.length) continue;
    for (const run of inside) replaced.add(run);
    loose.push({ ...looseRun(checkbox(isChecked || inside.length > 0), box), isTick: true });
  }
  for (const one of annotations) {
    const [box, shown] = [boxOf(view, one.rect), shownText(drawing.appearances.get(one.id))];
    const contents = one.contentsObj?.str.replace(/\r\n?/g, '\n').trim() ?? '';
    if (one.subtype === 'Widget') {
      const [text, isTick] = [fieldText(one, shown), one.checkBox || one.radioButton];
      if (text) loose.push({ ...looseRun(text, box), isTick, name: one.alternativeText || one.fieldName });
    } else if (one.subtype === 'FreeText' || one.subtype === 'Watermark') {
      if (contents || shown) loose.push(looseRun(contents || shown, box));
    } else if (one.subtype === 'Stamp') {
      const text = [...new Set([shown, contents])].join(' ').trim();
      if (text) loose.push(looseRun(`[stamp: ${text}]`, box));
    } else if (contents && !SILENT.includes(one.subtype)) {
      const text = one.subtype === 'Caret' ? inserted(contents) : comment(contents, one.titleObj?.str);
      const end = boxesOf(one, view).at(-1) ?? box;
      const about = runsIn(end.top, end.top + Math.min(heightOf(end), 24) + 3)
        .sort((a, b) => Math.min(0, overlapOf(a, end)) - Math.min(0, overlapOf(b, end)) || a.left - b.left)
        .at(-1);
      if (about) about.text += ` ${text}`;
      else loose.push(looseRun(text, box));
    }
  }
  return [...runs.filter((run) => !replaced.has(run)), ...loose];
}

function fieldText(field: Annotation, shown: string): string {
  const { fieldValue: value, options = [] } = field;
  if (field.checkBox) return checkbox(!!value && value !== 'Off' && value === field.exportValue);
  if (field.radioButton) return checkbox(!!value && value !== 'Off' && value === field.buttonValue);
  if (field.pushButton || field.password) return '';
  if (field.fieldType === 'Sig') return shown && `[signature: ${shown}]`;
  const labels = new Map(options.map(({ exportValue, displayValue }) => [exportValue, displayValue]));
  const text = [value ?? []].flat().map((one) => labels.get(one) ?? one);
  return text.join(', ').replace(/\r\n?/g, '\n').trim() || (field.fieldType === 'Tx' ? shown : '');
}

function shownText(glyphs: Glyph[] = []): string {
  const isApart = (glyph: Glyph, last = glyph): boolean => Math.abs(glyph.y - last.y) > 4 && glyph.left < last.left;
  return glyphs
    .map((glyph, index) => (isApart(glyph, glyphs[index - 1]) ? ' ' : '') + glyph.text)
    .join('')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}
