import type { WriteStream } from 'node:tty';
import stringWidth from 'fast-string-width';

/** Synchronized output with wrapping off, so a character that is drawn wider than we measured adds no row. */
const BEGIN = '\x1b[?2026h\x1b[?7l';
const END = '\x1b[?7h\x1b[?2026l';
const ERASE_ROW = '\x1b[2K';
const ERASE_BELOW = '\x1b[J';

/** Redraws the bottom rows of a terminal in place. No mode stays set between draws, so a kill needs no clean-up. */
export class Screen {
  private drawn: string[] = [];
  private drawnAt = '';

  constructor(private readonly stream: WriteStream) {}

  /** The last column and the cursor's row stay free. */
  get size(): { width: number; height: number } {
    return { width: (this.stream.columns || 80) - 1, height: (this.stream.rows || 24) - 1 };
  }

  /** Writes only the rows that differ. */
  draw(rows: string[]): void {
    const { width, height } = this.size;
    const isResized = this.drawnAt !== `${width}x${height}`;
    const before = isResized ? [] : this.drawn;
    if (rows.length === this.drawn.length && rows.every((row, index) => row === before[index])) return;
    // A terminal that has been made narrower has wrapped what was there.
    const up = isResized
      ? this.drawn.reduce((sum, row) => sum + Math.max(1, Math.ceil(stringWidth(row) / (width + 1))), 0)
      : before.length;
    const text = rows.map((row, index) => (row === before[index] ? '\n' : `${ERASE_ROW}${row}\n`)).join('');
    this.stream.write(`${BEGIN}\r${up > 0 ? `\x1b[${up}A` : ''}${text}${ERASE_BELOW}${END}`);
    this.drawn = rows;
    this.drawnAt = `${width}x${height}`;
  }

  clear(): void {
    this.draw([]);
  }
}
