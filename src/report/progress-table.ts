import { describeDuration, tokenCount } from '../board/amounts.js';
import { isBreakerTrip } from '../board/events.js';
import { isFolded, shownState } from '../board/families.js';
import { foldedViews } from '../board/folded-views.js';
import { SKIPPED } from '../board/gaps.js';
import { breakerMark, markOf, type State } from '../board/state.js';
import { type SubtaskView, shortProblem, unmetOf } from '../board/view.js';
import { type Language, onceEach, oneLine } from '../system/text.js';
import { fit, markdownTable } from './table.js';

const STOPPED = { zh: '🛑 已停止', en: '🛑 Stopped' };
const PAUSED = { zh: '⏸️ 已暂停', en: '⏸️ Paused' };
const LEFT_OUT = { skipped: { zh: '⏭️ 已跳过', en: '⏭️ Skipped' }, declined: { zh: '🚫 已拒绝', en: '🚫 Declined' } };
const HEADER = { zh: ['子任务', '状态', '结果', '问题'], en: ['Subtask', 'Status', 'Result', 'Problem'] };

const AFTER = { zh: (names: string) => `等待 ${names}`, en: (names: string) => `after ${names}` };
const LEFT = { zh: (time: string) => `约剩 ${time}`, en: (time: string) => `~${time} left` };
/** A shorter time would be out of date as it is read. */
const LEAST_SECONDS_LEFT = 60;

const CUT = {
  zh: (shown: number, all: number) => `以上是 ${all} 个中的 ${shown} 个。查看全部：在 tasks status 后加 | less`,
  en: (shown: number, all: number) => `Those are ${shown} of ${all}. To see them all, add | less to tasks status.`,
};
const FAMILY = {
  zh: {
    done: (fraction: string) => `完成 ${fraction}`,
    none: '没有成员',
    folded: (name: string, counts: string) => `${name} 的成员：${counts}。只列出执行中和需要处理的，--json 有全部。`,
  },
  en: {
    done: (fraction: string) => `${fraction} done`,
    none: 'no members',
    folded: (name: string, counts: string) =>
      `Members of ${name}: ${counts}. Only those that run or need you are listed, and --json has all.`,
  },
};
const URGENCY: State[] = ['need_user', 'blocked', 'partial', 'running', 'waiting', 'closed', 'done'];
/** A longer table would only scroll past. */
const MOST_ON_A_TERMINAL = 60;
const MOST_FOR_NAME = 28;
const LEAST_FOR_PROBLEM = 12;
/** More would not fit the column. */
const MOST_AWAITED = 30;

/** `width` is the terminal's. The problems are cut to what it leaves, and where that is too little, the rest is made shorter. */
export function progressTable(whole: SubtaskView[], language: Language, width?: number): string {
  const all = foldedViews(whole);
  const byUrgency = (a: SubtaskView, b: SubtaskView): number =>
    URGENCY.indexOf(shownState(a)) - URGENCY.indexOf(shownState(b));
  const isCut = width && all.length > MOST_ON_A_TERMINAL;
  const views = isCut ? all.toSorted(byUrgency).slice(0, MOST_ON_A_TERMINAL / 2) : all;
  const counts = new Map<string, number>();
  for (const { name } of all) counts.set(name, (counts.get(name) ?? 0) + 1);
  const names = views.map(
    (view) => (view.family && !isCut ? '↳ ' : '') + (counts.get(view.name) === 1 ? view.name : view.id),
  );
  const layOut = (isShort: boolean, forName: number) => {
    const rows = views.map((view, index) => [
      fit(names[index] ?? '', forName),
      view.cause === 'sample' || (isShort && isBreakerTrip(view.cause))
        ? markOf(view.state, language)
        : markOfSubtask(view, language),
      [
        resultOf(view, language),
        ...(view.skipped.length > 0 ? [SKIPPED[language](view.skipped.length)] : []),
        ...((view.seconds_left ?? 0) >= LEAST_SECONDS_LEFT
          ? [LEFT[language](describeDuration(view.seconds_left ?? 0, language))]
          : []),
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
  const byId = new Map(whole.map((view) => [view.id, view]));
  const problemOf = (view: SubtaskView): string => {
    const awaited = unmetOf(view, byId)
      .slice(0, MOST_AWAITED)
      .map(({ name }) => name)
      .join(', ');
    return shortProblem(view, language) ?? (awaited ? AFTER[language](awaited) : '—');
  };
  const text = markdownTable(
    HEADER[language],
    table.rows.map((row, index) => [...row, fitProblem(problemOf(views[index] as SubtaskView))]),
  );
  const totals = (countOf: (state: State) => number | undefined): string =>
    URGENCY.flatMap((state) => (countOf(state) ? `${markOf(state, language)} ${countOf(state)}` : [])).join(', ');
  const folded = all.filter(isFolded).map(({ name, member_states }) =>
    FAMILY[language].folded(
      oneLine(name),
      totals((state) => member_states?.[state]),
    ),
  );
  const cut = isCut
    ? [CUT[language](views.length, all.length), totals((state) => all.filter((view) => view.state === state).length)]
    : [];
  return [text, ...folded, ...cut].join('\n');
}

function resultOf({ completed, total, members, state }: SubtaskView, language: Language): string {
  if (!members) return `${completed}/${total}`;
  if (total > 0) return FAMILY[language].done(`${completed}/${total}`);
  return state === 'done' ? FAMILY[language].none : '—';
}

/** For a narrow column: without the step that every agent is, or the server's address. */
export function gistOfProblem(problem: string): string {
  return problem.replace(/^(step agent: |步骤 agent：)?(https?:\/\/\S+ (answered|返回了) )?/, '');
}

export function markOfSubtask(view: SubtaskView, language: Language): string {
  if (view.left_out === 'skipped' || view.left_out === 'declined') return LEFT_OUT[view.left_out][language];
  if (view.cause === 'stopped' && view.state === 'partial') return STOPPED[language];
  if (view.cause === 'sample' && view.state === 'partial') return PAUSED[language];
  return isBreakerTrip(view.cause) ? breakerMark(view.failures, language) : markOf(shownState(view), language);
}
