import { fenceAfter, hasMarker } from '../system/markdown.js';

/** In characters. From here on a piece ends at the next paragraph or item, and at four times as much, anywhere. */
const PIECE_SIZE = 256 * 1024;

/** Gathers the lines that someone appended by hand into pieces, so that no amount of them is ever held whole. */
export class HandText {
  private lines: string[] = [];
  private size = 0;
  private fence: string | undefined;

  /** Gives the lines before this one, if they make a piece. */
  add(line: string): string[] | undefined {
    const piece = this.size >= PIECE_SIZE && this.mayEndBefore(line) ? this.cut() : undefined;
    this.lines.push(line);
    this.size += line.length + 1;
    this.fence = fenceAfter(line, this.fence);
    return piece;
  }

  /** What is left at a unit's boundary, or at the end of the file. */
  rest(): string[] {
    this.fence = undefined;
    return this.cut();
  }

  private mayEndBefore(line: string): boolean {
    if (this.size >= 4 * PIECE_SIZE) return true;
    return !this.fence && /^\S/.test(line) && (hasMarker(line) || this.lines.at(-1) === '');
  }

  /** Code is closed and opened again, or its second half would be read as items. */
  private cut(): string[] {
    const { lines, fence } = this;
    this.lines = fence ? [fence] : [];
    this.size = 0;
    return fence ? [...lines, fence] : lines;
  }
}
