import { isMet } from '../board/links.js';
import { owesMerge } from '../board/owes-merge.js';
import type { Project } from '../board/project.js';
import { spawnCommand } from '../board/spawn-command.js';
import { hasEnded, needsPerson } from '../board/state.js';
import type { SubtaskView } from '../board/view.js';
import type { MergeStanding } from '../repo/merge-records.js';
import { commandLine, type Workspace } from '../workspace/paths.js';

/** A suggested next command. The CLI and the MCP server each format it in their own syntax. */
export interface NextCommand {
  verb: 'spawn' | 'wait' | 'status' | 'aggregate' | 'merge' | 'resume' | 'answer' | 'retry' | 'close';
  project?: string;
  id?: string;
}
export type CommandFormatter = (call: NextCommand) => string;

export function asCommand(workspace: Workspace): CommandFormatter {
  return ({ verb, project, id }) =>
    verb === 'spawn' && project
      ? spawnCommand(workspace, project)
      : commandLine(workspace, 'tasks', verb, ...[id ?? project ?? []].flat(), ...(verb === 'answer' ? ['TEXT'] : []));
}

/** The state of a project or, without one, of the hand-written subtasks. */
export interface ProjectState {
  project?: Project;
  views: SubtaskView[];
  isSupervised: boolean;
  merge?: MergeStanding;
}

export interface NextStep {
  why: 'finished' | 'over' | 'running' | 'unapproved' | 'idle' | 'person' | 'by_hand';
  /** Absent when nothing is left to do. */
  call?: NextCommand;
}

/** Work on a repository is of no use until its branches are merged. */
export function isMergeNext({ project, views, merge }: Omit<ProjectState, 'isSupervised'>): boolean {
  if (merge?.state === 'need_user') return views.every(({ state }) => hasEnded(state));
  return merge?.state === 'waiting' && project?.finished_at !== undefined;
}

/** The one thing to do next. Doing it, and asking again, leads to the finished report. */
export function nextStepOf({ project, views, isSupervised, merge }: ProjectState): NextStep {
  const name = project?.name;
  const on = (why: NextStep['why'], verb: NextCommand['verb']): NextStep => ({ why, call: { verb, project: name } });
  if (isMergeNext({ project, views, merge })) return on(merge?.state === 'need_user' ? 'person' : 'finished', 'merge');
  if (project?.finished_at) return { why: 'finished' };
  if (views.every(({ state }) => hasEnded(state))) {
    const isWriting = isSupervised && project?.writes_output;
    if (!isWriting && !owesMerge({ project, views, merge })) return on('over', 'aggregate');
    return isSupervised ? on('running', 'wait') : on('idle', 'spawn');
  }
  if (!project) return on('by_hand', 'status');
  if (isSupervised) return on('running', 'wait');
  if (!project.approved_at) return on('unapproved', 'spawn');

  const done = new Set(views.filter(isMet).map(({ id }) => id));
  const canGoOn = ({ state, depends_on, cause }: SubtaskView): boolean =>
    state === 'running' || cause === 'sample' || (state === 'waiting' && depends_on.every((id) => done.has(id)));
  if (views.some(canGoOn)) return on('idle', 'spawn');
  const stuck = views.find(({ state }) => needsPerson(state));
  // Nothing needs a person, so every open subtask depends on one that was closed.
  if (!stuck) return { why: 'person', call: { verb: 'close', id: views.find(({ state }) => !hasEnded(state))?.id } };
  if (stuck.cause === 'no_model' || views.some(({ cause }) => cause === 'outage')) return on('person', 'spawn');
  if (stuck.cause && !['breaker', 'nesting', 'growth', 'proposal'].includes(stuck.cause)) return on('person', 'status');
  return { why: 'person', call: { verb: stuck.state === 'need_user' ? 'answer' : 'retry', id: stuck.id } };
}
