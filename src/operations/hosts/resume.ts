import { findProject, readBoard } from '../../board/lookup.js';
import { type Project, parentOf } from '../../board/project.js';
import { hasEnded } from '../../board/state.js';
import { viewsOf } from '../../board/view-cache.js';
import { readHandWrittenTask } from '../../hosts/hand-written-task.js';
import { asCommand, nextStepOf, type Spelling, type Standing } from '../../hosts/next-step.js';
import { readNotes } from '../../hosts/notes.js';
import { renderBrief, type Story } from '../../hosts/resume-brief.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { clip, languageOf } from '../../system/text.js';
import { mergeOf, statusOf } from '../../views/status.js';
import type { Workspace } from '../../workspace/paths.js';

export interface Resumption {
  /** Absent for a board that is empty or written by hand. */
  project?: string;
  brief: string;
  /** The brief's last line, alone. Absent when nothing is left to do. */
  next?: string;
}

/**
 * The brief for an agent with no memory, from the disk alone. Without a name it is of the work that is running, or else
 * the newest that is unfinished, and names the rest.
 */
export function resume(workspace: Workspace, options: { project?: string; spell?: Spelling } = {}): Resumption {
  const { spell = asCommand(workspace) } = options;
  const { projects, subtasks, problems } = readBoard(workspace);
  const named = options.project === undefined ? undefined : findProject(workspace, options.project);
  const byHand: Standing = { views: viewsOf(subtasks.filter(({ project }) => !project)), isSupervised: false };
  const open: Standing[] = projects
    .filter((project) => project.name !== named?.name)
    .filter((project) => !project.finished_at || mergeOf(workspace, project)?.state === 'need_user')
    // What a subagent has only proposed is shown as its own question.
    .filter((project) => project.approved_at || !parentOf(project))
    .map((project) => standingOf(workspace, project))
    .reverse()
    .sort((a, b) => Number(isNested(a)) - Number(isNested(b)) || Number(isBusy(b)) - Number(isBusy(a)));
  if (byHand.views.some(({ state }) => !hasEnded(state))) open.push(byHand);

  const newest = projects.findLast((project) => !parentOf(project));
  const chosen = named
    ? standingOf(workspace, named)
    : (open.shift() ?? (newest ? standingOf(workspace, newest) : byHand));
  if (chosen.views.length === 0) {
    const [problem] = problems;
    return { brief: problem ? `⚠️ ${clip(problem, 1000)}` : 'The board is empty, so there is nothing to resume.' };
  }
  const { call } = nextStepOf(chosen);
  return {
    project: chosen.project?.name,
    brief: renderBrief({ story: storyOf(workspace, chosen), others: open, problems, folder: workspace.tasks }, spell),
    next: call && spell(call),
  };
}

export function standingOf(workspace: Workspace, project: Project): Standing & { project: Project } {
  // The lease first: a supervisor that ends between the two looks then leaves no line that seems dropped.
  const isSupervised = supervisorLease(workspace, project.name).liveOwner() !== undefined;
  const { views, merge } = statusOf(workspace, project);
  return { project, isSupervised, views, merge };
}

function isNested({ project }: Standing): boolean {
  return project !== undefined && parentOf(project) !== undefined;
}

function isBusy({ isSupervised, views }: Standing): boolean {
  return isSupervised || views.some(({ state }) => state === 'running');
}

/** The project file is what a subagent's brief is made from, so it comes before the task file. */
function storyOf(workspace: Workspace, standing: Standing): Story {
  const { project, views } = standing;
  if (project) {
    return {
      ...standing,
      language: project.language,
      goals: [project.goal],
      notes: readNotes(workspace, project.name),
    };
  }
  const unfinished = views.filter(({ state }) => !hasEnded(state));
  const tasks = (unfinished.length > 0 ? unfinished : views).map(({ name, files }) => ({
    name,
    ...readHandWrittenTask(files.task),
  }));
  return {
    ...standing,
    language: languageOf(tasks.map(({ name, goal }) => goal ?? name).join(' ')),
    goals: tasks.flatMap(({ name, goal }) => (goal ? `(${name}) ${goal}` : [])),
    notes: [...new Set(tasks.flatMap(({ notes }) => notes))].map((text) => ({ type: 'note', text })),
  };
}
