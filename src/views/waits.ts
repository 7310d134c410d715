import { type SubtaskView, unmetOf } from '../board/view.js';
import type { Language } from '../system/text.js';
import type { LiveProject } from './live-board.js';

const NAMES_SHOWN = 3;
const SERIAL = [''];

const en = {
  after: (names: string) => `Waits for ${names}`,
  approval: 'Waits for the plan to be approved',
  members: 'Waits for its members',
  project: 'Waits for the project to go on',
  turn: 'Waits for its turn',
  turnAfter: (names: string) => `Waits for its turn, after ${names}`,
  names: (names: string[], more: number) => names.join(', ') + (more > 0 ? ` and ${more} more` : ''),
};

const zh: typeof en = {
  after: (names) => `等待 ${names}`,
  approval: '等待计划获得批准',
  members: '等待它的成员',
  project: '等待项目继续执行',
  turn: '排队中',
  turnAfter: (names) => `排队中，前面是 ${names}`,
  names: (names, more) => names.join('、') + (more > 0 ? ` 等 ${names.length + more} 个` : ''),
};

const WORDS: Record<Language, typeof en> = { en, zh };

/** Gives the sentence that says what a planned subtask is waiting for, if it is waiting. */
export function waitsIn(
  { project, members, views, isSupervised }: LiveProject,
  language: Language = 'en',
): (view: SubtaskView) => string | undefined {
  const words = WORDS[language];
  const namesOf = (all: SubtaskView[]): string => {
    const names = all.slice(0, NAMES_SHOWN).map(({ name }) => name);
    return words.names(names, all.length - names.length);
  };
  const byId = new Map(views.map((view) => [view.id, view]));
  const resources = new Map(members.map(({ subtask: { id, plan } }) => [id, plan?.resources ?? SERIAL]));
  const running = views.filter(({ state }) => state === 'running');
  const areRivals = (a: SubtaskView, b: SubtaskView): unknown =>
    resources.get(a.id)?.some((resource) => resources.get(b.id)?.includes(resource));
  return (view) => {
    if (!project || view.state !== 'waiting') return undefined;
    const unmet = unmetOf(view, byId);
    if (unmet.length > 0) return words.after(namesOf(unmet));
    if (!project.approved_at) return words.approval;
    if (view.members && view.completed < view.total) return words.members;
    if (!isSupervised) return words.project;
    const rivals = running.filter((other) => areRivals(view, other));
    if (rivals.length > 0) return words.turnAfter(namesOf(rivals));
    // The problem says why, as of a failure that is tried again in a moment.
    return view.problem ? undefined : words.turn;
  };
}
