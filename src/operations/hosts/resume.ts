import { findProject, readBoard } from '../../board/lookup.js';
import { type Project, parentOf } from '../../board/project.js';
import { hasEnded } from '../../board/state.js';
import { viewsOf } from '../../board/view-cache.js';
import { readHandWrittenTask } from '../../hosts/hand-written-task.js';
import { asCommand, type CommandFormatter, nextStepOf, type ProjectState } from '../../hosts/next-step.js';
import { readNotes } from '../../hosts/notes.js';
import { type BriefSubject, renderBrief } from '../../hosts/resume-brief.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { setLanguage, t } from '../../system/language.js';
import { clip, languageOf } from '../../system/text.js';
import { mergeOf, statusOf } from '../../views/status.js';
import type { Workspace } from '../../workspace/paths.js';

export interface ResumeResult {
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
export function resume(
  workspace: Workspace,
  options: { project?: string; format?: CommandFormatter } = {},
): ResumeResult {
  const { format = asCommand(workspace) } = options;
  const { projects, subtasks, problems } = readBoard(workspace);
  const named = options.project === undefined ? undefined : findProject(workspace, options.project);
  const byHand: ProjectState = { views: viewsOf(subtasks.filter(({ project }) => !project)), isSupervised: false };
  const open: ProjectState[] = projects
    .filter((project) => project.name !== named?.name)
    .filter((project) => !project.finished_at || mergeOf(workspace, project)?.state === 'need_user')
    // An unapproved nested project is shown as its parent subtask's question.
    .filter((project) => project.approved_at || !parentOf(project))
    .map((project) => projectStateOf(workspace, project))
    .reverse()
    .sort((a, b) => Number(isNested(a)) - Number(isNested(b)) || Number(isBusy(b)) - Number(isBusy(a)));
  if (byHand.views.some(({ state }) => !hasEnded(state))) open.push(byHand);

  const newest = projects.findLast((project) => !parentOf(project));
  const chosen = named
    ? projectStateOf(workspace, named)
    : (open.shift() ?? (newest ? projectStateOf(workspace, newest) : byHand));
  if (chosen.views.length === 0) {
    const [problem] = problems;
    return { brief: problem ? `⚠️ ${clip(problem, 1000)}` : t`The board is empty, so there is nothing to resume.` };
  }
  const { call } = nextStepOf(chosen);
  const subject = subjectOf(workspace, chosen);
  setLanguage(subject.language);
  return {
    project: chosen.project?.name,
    brief: renderBrief(workspace, { subject, others: open, problems, folder: workspace.tasks }, format),
    next: call && format(call),
  };
}

export function projectStateOf(workspace: Workspace, project: Project): ProjectState & { project: Project } {
  // The lease is read first. Otherwise a supervisor that exits between the two reads would seem to have dropped a
  // subtask.
  const isSupervised = supervisorLease(workspace, project.name).liveOwner() !== undefined;
  const { views, merge } = statusOf(workspace, project);
  return { project, isSupervised, views, merge };
}

function isNested({ project }: ProjectState): boolean {
  return project !== undefined && parentOf(project) !== undefined;
}

function isBusy({ isSupervised, views }: ProjectState): boolean {
  return isSupervised || views.some(({ state }) => state === 'running');
}

/**
 * Takes the goal from the project file, as a subagent's brief does. Only hand-written subtasks use their task files.
 */
function subjectOf(workspace: Workspace, standing: ProjectState): BriefSubject {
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
