import stringWidth from 'fast-string-width';
import { fit } from '../../report/table.js';
import { redact } from '../../system/secrets.js';

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Colour = keyof typeof COLOURS;

const MOST_REMEMBERED = 2000;

/** Cuts, measures and colours text for a terminal. Measuring is slow, and most of a frame is as in the last one. */
export class Cells {
  private readonly known = new Map<string, { text: string; width: number }>();

  constructor(private readonly hasColours: boolean) {}

  /** Any text as one line of at most `width` columns, with no key and no control character. */
  cut(text: string, width: number): { text: string; width: number } {
    const key = `${width} ${text}`;
    let cell = this.known.get(key);
    if (!cell) {
      const kept = width > 0 ? fit(redact(text), width) : '';
      cell = { text: kept, width: stringWidth(kept) };
      if (this.known.size >= MOST_REMEMBERED) this.known.clear();
      this.known.set(key, cell);
    }
    return cell;
  }

  pad(text: string, width: number, side: 'left' | 'right' = 'left'): string {
    const cell = this.cut(text, width);
    const gap = ' '.repeat(Math.max(0, width - cell.width));
    return side === 'left' ? cell.text + gap : gap + cell.text;
  }

  paint(text: string, colour: Colour | undefined): string {
    return colour && text && this.hasColours ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
  }

  /** A progress bar. Rounding never makes it look full or empty when it is not. */
  bar(completed: number, total: number, width: number, colour: Colour): string {
    const share = total > 0 ? Math.min(1, completed / total) : 0;
    const filled = share > 0 ? Math.max(1, Math.floor(share * width)) : 0;
    return this.paint('━'.repeat(filled), colour) + this.paint('─'.repeat(width - filled), 'dim');
  }
}
