import { describeCost, tokenCount } from '../../board/amounts.js';
import { shownState } from '../../board/families.js';
import { NOTABLE_SILENCE_SECONDS, type SubtaskView, secondsSinceWritten } from '../../board/view.js';
import { movesFor, wordsOf } from '../../report/advice.js';
import { gistOfProblem } from '../../report/progress-table.js';
import { t } from '../../system/language.js';
import type { Language } from '../../system/text.js';
import { shellWords } from '../../workspace/paths.js';
import { Cells, type Colour } from './cells.js';
import { groupOf, type Roster, type RosterEntry, type StateGroup } from './roster.js';
import { duration, MARKS, WORDS } from './words.js';

export interface TableOptions {
  language: Language;
  /** The breaker's limit. */
  failureLimit: number;
  hasColours: boolean;
}

const SUMMARY_BAR = 10;
const COLOUR_OF: Record<StateGroup, Colour> = {
  stuck: 'yellow',
  running: 'cyan',
  waiting: 'dim',
  done: 'green',
  closed: 'dim',
};
/** The numbers' columns: how wide each is, and the narrowest table that has it. */
const FIGURES = [
  { key: 'quiet', width: 5, from: 44 },
  { key: 'failures', width: 5, from: 56 },
  { key: 'tokens', width: 6, from: 68 },
] as const;

interface Layout {
  name: number;
  bar: number;
  count: number;
  figures: (typeof FIGURES)[number][];
  now: number;
}

/** Lays a roster out as rows that fit a terminal. */
export class LiveTable {
  private readonly cells: Cells;
  private readonly words: (typeof WORDS)[Language];
  private readonly startedAt = performance.now();
  /** Columns only ever grow, so that they do not jump about. */
  private readonly widest = { name: 7, count: 3 };

  constructor(
    private readonly roster: Roster,
    private readonly options: TableOptions,
  ) {
    this.cells = new Cells(options.hasColours);
    this.words = WORDS[options.language];
  }

  rows({ width, height }: { width: number; height: number }): string[] {
    const summary = this.summary(width);
    if (height < 4 || width < 24) return [summary];
    const advice = height >= 10 ? this.advice(width) : [];
    const { size } = this.roster.all;
    const room = height - 2 - advice.length;
    const shown = this.roster.pick(size > room ? room - 1 : room);
    const layout = this.layout(shown, width);
    const more = size > shown.length ? [this.cells.paint(`   ${this.words.more(size - shown.length)}`, 'dim')] : [];
    return [summary, this.header(layout), ...shown.map((entry) => this.row(entry, layout)), ...more, ...advice];
  }

  private summary(width: number): string {
    const { cells, words } = this;
    const { all, groups, projects, spent } = this.roster;
    const facts = [
      words.done(`${groups.done.size}/${all.size}`),
      ...(['stuck', 'running', 'closed'] as const).map(
        (group) => groups[group].size && words[group](groups[group].size),
      ),
      spent.tokens && `${tokenCount(spent, 'compact')} tokens`,
      describeCost(spent, this.options.language),
      duration((performance.now() - this.startedAt) / 1000),
    ].filter(Boolean);
    const title = cells.cut([...projects].join(', '), Math.floor(width / 5));
    const text = cells.cut(facts.join(', '), width - title.width - 2);
    const hasBar = width - title.width - text.width - 2 >= SUMMARY_BAR;
    const bar = hasBar ? cells.bar(groups.done.size + groups.closed.size, all.size, SUMMARY_BAR, 'green') : '';
    return `${cells.paint(title.text, 'bold')} ${bar} ${text.text}`;
  }

  /** For the subtask that has waited longest: its question or its problem at full width, and the first thing to try. */
  private advice(width: number): string[] {
    const [entry] = this.roster.groups.stuck.values();
    if (!entry) return [];
    const { cells } = this;
    const { view } = entry;
    const [move] = movesFor(view, []);
    const command = move ? `tasks ${shellWords(wordsOf(move, view))}` : 'tasks status';
    return [
      '',
      cells.paint(cells.cut(t`${`${markOf(view)} ${view.name}`}: ${view.problem ?? ''}`, width).text, 'yellow'),
      `   ${cells.cut(`→ ${command}`, width - 3).text}`,
    ];
  }

