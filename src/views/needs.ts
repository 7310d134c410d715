import { gistOfGaps } from '../board/gaps.js';
import { needsPerson } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import { awaitedIn, type Move, movesFor, problemOf, stoppersOf } from '../report/advice.js';
import { clip, type Language } from '../system/text.js';
import { type Form, worded } from './form.js';
import type { LiveProject } from './live-board.js';
import type { LiveSubtask } from './live-subtask.js';
import { forPage } from './page-advice.js';
import { sourceNamer } from './source-names.js';
import { waitsIn } from './waits.js';

const MAX_PROBLEM_CHARACTERS = 20_000;
const SOURCES_OFFERED = 20;

/** A subtask as a table shows it. */
export type Row = Omit<SubtaskView, 'files' | 'skipped' | 'skipped_gaps' | 'gaps' | 'notes' | 'tag'> & {
  gapCount: number;
  skippedCount: number;
  /** What a waiting subtask waits for. */
  waits?: string;
};

/** A subtask that goes no further until a person acts, and what they can do. */
export interface Need {
  /** The subtask. The field keeps the name that the first release served. */
  line: Row;
  moves: Move[];
  form?: Form;
  /** The sources that it could not read. */
  gaps: string[];
  /** Their short names, in the same order. */
  gapNames: string[];
  /** The names of the closed subtasks that it depends on. */
  closed: string[];
}

interface Stuck {
  live: LiveSubtask;
  moves: Move[];
  stoppers: SubtaskView[];
}

export function rowOf(
  { files, skipped, skipped_gaps, gaps, notes, tag, ...view }: SubtaskView,
  language: Language = 'en',
): Row {
  const whole = view.cause === 'sources' && gaps.length > 0 ? gistOfGaps(gaps, language) : view.problem;
  const problem = whole && clip(forPage(whole, language), 200);
  const { activity, server_wait: wait } = view;
  return {
    ...view,
    next: clip(view.next, 200),
    problem,
    activity: activity && forPage(activity, language),
    server_wait: wait && { ...wait, text: forPage(wait.text, language) },
    gapCount: gaps.length,
    skippedCount: skipped.length,
  };
}

export function rowsOf(group: LiveProject, language: Language = 'en'): Row[] {
  const waitsOf = waitsIn(group, language);
  return group.views.map((view, index) => {
    const form = formIn(group.members[index] as LiveSubtask);
    return { ...rowOf(form ? { ...view, problem: form.intro } : view, language), waits: waitsOf(view) };
  });
}

/**
 * In plan order. A subtask that only waits for one of these is not one itself, unless that one was closed.
 * An outage is the whole project's, and its first subtask stands for all.
 */
export function stuckIn({ members, views }: LiveProject): Stuck[] {
  const byId = new Map(views.map((view) => [view.id, view]));
  const outage = views.find(({ cause }) => cause === 'outage');
  const awaited = awaitedIn(views);
  return members.flatMap((live) => {
    const { view } = live;
    if (view.cause === 'outage' && view.id !== outage?.id) return [];
    if (!needsPerson(view.state) && view.state !== 'waiting') return [];
    const stoppers = stoppersOf(view, byId);
    const moves = movesFor(view, stoppers, awaited.has(view.id));
    return needsPerson(view.state) || moves.length > 0 ? { live, moves, stoppers } : [];
  });
}

/** The form that the subtask is asking to have filled in. */
export function formIn({ view, history }: LiveSubtask): Form | undefined {
  return view.state === 'need_user' && !view.cause ? history.form : undefined;
}

export function needOf({ live, moves, stoppers }: Stuck, language: Language = 'en'): Need {
  const { view, subtask } = live;
  const form = formIn(live);
  const sources = moves.includes('skip') ? (subtask.plan?.sources ?? []) : [];
  const gaps = sources
    .map(({ location }) => location)
    .filter((location) => [':', '：'].some((colon) => view.problem?.includes(location + colon)))
    .slice(0, SOURCES_OFFERED);
  return {
    line: {
      ...rowOf(view, language),
      problem: problemOf(view, MAX_PROBLEM_CHARACTERS, (text) => forPage(text, language)),
    },
    moves,
    form: form && { ...form, problems: worded(form, form.problems, language) },
    closed: stoppers.flatMap(({ name, state }) => (state === 'closed' ? name : [])).slice(0, SOURCES_OFFERED),
    gaps,
    gapNames: gaps.map(sourceNamer(subtask.plan)),
  };
}
