import { isAbsolute } from 'node:path';
import { isMet } from '../board/links.js';
import { projectNames } from '../board/project.js';
import { needsPerson } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import { isUrl } from '../sources/source.js';
import { clip, type Language } from '../system/text.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { markOfSubtask } from './progress-table.js';

const LINES_SHOWN = 10;

export type Move =
  | 'answer'
  | 'retry'
  | 'close'
  | 'skip'
  | 'proof'
  | 'budget'
  | 'leave_out'
  | 'allow'
  | 'decline'
  | 'keep_earlier'
  | 'diff'
  | 'accept';

/** For each subtask that waits on a person: what is finished, why it stopped, and the commands that move it on. */
export function renderAdvice(workspace: Workspace, views: SubtaskView[], language: Language): string {
  const byId = new Map(views.map((view) => [view.id, view]));
  const stoppers = (view: SubtaskView): SubtaskView[] => stoppersOf(view, byId);
  // That a head waits for its own member goes without saying, unless the member will never end.
  const isNews = (view: SubtaskView, { state, family }: SubtaskView): boolean =>
    view.state === 'waiting' ? family !== view.id || state === 'closed' : needsPerson(state);
  const awaited = awaitedIn(views);
  const stuck = views.filter((view) =>
    (view.state === 'waiting' ? stoppers(view) : [view]).some((one) => one.cause !== 'outage' && isNews(view, one)),
  );
  // It is the whole project's, so it is told once.
  const outage = views.find(({ cause }) => cause === 'outage');
  if (stuck.length === 0 && !outage) return '';
  const [{ project } = { project: null }, second] = stuck.filter(isWorthRetrying);
  return fillTemplate(`${language}/advice.md`, {
    outage: outage?.problem,
    retryAll: second && project && commandLine(workspace, 'tasks', 'retry', '--all', project),
    subtasks: stuck.slice(0, LINES_SHOWN).map((view) => ({
      ...view,
      mark: markOfSubtask(view, language),
      problem: problemOf(view, 4000).replaceAll('\n', '\n    '),
      // With this cause, every other row has had its turn.
      lacksOnlyRows: view.cause === 'sources' && view.gaps.length > 0 && view.gaps.every(({ row }) => row),
      waitsOn: view.state === 'waiting' && few(stoppers(view).map(({ name }) => name)),
      moves: movesFor(view, stoppers(view), awaited.has(view.id)).map((move) => ({
        move,
        command: commandLine(workspace, 'tasks', ...wordsOf(move, view)),
      })),
    })),
    more: Math.max(0, stuck.length - LINES_SHOWN),
  });
}

function few(names: string[]): string {
  const more = names.length - LINES_SHOWN;
  return names.slice(0, LINES_SHOWN).join(', ') + (more > 0 ? `, … +${more}` : '');
}

/** It failed, and a retry needs no decision, as that of a question, a budget or a delivery would. */
export function isWorthRetrying({ state, cause }: Pick<SubtaskView, 'state' | 'cause'>): boolean {
  return state === 'blocked' || (needsPerson(state) && (cause === 'sources' || cause === 'outage'));
}

/** A plan that is to be approved is given whole and as it is, or a long one could hide a command. */
export function problemOf({ problem, cause }: SubtaskView, room: number, reword = (text: string) => text): string {
  return cause === 'nesting' || cause === 'growth' || cause === 'proposal' || cause === 'flags'
    ? (problem ?? '')
    : clip(reword(problem ?? ''), room);
}

/** How a command names a project or, without one, the hand-written subtasks. */
export function wordsFor(workspace: Workspace, project: string | undefined): string[] {
  if (project !== undefined) return [project];
  return projectNames(workspace).length > 0 ? ['--hand-written'] : [];
}

/** Its dependencies that will not finish unless a person acts. */
export function stoppersOf(view: SubtaskView, byId: Map<string, SubtaskView>): SubtaskView[] {
  return view.depends_on
    .flatMap((id) => byId.get(id) ?? [])
    .filter((one) => (one.state === 'closed' && !isMet(one)) || needsPerson(one.state));
}

/** The ids of the subtasks that hold up another. */
export function awaitedIn(views: SubtaskView[]): Set<string> {
  return new Set(views.flatMap(({ state, depends_on }) => (state === 'waiting' ? depends_on : [])));
}

/** What a person can do about a subtask that has stopped, or that waits on the `stoppers`. */
export function movesFor(view: SubtaskView, stoppers: SubtaskView[], isAwaited = false): Move[] {
  const giveUp: Move[] = view.redo ? ['keep_earlier'] : isAwaited ? ['close', 'leave_out'] : ['close'];
  return usualMovesFor(view, stoppers).flatMap((move) => (move === 'close' ? giveUp : move));
}

function usualMovesFor(view: SubtaskView, stoppers: SubtaskView[]): Move[] {
  if (view.state === 'waiting') return stoppers.some(({ state }) => state === 'closed') ? ['close'] : [];
  switch (view.cause) {
    case 'sample':
    case 'outage':
    case 'no_model':
      return [];
    case 'budget':
      return ['budget', 'close'];
    case 'sources':
    case 'source_down':
      return ['retry', 'skip', 'close'];
    case 'proposal':
      return ['allow', 'decline'];
    case 'flags':
      return ['diff', 'accept', 'answer', 'close'];
    case 'outdated':
      return ['retry', 'close'];
    case 'proof':
      return ['proof', 'retry', 'close'];
    default:
      if (view.cause === 'breaker' && view.gaps.length > 0) return ['retry', 'skip', 'close'];
      return view.state === 'need_user' ? ['answer', 'close'] : ['retry', 'close'];
  }
}

/** A bare amount is tokens. */
function measureIn(problem: string): string {
  if (problem.includes('$')) return 'cost=';
  return / seconds is|\d 秒/.test(problem) ? 'time=' : / hops is|\d 跳/.test(problem) ? 'hops=' : '';
}

export function wordsOf(move: Move, { id, problem, cause, gaps }: SubtaskView): string[] {
  if (move === 'proof') return ['return', id, '--tag', 'done', '--proof', 'channel=…; message_id=…; location=…'];
  if (move === 'budget') return ['retry', id, '--budget', `${measureIn(problem ?? '')}AMOUNT`];
  if (move === 'answer') return [move, id, cause === 'growth' ? 'yes' : 'TEXT'];
  if (move === 'accept') return ['answer', id, 'yes'];
  if (move === 'allow' || move === 'decline') return ['answer', id, move === 'allow' ? 'yes' : 'no'];
  if (move === 'leave_out' || move === 'keep_earlier') return [move === 'leave_out' ? 'skip' : 'close', id];
  return move === 'skip' ? [move, id, onlySourceOf(gaps) ?? 'SOURCE'] : [move, id];
}

function onlySourceOf(gaps: SubtaskView['gaps']): string | undefined {
  const [source, other] = new Set(gaps.map((gap) => gap.source));
  return source && !other && (isAbsolute(source) || isUrl(source)) ? source : undefined;
}
