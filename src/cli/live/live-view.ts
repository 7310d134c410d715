import { isFolded } from '../../board/families.js';
import { needsAttention } from '../../board/folded-views.js';
import type { SubtaskView } from '../../board/view.js';
import { markOfSubtask } from '../../report/progress-table.js';
import { t, withLanguage } from '../../system/language.js';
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

/** What is known of one subtask, and what has been printed of it. */
interface Line {
  view: SubtaskView;
  printed: string;
  printedAt: number;
  /** Prints a change that was held back, unless another comes first. */
  held?: NodeJS.Timeout;
}

class PlainLines implements ProgressDisplay {
  private readonly lines = new Map<string, Line>();
  /** How the subtasks stood at the start is no news. They are all given at once. */
  private hasOpened = false;
  /** The heads whose lines stand for their members'. */
  private readonly folded = new Set<string>();
  readonly notice = notify;

  constructor(private readonly options: Omit<TableOptions, 'hasColours'>) {}

  update(given: SubtaskView): void {
    // A head is at work from its first member to its last, also between two of them.
    const isAtWork =
      given.state === 'waiting' &&
      (given.member_states?.running || (given.members && this.lines.get(given.id)?.view.state === 'running'));
    const view: SubtaskView = isAtWork ? { ...given, state: 'running' } : given;
    if (isFolded(view)) this.folded.add(view.id);
    const last = this.lines.get(view.id);
    if (!this.hasOpened && this.lines.size === 0) {
      setImmediate(() => {
        this.hasOpened = true;
      });
    }
    const line = last ?? { view, printed: this.describe(view), printedAt: performance.now() };
    const isNews = last
      ? isUrgent(last.view, view)
      : view.state === 'running' || (this.hasOpened && view.state !== 'waiting');
    this.lines.set(view.id, line);
    line.view = view;
    clearTimeout(line.held);
    line.held = undefined;
    if (this.folded.has(view.family ?? '') && !needsAttention(view)) return;
    if (isNews) this.print(line);
    else if (this.describe(view) !== line.printed) {
      const waited = view.state === 'waiting' ? 0 : performance.now() - line.printedAt;
      line.held = setTimeout(() => this.print(line), Math.max(0, PROGRESS_MS - waited)).unref();
    }
  }

  end(): void {
    for (const line of this.lines.values()) if (line.held) this.print(line);
  }

  private print(line: Line): void {
    clearTimeout(line.held);
    Object.assign(line, { printed: this.describe(line.view), printedAt: performance.now(), held: undefined });
    notify(line.printed);
  }

  private describe(view: SubtaskView): string {
    return withLanguage(this.options.language, () => this.lineOf(view));
  }

  private lineOf(view: SubtaskView): string {
    const { language, failureLimit } = this.options;
    const failure =
      view.state === 'waiting' && view.failures > 0 ? t` (failure ${view.failures} of ${failureLimit})` : '';
    // The report tells of an outage, once for all.
    const hasOwnProblem = view.state !== 'running' && view.cause !== 'outage';
    const problem = hasOwnProblem && view.problem ? `${failure} ${clip(oneLine(view.problem), 200)}` : '';
    const hop = view.state === 'running' && view.hop > 1 ? t`, hop ${view.hop}` : '';
    return `${t`${markOfSubtask(view, language)}: ${oneLine(view.name)}`} ${view.completed}/${view.total}${hop}${problem}`;
  }
}

/** Progress can wait, and so can the `waiting` state between two hops, unless it follows a failure. */
function isUrgent(before: SubtaskView, view: SubtaskView): boolean {
  if (view.state === 'waiting') return view.failures > before.failures;
  return view.state !== before.state || view.hop !== before.hop;
}
