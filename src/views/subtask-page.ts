import { withRow } from '../board/gaps.js';
import type { SubtaskView } from '../board/view.js';
import { clip, type Language } from '../system/text.js';
import type { ListedFailure, ListedRun } from './history.js';
import type { LiveBoard } from './live-board.js';
import type { Stamps } from './live-subtask.js';
import { type Need, needOf, type Row, rowOf, stuckIn } from './needs.js';
import { forPage } from './page-advice.js';
import { partFrom } from './runs.js';
import { sourceNamer } from './source-names.js';
import { waitsIn } from './waits.js';

const GAPS_SHOWN = 200;

export interface SubtaskPage {
  /** The subtask. The field keeps the name that the first release served. */
  line: SubtaskView & Row;
  goal?: string;
  skill?: string;
  command?: string[];
  /** It has a branch, and so a change to show. */
  hasRepo: boolean;
  need?: Need;
  stamps: Stamps;
  failures: ListedFailure[];
  runs: ListedRun[];
  /** The first of the inputs that have no result. One with no reason was skipped. */
  gaps: { source: string; name: string; reason?: string }[];
}

export function subtaskPage(board: LiveBoard, id: string, language: Language = 'en'): SubtaskPage {
  const reword = (text: string): string => forPage(text, language);
  const { group, live } = board.find(id);
  const { subtask, history, stamps } = live;
  const { goal, skill, command } = subtask.plan ?? {};
  const stuck = stuckIn(group).find((one) => one.live === live);
  const view = (live.view.members && group.views.find((one) => one.id === id)) || live.view;
  const nameOf = sourceNamer(
    subtask.plan,
    history.runs.all().flatMap(({ reads }) => reads?.location ?? []),
  );
  const gaps = [
    ...view.gaps.slice(0, GAPS_SHOWN).map((gap) => ({ source: gap.source, reason: clip(reword(withRow(gap)), 2000) })),
    ...view.skipped.slice(0, GAPS_SHOWN).map((source) => ({ source })),
  ];
  return {
    line: {
      ...view,
      ...rowOf(view, language),
      next: view.next,
      problem: view.problem && reword(view.problem),
      waits: waitsIn(group, language)(view),
    },
    goal,
    skill,
    command,
    hasRepo: Boolean(subtask.plan?.repo && !subtask.plan.rule),
    need: stuck && needOf(stuck, language),
    stamps,
    failures: history.failures.map((failure) => ({ ...failure, message: reword(failure.message) })),
    runs: history
      .listRuns((source, offset) => nameOf(source) + partFrom(offset, language))
      .map((run) => ({ ...run, problem: run.problem && reword(run.problem) })),
    gaps: gaps.map((gap) => ({ ...gap, name: nameOf(gap.source) })),
  };
}
