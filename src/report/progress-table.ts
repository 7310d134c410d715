import { tokenCount } from '../board/amounts.js';
import { isBreakerTrip } from '../board/events.js';
import { SKIPPED } from '../board/gaps.js';
import { breakerMark, markOf, type State } from '../board/state.js';
import { type SubtaskView, shortProblem } from '../board/view.js';
import { type Language, onceEach } from '../system/text.js';
import { fit, markdownTable } from './table.js';

const STOPPED = { zh: '🛑 已停止', en: '🛑 Stopped' };
const HEADER = { zh: ['子任务', '状态', '结果', '问题'], en: ['Subtask', 'Status', 'Result', 'Problem'] };

const CUT = {
  zh: (shown: number, all: number) => `以上是 ${all} 个中的 ${shown} 个。查看全部：在 tasks status 后加 | less`,
  en: (shown: number, all: number) => `Those are ${shown} of ${all}. To see them all, add | less to tasks status.`,
};
const URGENCY: State[] = ['need_user', 'blocked', 'partial', 'running', 'waiting', 'closed', 'done'];
/** A longer table would only scroll past. */
const MOST_ON_A_TERMINAL = 60;
const MOST_FOR_NAME = 28;
const LEAST_FOR_PROBLEM = 12;

/** `width` is the terminal's. The problems are cut to what it leaves, and where that is too little, the rest is made shorter. */
export function progressTable(all: SubtaskView[], language: Language, width?: number): string {
  const byUrgency = (a: SubtaskView, b: SubtaskView): number => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state);
  const isCut = width && all.length > MOST_ON_A_TERMINAL;
  const views = isCut ? all.toSorted(byUrgency).slice(0, MOST_ON_A_TERMINAL / 2) : all;
  const counts = new Map<string, number>();
  for (const { name } of all) counts.set(name, (counts.get(name) ?? 0) + 1);
  const names = views.map((view) => (counts.get(view.name) === 1 ? view.name : view.id));
  const layOut = (isShort: boolean, forName: number) => {
    const rows = views.map((view, index) => [
      fit(names[index] ?? '', forName),
      isShort && isBreakerTrip(view.cause) ? markOf(view.state, language) : markOfSubtask(view, language),
      [
        `${view.completed}/${view.total}`,
        ...(view.skipped.length > 0 ? [SKIPPED[language](view.skipped.length)] : []),
        ...(view.spent.tokens ? [`${tokenCount(view.spent, 'compact')} tokens`] : []),
      ].join(', '),
    ]);
    const [, rule = ''] = markdownTable(HEADER[language].slice(0, -1), rows).split('\n', 2);
    return { rows, room: (width ?? 100) - rule.length - 4, forName: rule.indexOf('|', 1) - 3 };
  };
  let table = layOut(false, MOST_FOR_NAME);
  if (width && table.room < LEAST_FOR_PROBLEM) table = layOut(true, MOST_FOR_NAME);
  if (width && table.room < LEAST_FOR_PROBLEM)
    table = layOut(true, Math.max(7, table.forName + table.room - LEAST_FOR_PROBLEM));
  const room = Math.min(60, Math.max(8, table.room));
  const fitProblem = onceEach((problem) => fit(gistOfProblem(problem), room));
  const text = markdownTable(
    HEADER[language],
    table.rows.map((row, index) => [...row, fitProblem(shortProblem(views[index] as SubtaskView, language) ?? '—')]),
  );
  if (!isCut) return text;
  const totals = URGENCY.flatMap((state) => {
    const { length } = all.filter((view) => view.state === state);
    return length > 0 ? `${markOf(state, language)} ${length}` : [];
  });
  return `${text}\n${CUT[language](views.length, all.length)}\n${totals.join(', ')}`;
}

/** For a narrow column: without the step that every agent is, or the server's address. */
export function gistOfProblem(problem: string): string {
  return problem.replace(/^(step agent: )?(https?:\/\/\S+ answered )?/, '');
}

export function markOfSubtask(view: SubtaskView, language: Language): string {
  if (view.cause === 'stopped' && view.state === 'partial') return STOPPED[language];
  return isBreakerTrip(view.cause) ? breakerMark(view.failures, language) : markOf(view.state, language);
}
