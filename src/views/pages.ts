import type { Budget, Spent } from '../board/budget.js';
import { isWithdrawn } from '../board/families.js';
import { parentOf } from '../board/project.js';
import { hasEnded, type State } from '../board/state.js';
import { type SubtaskView, serverWaits } from '../board/view.js';
import { type NextStep, nextStepOf } from '../hosts/next-step.js';
import type { MergeStanding } from '../repo/merge-records.js';
import { isWorthRetrying } from '../report/advice.js';
import type { Caveats } from '../report/caveats.js';
import { describeRest, restOf } from '../report/rest.js';
import { sizeOf } from '../system/read.js';
import { clip, type Language } from '../system/text.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import type { TimeSpan } from './history.js';
import type { LiveBoard, LiveProject } from './live-board.js';
import { type Need, needOf, type Row, rowOf, stuckIn } from './needs.js';
import { forPage } from './page-advice.js';

// What each page of a board shows. None grows with the data, and only a project's with its number of subtasks.

const NEEDS_SHOWN = 10;
const RUNNING_SHOWN = 20;
const FIRST_GOAL = { en: 'List the risks that these notes name', zh: '列出这些笔记提到的风险' };

export interface Summary {
  /** Empty for the subtasks that were written by hand. */
  name: string;
  goal: string;
  phase: NextStep['why'];
  /** The subtask whose subagent asked for it. */
  parent?: string;
  states: Partial<Record<State, number>>;
  spent: Spent;
  caveats: Caveats;
  /** Some subtask has written data. */
  hasResults: boolean;
  /** By the pace of its running subtasks. It is only the least if others have yet to start, or to show theirs. */
  left?: { seconds: number; isLeast: boolean };
  /** What a sample says of the rest. */
  rest: string;
  budget: Budget;
  created_at?: string;
  /** How many of its subtasks wait for a person, and the first of them. */
  stuck: number;
  needs: Need[];
  /** Why its calls wait for their server, if they do. */
  waits: string[];
  /** How many subtasks a retry of all would take. */
  retriable: number;
  /** A merge that waits for a person, and the command that goes on with it. */
  stoppedMerge?: MergeStanding & { next: string };
  /** For a project that works on a repository. With `isChange`, its result is code. */
  repo?: { isMerging: boolean; isChange: boolean };
  /** Its sample has ended, and the rest waits for a person's word. */
  isSampled: boolean;
  /** A sample would run some of it: it reads sources, and runs no command. */
  maySample: boolean;
  canCleanUp: boolean;
}

export interface BoardPage {
  workspace: string;
  /** Newest first. */
  projects: Summary[];
  running: Row[];
  problems: string[];
  /** For an empty board. */
  firstCommand: string;
}

export function boardPage({ workspace, groups, problems }: LiveBoard, language: Language = 'en'): BoardPage {
  const running = groups.flatMap(({ views }) => views.filter(({ state }) => state === 'running'));
  return {
    workspace: workspace.root,
    projects: groups.map((group) => summaryOf(workspace, group, language)).reverse(),
    running: running.slice(0, RUNNING_SHOWN).map((view) => rowOf(view, language)),
    problems,
    firstCommand: commandLine(workspace, 'tasks', 'plan', FIRST_GOAL[language], '--source', 'notes/'),
  };
}

export interface Lane {
  id: string;
  hops: TimeSpan[];
  steps: TimeSpan[];
}

/** A hop that is running reaches to the present. */
export function lanesOf(board: LiveBoard, project: string, range: { from: number; count: number }): Lane[] {
  const { members } = board.group(project);
  return members.slice(range.from, range.from + range.count).map(({ view, history: { hops, steps } }) => {
    const open: Partial<TimeSpan> = view.state === 'running' ? { to: Date.now() } : { state: 'waiting' };
    return { id: view.id, hops: hops.map((hop) => (hop.state === 'running' ? { ...hop, ...open } : hop)), steps };
  });
}

function summaryOf(workspace: Workspace, group: LiveProject, language: Language): Summary {
  const { name, project, views, spent, merge } = group;
  const states: Summary['states'] = {};
  for (const { state } of views.filter((view) => !isWithdrawn(view))) states[state] = (states[state] ?? 0) + 1;
  // The rest after a sample is one question for the whole project.
  const stuck = group.inOrderOfArrival(stuckIn(group).filter(({ live }) => live.view.cause !== 'sample'));
  const caveats = group.caveatsIn(language);
  const reword = (text: string): string => forPage(text, language);
  return {
    name,
    goal: clip(project?.goal ?? '', 500),
    phase: nextStepOf(group).why,
    parent: project && parentOf(project),
    states,
    spent,
    caveats: { ...caveats, lines: caveats.lines.map(reword) },
    hasResults: views.some(({ state, files }) => state !== 'waiting' && sizeOf(files.data) > 0),
    left: timeLeftOf(views),
    rest: reword(describeRest(restOf(project, views, spent), language)),
    budget: project?.budget ?? {},
    created_at: project?.created_at,
    waits: serverWaits(views).map(reword),
    stuck: stuck.length,
    retriable: project ? stuck.filter(({ live }) => isWorthRetrying(live.view)).length : 0,
    needs: stuck.slice(0, NEEDS_SHOWN).map((one) => needOf(one, language)),
    stoppedMerge:
      merge?.state === 'need_user' && !group.isMerging
        ? { ...merge, next: commandLine(workspace, 'tasks', 'merge', name) }
        : undefined,
    repo: project?.repo && { isMerging: group.isMerging, isChange: group.isChange },
    isSampled: !group.isSupervised && views.some(({ cause }) => cause === 'sample'),
    maySample: Boolean(project?.subtasks.some(({ sources, command }) => sources.length > 0 && !command)),
    canCleanUp: !group.isSupervised && views.every(({ state }) => hasEnded(state) || state === 'blocked'),
  };
}

function timeLeftOf(views: SubtaskView[]): Summary['left'] {
  const times = views.flatMap(({ seconds_left }) => seconds_left ?? []);
  const isLeast = views.filter(({ state }) => !hasEnded(state)).length > times.length;
  return times.length > 0 ? { seconds: Math.max(...times), isLeast } : undefined;
}
