import { isFolded } from '../../board/families.js';
import { needsAttention } from '../../board/folded-views.js';
import type { SubtaskView } from '../../board/view.js';
import { markOfSubtask } from '../../report/progress-table.js';
import { clip, oneLine } from '../../system/text.js';
import { notify } from '../action.js';
import { LiveTable, type TableOptions } from './live-table.js';
import { Roster } from './roster.js';
import { Screen } from './screen.js';

/** Changes within this time share a frame. */
const FRAME_MS = 100;
/** How often to redraw when nothing changes, to update the elapsed times. */
const TICK_MS = 1000;
/** Without a terminal, a subtask's progress is printed at most this often. */
const PROGRESS_MS = 10_000;

export interface ProgressDisplay {
  update(view: SubtaskView): void;
  notice(text: string): void;
  end(): void;
}

/** Progress on stderr: a table that is redrawn on a terminal, and elsewhere a plain line for each change. */
export function showProgress(options: Omit<TableOptions, 'hasColours'>): ProgressDisplay {
  const { stderr, env } = process;
  const canDraw = stderr.isTTY && env.TERM !== 'dumb';
  return canDraw ? new LiveView({ ...options, hasColours: stderr.hasColors() }) : new PlainLines(options);
}

class LiveView implements ProgressDisplay {
  private readonly roster = new Roster();
  private readonly screen = new Screen(process.stderr);
  private readonly table: LiveTable;
  private readonly tick = setInterval(() => this.frame ?? this.draw(), TICK_MS).unref();
  private frame: NodeJS.Timeout | undefined;

  constructor(options: TableOptions) {
    this.table = new LiveTable(this.roster, options);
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

class PlainLines implements ProgressDisplay {
  private readonly printed = new Map<string, { view: SubtaskView; at: number }>();
  /** The heads whose lines stand for their members'. */
  private readonly folded = new Set<string>();
  readonly notice = notify;

  constructor(private readonly options: Omit<TableOptions, 'hasColours'>) {}

  update(given: SubtaskView): void {
    // A head is at work from its first member to its last, also between two of them.
    const isAtWork =
      given.state === 'waiting' &&
      (given.member_states?.running || (given.members && this.printed.get(given.id)?.view.state === 'running'));
    const view: SubtaskView = isAtWork ? { ...given, state: 'running' } : given;
    if (isFolded(view)) this.folded.add(view.id);
    if (this.folded.has(view.family ?? '') && !needsAttention(view)) return;
    const last = this.printed.get(view.id);
    const isPrinted = last ? isWorthPrinting(last.view, view, performance.now() - last.at) : view.state === 'running';
    if (isPrinted) notify(this.describe(view));
    if (isPrinted || view.state !== 'running') this.printed.set(view.id, { view, at: performance.now() });
  }

  end(): void {}

  private describe(view: SubtaskView): string {
    const { language, failureLimit } = this.options;
    const failure = view.state === 'waiting' ? ` (failure ${view.failures} of ${failureLimit})` : '';
    // The report tells of an outage, once for all.
    const hasOwnProblem = view.state !== 'running' && view.cause !== 'outage';
    const problem = hasOwnProblem && view.problem ? `${failure} ${clip(oneLine(view.problem), 200)}` : '';
    const hop = view.state === 'running' && view.hop > 1 ? `, hop ${view.hop}` : '';
    return `${markOfSubtask(view, language)}: ${oneLine(view.name)} ${view.completed}/${view.total}${hop}${problem}`;
  }
}

/** The brief `waiting` state between two hops is printed only after a failure. */
function isWorthPrinting(before: SubtaskView, view: SubtaskView, msSince: number): boolean {
  if (view.state === 'waiting') return view.failures > before.failures;
  const hasGoneOn = view.completed > before.completed && msSince >= PROGRESS_MS;
  return view.state !== before.state || view.hop !== before.hop || hasGoneOn;
}
