import { createLogUpdate } from 'log-update';
import { markOfLine, progressTable } from '../aggregate/progress-table.js';
import type { State } from '../board/state.js';
import type { LineView } from '../board/view.js';
import { clip, type Language, oneLine } from '../workspace/text.js';
import { notify, printable } from './action.js';

const FRAME_MS = 100;
/** When the terminal cannot hold every line, these come first. */
const URGENCY: State[] = ['running', 'need_user', 'blocked', 'partial', 'waiting', 'closed', 'done'];

/** Progress on stderr: a table that is redrawn on a terminal, and elsewhere a plain line for each change. */
export class LiveView {
  language: Language = 'en';
  private readonly lines = new Map<string, LineView>();
  private readonly screen = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  private frame: NodeJS.Timeout | undefined;

  update(line: LineView): void {
    const before = this.lines.get(line.id);
    this.lines.set(line.id, line);
    if (this.screen) this.frame ??= setTimeout(() => this.draw(), FRAME_MS);
    else if (before && isNews(before, line)) notify(this.describe(line));
  }

  notice(text: string): void {
    this.screen?.clear();
    notify(text);
    if (this.screen && this.lines.size > 0) this.frame ??= setTimeout(() => this.draw(), FRAME_MS);
  }

  end(): void {
    clearTimeout(this.frame);
    this.screen?.clear();
  }

  private draw(): void {
    this.frame = undefined;
    const { rows = 24, columns = 80 } = process.stderr;
    const all = [...this.lines.values()];
    const room = Math.max(1, rows - 5);
    const shown =
      all.length <= room
        ? all
        : all.toSorted((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state)).slice(0, room);
    const done = all.filter(({ state }) => state === 'done').length;
    this.screen?.(printable(`${progressTable(shown, this.language, columns)}\n✅ ${done}/${all.length}`));
  }

  private describe(line: LineView): string {
    const failure = line.state === 'waiting' && line.failures > 0 ? ` (failure ${line.failures})` : '';
    const problem = line.state !== 'running' && line.problem ? `${failure} ${clip(oneLine(line.problem), 200)}` : '';
    const hop = line.state === 'running' && line.hop > 1 ? `, hop ${line.hop}` : '';
    return `${markOfLine(line, this.language)}: ${oneLine(line.name)} ${line.completed}/${line.total}${hop}${problem}`;
  }
}

/** The moments between a hop's end and its verdict are not worth a line. */
function isNews(before: LineView, line: LineView): boolean {
  if (line.state === 'waiting') return line.failures > before.failures;
  return line.state !== before.state || line.hop !== before.hop;
}
