import { shownState } from '../board/families.js';
import { foldedViews } from '../board/folded-views.js';
import { SKIPPED } from '../board/gaps.js';
import { needsPerson } from '../board/state.js';
import { type SubtaskView, shortProblem, unmetOf } from '../board/view.js';
import { type Caveats, caveatsOf } from '../report/caveats.js';
import { redact } from '../system/secrets.js';
import { clip, type Language, oneLine } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { type CommandFormatter, nextStepOf, type ProjectState } from './next-step.js';
import type { Note } from './notes.js';

const BRIEF_LIMIT = 2000;

/** Each is tried in turn until the brief fits. Commands and paths are never cut. */
const SIZES = [
  { entries: 30, length: 600 },
  { entries: 16, length: 300 },
  { entries: 12, length: 160 },
  { entries: 10, length: 100 },
  { entries: 8, length: 60 },
  { entries: 5, length: 60 },
  { entries: 3, length: 50 },
  { entries: 2, length: 40 },
  { entries: 1, length: 30 },
];
type Size = (typeof SIZES)[number];

export interface BriefSubject extends ProjectState {
  language: Language;
  /** A project has one. A board written by hand has one for each subtask. */
  goals: string[];
  notes: Note[];
}

export interface ResumeBrief {
  subject: BriefSubject;
  /** The board's other unfinished work. */
  others: ProjectState[];
  /** Project files that cannot be read. */
  problems: string[];
  /** The board's folder. */
  folder: string;
}

/** What an agent with no memory needs to go on. It holds no results, so its size does not grow with theirs. */
export function renderBrief(workspace: Workspace, brief: ResumeBrief, format: CommandFormatter): string {
  let text = '';
  const caveats = caveatsOf(workspace, brief.subject, brief.subject.language);
  for (const size of SIZES) {
    text = fillTemplate(`${brief.subject.language}/resume.md`, valuesOf({ ...brief, caveats }, size, format));
    if (text.length < BRIEF_LIMIT) break;
  }
  return text;
}

function valuesOf(
  { subject, others, problems, folder, caveats }: ResumeBrief & { caveats: Caveats },
  { entries, length }: Size,
  format: CommandFormatter,
): object {
  const { project } = subject;
  const views = foldedViews(subject.views);
  const cut = (text: string, room = length): string => clip(oneLine(redact(text).slice(0, 4 * room)), room);
  const some = <T>(all: T[], show: (one: T) => unknown, count = entries): object => ({
    shown: all.slice(0, count).map(show),
    total: all.length,
    more: Math.max(0, all.length - count),
  });
  const byId = new Map(subject.views.map((view) => [view.id, view]));
  const nameOf = ({ name }: SubtaskView): string => cut(name, 48);
  const withSkips = (view: SubtaskView): string =>
    nameOf(view) +
    (view.members ? ` (${view.completed}/${view.total})` : '') +
    (view.skipped.length > 0 ? ` (${SKIPPED[subject.language](view.skipped.length)})` : '');
  const show = (view: SubtaskView): object => {
    const awaited = unmetOf(view, byId);
    return {
      ...view,
      name: nameOf(view),
      // The next step of a subtask that still awaits others is only its first, so it is left out.
      next:
        awaited.length === 0 &&
        !view.members?.length &&
        view.cause !== 'sources' &&
        cut(view.next, views.length === 1 ? 3 * length : length),
      problem: cut(shortProblem(view, subject.language) ?? view.next, 2 * length),
      awaited: some(awaited, nameOf, 3),
    };
  };
  const inState = (wanted: SubtaskView['state']): SubtaskView[] => views.filter((view) => shownState(view) === wanted);
  const { why, call } = nextStepOf(subject);
  const notes = subject.notes.filter(({ type }) => type === 'note');
  // The newest of the user's messages matter most.
  const requests = subject.notes.filter(({ type }) => type === 'request').reverse();
  return {
    project: project?.name,
    output: project?.written_output ?? project?.output,
    goals: some(subject.goals, (goal) => cut(goal, subject.goals.length === 1 ? 4 * length : length)),
    notes: some(notes, ({ text }) => cut(text, 2 * length)),
    requests: some(requests, ({ text }) => cut(text, 2 * length), Math.ceil(entries / 2)),
    done: some(inState('done'), withSkips, 2 * entries),
    closed: some(inState('closed'), nameOf),
    running: some(inState('running'), show, 2 * entries),
    stuck: some(
      views.filter(({ state }) => needsPerson(state)),
      show,
    ),
    waiting: some(inState('waiting'), show),
    files: `${folder}/${views.length === 1 ? views[0]?.id : '<id>'}`,
    others: some(
      others,
      (other) => ({
        name: other.project?.name,
        running: other.views.filter(({ state }) => state === 'running').length,
        call: format(other.project ? { verb: 'resume', project: other.project.name } : { verb: 'status' }),
      }),
      Math.ceil(entries / 4),
    ),
    problems: some(problems, (problem) => cut(problem, 3 * length), 1),
    caveats: some(caveats.lines, (line) => cut(line, 2 * length)),
    isIncomplete: caveats.isIncomplete,
    merge: subject.merge,
    toTake: !call && subject.merge && format({ verb: 'merge', project: project?.name }),
    why,
    call: call && format(call),
  };
}
