import { type Move, movesFor, problemOf, stoppersOf } from '../../aggregate/advice.js';
import { needsPerson } from '../../board/state.js';
import type { LineView } from '../../board/view.js';
import { clip } from '../../workspace/text.js';
import type { Group } from './live-board.js';
import type { LiveLine } from './live-line.js';
import type { Form } from './trail.js';

const MAX_PROBLEM_CHARACTERS = 20_000;
const SOURCES_OFFERED = 20;

/** A line as a table shows it. */
export type Row = Omit<LineView, 'files' | 'skipped' | 'notes' | 'tag'>;

/** A line that goes no further until a person acts, and what they can do. */
export interface Need {
  line: Row;
  moves: Move[];
  form?: Form;
  /** The sources that it could not read. */
  gaps: string[];
}

export function rowOf({ files, skipped, notes, tag, ...view }: LineView): Row {
  return { ...view, next: clip(view.next, 200), problem: view.problem && clip(view.problem, 200) };
}

/** In plan order. A line that only waits for one of these is not one itself, unless that one was closed. */
export function stuckIn({ members, lines }: Group): { line: LiveLine; moves: Move[] }[] {
  const byId = new Map(lines.map((view) => [view.id, view]));
  return members.flatMap((line) => {
    const { view } = line;
    if (!needsPerson(view.state) && view.state !== 'waiting') return [];
    const moves = movesFor(view, stoppersOf(view, byId));
    return needsPerson(view.state) || moves.length > 0 ? { line, moves } : [];
  });
}

export function needOf({ line, moves }: { line: LiveLine; moves: Move[] }): Need {
  const { view, subtask } = line;
  const sources = moves.includes('skip') ? (subtask.plan?.sources ?? []) : [];
  return {
    line: { ...rowOf(view), problem: problemOf(view, MAX_PROBLEM_CHARACTERS) },
    moves,
    form: moves.includes('answer') && !view.cause ? line.trail.form : undefined,
    gaps: sources
      .map(({ location }) => location)
      .filter((location) => view.problem?.includes(`${location}:`))
      .slice(0, SOURCES_OFFERED),
  };
}
