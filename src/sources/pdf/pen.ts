import { IDENTITY, type Matrix, multiply, pointOf } from './geometry.js';

export interface Glyph {
  text: string;
  left: number;
  right: number;
  y: number;
  /** Its width. */
  ems: number;
  symbolFont?: string;
}

export interface TextStyle {
  size: number;
  /** Of a glyph's width, in ems. */
  unit: number;
  charSpacing: number;
  wordSpacing: number;
  stretch: number;
  leading: number;
  rise: number;
  isInvisible: boolean;
  isFontBroken: boolean;
  symbolFont?: string;
}

export const PLAIN: TextStyle = {
  size: 0,
  unit: 0.001,
  charSpacing: 0,
  wordSpacing: 0,
  stretch: 1,
  leading: 0,
  rise: 0,
  isInvisible: false,
  isFontBroken: false,
};

/** A glyph, or a step back in thousandths of an em. */
export type Shown = { unicode: string; width: number; isSpace: boolean } | number;

/** Follows the text operators. PDF.js gives only the two ends of a stretch of text, and a line may strike a part of it. */
export class Pen {
  private line = IDENTITY;
  private x = 0;

  start(line: Matrix = IDENTITY): void {
    this.line = line;
    this.x = 0;
  }

  move(x: number, y: number): void {
    this.start(multiply(this.line, [1, 0, 0, 1, x, y]));
  }

  show(shown: Shown[], style: TextStyle, matrix: Matrix, glyphs: Glyph[]): void {
    const toPage = multiply(matrix, this.line);
    for (const one of shown) {
      if (typeof one === 'number') {
        this.x -= (one / 1000) * style.size * style.stretch;
        continue;
      }
      const width = one.width * style.unit * style.size * style.stretch;
      const [left, y] = pointOf(toPage, this.x, style.rise);
      glyphs.push({
        text: one.unicode,
        left,
        right: left + width * toPage[0],
        y,
        ems: one.width * style.unit,
        symbolFont: style.symbolFont,
      });
      this.x += width + (style.charSpacing + (one.isSpace ? style.wordSpacing : 0)) * style.stretch;
    }
  }
}
