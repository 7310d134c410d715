import { markOfLine } from '../../aggregate/progress-table.js';
import type { LineView } from '../../board/view.js';
import { clip, oneLine } from '../../workspace/text.js';
import { notify } from '../action.js';
import { LiveTable, type Look } from './live-table.js';
import { Roster } from './roster.js';
import { Screen } from './screen.js';

/** Changes within this time share a frame. */
const FRAME_MS = 100;
/** With no change, only the clocks move. */
const TICK_MS = 1000;
/** Without a terminal, one subtask's progress is worth a line this often. */
const PROGRESS_MS = 10_000;

export interface Progress {
  update(line: LineView): void;
  notice(text: string): void;
  end(): void;
}

/** Progress on stderr: a table that is redrawn on a terminal, and elsewhere a plain line for each change. */
export function showProgress(look: Omit<Look, 'hasColours'>): Progress {
  const { stderr, env } = process;
  const canDraw = stderr.isTTY && env.TERM !== 'dumb';
  return canDraw ? new LiveView({ ...look, hasColours: stderr.hasColors() }) : new PlainLines(look);
}

class LiveView implements Progress {
  private readonly roster = new Roster();
  private readonly screen = new Screen(process.stderr);
  private readonly table: LiveTable;
  private readonly tick = setInterval(() => this.frame ?? this.draw(), TICK_MS).unref();
  private frame: NodeJS.Timeout | undefined;

  constructor(look: Look) {
    this.table = new LiveTable(this.roster, look);
    process.stderr.on('resize', this.drawSoon);
  }

  update(line: LineView): void {
    this.roster.update(line);
    this.drawSoon();
  }

  notice(text: string): void {
    this.screen.clear();
    notify(text);
    this.drawSoon();
  }

  end(): void {
    clearInterval(this.tick);
    clearTimeout(this.frame);
    process.stderr.off('resize', this.drawSoon);
    this.screen.clear();
  }

  private readonly drawSoon = (): void => {
    this.frame ??= setTimeout(() => this.draw(), FRAME_MS);
  };

  private draw(): void {
    this.frame = undefined;
    if (this.roster.all.size > 0) this.screen.draw(this.table.rows(this.screen.size));
  }
}

class PlainLines implements Progress {
  private readonly told = new Map<string, { line: LineView; at: number }>();
  readonly notice = notify;

  constructor(private readonly look: Omit<Look, 'hasColours'>) {}

  update(line: LineView): void {
    const last = this.told.get(line.id);
    const isTold = last ? isNews(last.line, line, Date.now() - last.at) : line.state === 'running';
    if (isTold) notify(this.describe(line));
    if (isTold || line.state !== 'running') this.told.set(line.id, { line, at: Date.now() });
  }

  end(): void {}

  private describe(line: LineView): string {
    const { language, failureLimit } = this.look;
    const failure = line.state === 'waiting' ? ` (failure ${line.failures} of ${failureLimit})` : '';
    const problem = line.state !== 'running' && line.problem ? `${failure} ${clip(oneLine(line.problem), 200)}` : '';
    const hop = line.state === 'running' && line.hop > 1 ? `, hop ${line.hop}` : '';
    return `${markOfLine(line, language)}: ${oneLine(line.name)} ${line.completed}/${line.total}${hop}${problem}`;
  }
}

/** The moments between a hop's end and its verdict are not worth a line. */
function isNews(before: LineView, line: LineView, msSince: number): boolean {
  if (line.state === 'waiting') return line.failures > before.failures;
  const hasGoneOn = line.completed > before.completed && msSince >= PROGRESS_MS;
  return line.state !== before.state || line.hop !== before.hop || hasGoneOn;
}
