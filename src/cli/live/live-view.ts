import type { SubtaskView } from '../../board/view.js';
import { markOfSubtask } from '../../report/progress-table.js';
import { clip, oneLine } from '../../system/text.js';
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
  update(view: SubtaskView): void;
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

  update(view: SubtaskView): void {
    this.roster.update(view);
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
  private readonly told = new Map<string, { view: SubtaskView; at: number }>();
  readonly notice = notify;

  constructor(private readonly look: Omit<Look, 'hasColours'>) {}

  update(view: SubtaskView): void {
    const last = this.told.get(view.id);
    const isTold = last ? isNews(last.view, view, Date.now() - last.at) : view.state === 'running';
    if (isTold) notify(this.describe(view));
    if (isTold || view.state !== 'running') this.told.set(view.id, { view, at: Date.now() });
  }

  end(): void {}

  private describe(view: SubtaskView): string {
    const { language, failureLimit } = this.look;
    const failure = view.state === 'waiting' ? ` (failure ${view.failures} of ${failureLimit})` : '';
    const problem = view.state !== 'running' && view.problem ? `${failure} ${clip(oneLine(view.problem), 200)}` : '';
    const hop = view.state === 'running' && view.hop > 1 ? `, hop ${view.hop}` : '';
    return `${markOfSubtask(view, language)}: ${oneLine(view.name)} ${view.completed}/${view.total}${hop}${problem}`;
  }
}

/** The moments between a hop's end and its verdict are not worth a line. */
function isNews(before: SubtaskView, view: SubtaskView, msSince: number): boolean {
  if (view.state === 'waiting') return view.failures > before.failures;
  const hasGoneOn = view.completed > before.completed && msSince >= PROGRESS_MS;
  return view.state !== before.state || view.hop !== before.hop || hasGoneOn;
}
