import { getResolvedPDFJS } from 'unpdf';
import { isSmall, type Painted, type Tick, ticksOf } from './drawn-ticks.js';
import {
  areaOf,
  type Box,
  boxOf,
  heightOf,
  IDENTITY,
  intersection,
  type Matrix,
  multiply,
  type Rules,
  union,
  widthOf,
} from './geometry.js';
import type { Page } from './open.js';
import { addRule, addRules, shapesOf } from './paths.js';
import { type Glyph, Pen, PLAIN, type TextStyle } from './pen.js';
import { symbolFontOf } from './symbol-fonts.js';

/** What a page paints. */
export interface Drawing {
  rules: Rules;
  images: Box[];
  /** One of them has too many pixels to be decoded here. */
  hasImage: boolean;
  glyphs: Glyph[];
  /** Glyphs that are not painted, as in the text layer of a scan. */
  invisible: number;
  /** The corners and curves of shapes that are more than a box, as letters are that were turned into outlines. */
  outlines: number;
  hasPattern: boolean;
  hasBrokenFont: boolean;
  /** Checkboxes and radio buttons of a flattened or printed form. */
  ticks: Tick[];
  /** The text that each annotation shows, by its id. */
  appearances: Map<string, Glyph[]>;
}

interface State extends TextStyle {
  matrix: Matrix;
  clip: Box;
  /** Of a small square form that is being painted. */
  tick?: { box: Box; hasBorder: boolean; isChecked: boolean };
}

/**
 * Decoding a scan takes up to a second, only to learn where it lies. So the file is opened with this `maxImageSize`, and
 * PDF.js leaves larger images out. An image fills the unit square, so it shows as a scale under which nothing is painted.
 */
export const LARGEST_DECODED = 1024;
const SMALLEST_IMAGE_AREA = 200;
const UNIT = [0, 0, 1, 1];

let names: Map<number, string> | undefined;

export async function drawingOf(page: Page, view: Matrix, bounds: Box): Promise<Drawing> {
  names ??= new Map(Object.entries((await getResolvedPDFJS()).OPS).map(([name, code]) => [code as number, name]));
  const { fnArray, argsArray } = await page.getOperatorList();
  const painter = new Painter(page, { ...PLAIN, matrix: view, clip: bounds });
  for (const [index, code] of fnArray.entries()) painter.follow(names.get(code) ?? '', argsArray[index] ?? []);
  painter.follow('restore', []);
  painter.drawing.ticks.push(...ticksOf(painter.smallShapes));
  return painter.drawing;
}

// biome-ignore lint/suspicious/noExplicitAny: PDF.js gives no types for the arguments of its operators
type Arguments = any[];

class Painter {
  readonly drawing: Drawing = {
    rules: { level: [], upright: [] },
    images: [],
    hasImage: false,
    glyphs: [],
    invisible: 0,
    outlines: 0,
    hasPattern: false,
    hasBrokenFont: false,
    ticks: [],
    appearances: new Map(),
  };
  readonly smallShapes: Painted[] = [];
  private readonly saved: State[] = [];
  private readonly pen = new Pen();
  private state: State;
  private isClipping = false;
  private isScaleUnused = false;
  private appearance?: Glyph[];

  constructor(
    private readonly page: Page,
    private readonly start: State,
  ) {
    this.state = { ...start };
  }

  follow(name: string, args: Arguments): void {
    const { state, drawing } = this;
    if (name === 'save') this.saved.push({ ...state });
    else if (name === 'restore') this.restore();
    else if (name === 'transform') this.transform(args as Matrix);
    else if (name === 'clip' || name === 'eoClip') this.isClipping = true;
    else if (name === 'constructPath') this.path(names?.get(args[0]) ?? '', args[1]?.[0] ?? []);
    else if (name === 'paintFormXObjectBegin') this.beginForm(args[0] ?? IDENTITY, args[1]);
    else if (name === 'paintFormXObjectEnd') this.endForm();
    else if (name === 'shadingFill') this.isScaleUnused = false;
    else if (name === 'setFillColorN') drawing.hasPattern ||= args[0] === 'TilingPattern';
    else if (name.startsWith('paint') && name.includes('Image')) this.image(true);
    else if (name === 'beginAnnotation') {
      this.restore();
      this.state = { ...this.start, matrix: multiply(multiply(this.start.matrix, args[2]), args[3]) };
      this.appearance = [];
      drawing.appearances.set(args[0], this.appearance);
    } else this.followText(name, args);
  }