  private layout(shown: RosterEntry[], width: number): Layout {
    const { widest } = this;
    for (const { view } of shown) {
      widest.name = Math.max(widest.name, this.cells.cut(this.nameOf(view), 40).width);
      widest.count = Math.max(widest.count, Math.min(11, countOf(view).length));
    }
    const name = Math.min(widest.name, Math.max(8, Math.floor(width / 5)));
    const bar = width < 56 ? 0 : width < 100 ? 6 : 12;
    const figures = FIGURES.filter(
      ({ key, from }) => width >= from && (key !== 'tokens' || this.roster.spent.tokens > 0),
    );
    const widths = [2, name, bar, widest.count, ...figures.map((figure) => figure.width)].filter(Boolean);
    return { name, bar, count: widest.count, figures, now: width - widths.reduce((sum, one) => sum + one + 1, 1) };
  }

  private header({ name, bar, count, figures, now }: Layout): string {
    const { cells, words } = this;
    const progress = bar ? cells.pad(words.progress, bar + 1 + count) : ' '.repeat(count);
    const labels = figures.map(({ key, width }) => cells.pad(words[key], width, 'right'));
    const row = ['  ', cells.pad(words.name, name), progress, ...labels, ` ${cells.cut(words.now, now).text}`];
    return cells.paint(row.join(' ').trimEnd(), 'dim');
  }

  private row(entry: RosterEntry, layout: Layout): string {
    const { cells } = this;
    const { view } = entry;
    const group = groupOf({ ...view, state: shownState(view) });
    const quiet = quietOf(entry);
    const figures: Record<Layout['figures'][number]['key'], [string, Colour?]> = {
      quiet: quiet === undefined ? [''] : [duration(quiet), quiet >= NOTABLE_SILENCE_SECONDS ? 'yellow' : undefined],
      failures:
        view.hop === 0 ? [''] : [`${view.failures}/${this.options.failureLimit}`, view.failures ? 'red' : 'dim'],
      tokens: [view.spent.tokens ? tokenCount(view.spent, 'compact') : ''],
    };
    const now = cells.cut(this.nowOf(view), layout.now).text;
    const row = [
      markOf(view),
      cells.pad(this.nameOf(view), layout.name),
      ...(layout.bar
        ? [
            cells.bar(
              group === 'done' ? 1 : view.completed,
              group === 'done' ? 1 : view.total,
              layout.bar,
              COLOUR_OF[group],
            ),
          ]
        : []),
      cells.pad(countOf(view), layout.count, 'right'),
      ...layout.figures.map(({ key, width }) =>
        cells.paint(cells.pad(figures[key][0], width, 'right'), figures[key][1]),
      ),
      ` ${cells.paint(now, group === 'running' ? undefined : COLOUR_OF[group])}`,
    ];
    return row.join(' ').trimEnd();
  }

  private nameOf({ project, name }: SubtaskView): string {
    return this.roster.projects.size > 1 ? `${project}/${name}` : name;
  }

  private nowOf(view: SubtaskView): string {
    if (view.state === 'running')
      return `${view.notes.at(-1)?.is_read === false ? '📝 ' : ''}${view.activity ?? view.next}`;
    if (view.state === 'done') return '';
    if (view.state !== 'waiting' || view.problem) return gistOfProblem(view.problem ?? '');
    const { running = 0, waiting = 0, done = 0, closed = 0 } = view.member_states ?? {};
    const stuck = view.members ? view.total - running - waiting - done - closed : 0;
    if (running + waiting + stuck > 0)
      return [running && this.words.running(running), stuck && this.words.stuck(stuck)].filter(Boolean).join(', ');
    const { all, groups } = this.roster;
    const awaited = all.get(view.depends_on.find((id) => !groups.done.has(id)) ?? '');
    return awaited ? this.words.after(awaited.view.name) : '';
  }
}

function markOf(view: SubtaskView): string {
  return MARKS[view.state === 'partial' && view.cause === 'stopped' ? view.cause : shownState(view)];
}

function countOf({ completed, total }: SubtaskView): string {
  return total > 0 ? `${completed}/${total}` : '';
}

/** A program may append to its data file, which brings no event. */
function quietOf({ view, seenAt }: RosterEntry): number | undefined {
  if (view.silent_seconds === null) return undefined;
  return Math.min(view.silent_seconds + (performance.now() - seenAt) / 1000, secondsSinceWritten(view.files));
}