  private followText(name: string, args: Arguments): void {
    const { state, pen, drawing } = this;
    if (name === 'showText') {
      pen.show(args[0], state, state.matrix, this.appearance ?? drawing.glyphs);
      if (state.isInvisible) drawing.invisible += args[0].length;
      if (state.tick && args[0].length > 0) state.tick.isChecked = true;
      drawing.hasBrokenFont ||= state.isFontBroken && !this.appearance;
      this.isScaleUnused = false;
    } else if (name === 'beginText') pen.start();
    else if (name === 'setTextMatrix') pen.start(args[0]);
    else if (name === 'nextLine') pen.move(0, -state.leading);
    else if (name === 'moveText' || name === 'setLeadingMoveText') {
      pen.move(args[0], args[1]);
      if (name !== 'moveText') state.leading = -args[1];
    } else if (name === 'setFont') {
      // A font that failed to load is kept as its error message.
      const font = this.page.commonObjs.has(args[0]) ? this.page.commonObjs.get(args[0]) : undefined;
      state.isFontBroken = typeof font === 'string';
      state.symbolFont = symbolFontOf(font?.name);
      state.unit = font?.fontMatrix?.[0] ?? PLAIN.unit;
      state.size = args[1];
    } else if (name === 'setLeading') state.leading = args[0];
    else if (name === 'setCharSpacing') state.charSpacing = args[0];
    else if (name === 'setWordSpacing') state.wordSpacing = args[0];
    else if (name === 'setHScale') state.stretch = args[0] / 100;
    else if (name === 'setTextRise') state.rise = args[0];
    else if (name === 'setTextRenderingMode') state.isInvisible = args[0] === 3;
  }

  private restore(): void {
    if (this.isScaleUnused) this.image();
    this.state = this.saved.pop() ?? this.state;
  }

  private transform(by: Matrix): void {
    const matrix = multiply(this.state.matrix, by);
    const isLarge = Math.abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]) >= SMALLEST_IMAGE_AREA;
    // Some programs undo an image's scale instead of restoring the state.
    if (this.isScaleUnused && !isLarge) this.image();
    this.state.matrix = matrix;
    this.isScaleUnused = isLarge;
  }

  private image(isDecoded = false): void {
    const box = intersection(boxOf(this.state.matrix, UNIT), this.state.clip);
    this.isScaleUnused = false;
    if (areaOf(box) === 0) return;
    // TeX draws its rules as images of one pixel.
    addRule(box, 1.5, this.drawing.rules);
    this.drawing.images.push(box);
    this.drawing.hasImage ||= !isDecoded && areaOf(box) > areaOf(this.start.clip) / 10;
  }

  private path(paint: string, path: ArrayLike<number>): void {
    const { state, drawing } = this;
    const shapes = shapesOf(path, state.matrix);
    if (this.isClipping && shapes.length > 0)
      state.clip = intersection(state.clip, shapes.map(({ box }) => box).reduce(union));
    this.isClipping = false;
    if (paint === 'endPath') return;
    this.isScaleUnused = false;
    const isStroked = /stroke/i.test(paint);
    for (const shape of shapes) {
      if (shape.points.length > 6 || shape.curves.size > 0) drawing.outlines += shape.points.length;
      if (state.tick) {
        if (widthOf(shape.box) < 0.8 * widthOf(state.tick.box)) state.tick.isChecked = true;
        else state.tick.hasBorder = true;
      } else if (!this.appearance && overlaps(shape.box, state.clip)) {
        addRules(shape, isStroked, drawing.rules);
        if (isSmall(shape)) this.smallShapes.push({ ...shape, isStroked });
      }
    }
  }

  private beginForm(matrix: Matrix, bounds: Iterable<number> | null): void {
    this.saved.push(this.state);
    this.state = { ...this.state, matrix: multiply(this.state.matrix, matrix) };
    this.isScaleUnused = false;
    if (!bounds) return;
    const box = boxOf(this.state.matrix, bounds);
    const [width, height] = [widthOf(box), heightOf(box)];
    this.state.clip = intersection(this.state.clip, box);
    if (!this.appearance && width >= 6 && width <= 30 && Math.abs(width - height) <= 2)
      this.state.tick = { box, hasBorder: false, isChecked: false };
  }

  private endForm(): void {
    const { tick } = this.state;
    this.restore();
    if (tick?.hasBorder && tick !== this.state.tick) this.drawing.ticks.push(tick);
  }
}

function overlaps(a: Box, b: Box): boolean {
  const { left, top, right, bottom } = intersection(a, b);
  return right - left > -2 && bottom - top > -2;
}
