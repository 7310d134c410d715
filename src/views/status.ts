import { describeSpent } from '../board/amounts.js';
import type { Spent } from '../board/budget.js';
import { findProject, handWrittenSubtasks } from '../board/lookup.js';
import { owesMerge } from '../board/owes-merge.js';
import { isCleared, type Project, parentOf, projectJournal, readProjects } from '../board/project.js';
import { spawnCommand } from '../board/spawn-command.js';
import { hasEnded } from '../board/state.js';
import { type SubtaskView, serverWaits } from '../board/view.js';
import { viewsOf, viewsOfProject } from '../board/view-cache.js';
import { isMergeNext } from '../hosts/next-step.js';
import { isDueForCleanup } from '../housekeeping/groups.js';
import { type MergeStanding, mergeStanding } from '../repo/merge-records.js';
import { renderAdvice, wordsFor } from '../report/advice.js';
import { type Caveats, caveatsOf } from '../report/caveats.js';
import { adviceOnChildren, unfinishedChildren } from '../report/children.js';
import { progressTable } from '../report/progress-table.js';
import { spentOn } from '../report/project-spending.js';
import { describeRest, type RestForecast, restOf } from '../report/rest.js';
import { supervisorLease } from '../supervisor/leases.js';
import { setSharedLanguage, withLanguage } from '../system/language.js';
import type { Language } from '../system/text.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';

export interface ProjectStatus {
  /** Absent for the subtasks that were written by hand. */
  project?: Project;
  language: Language;
  views: SubtaskView[];
  /** Only for a project with a `repo`. */
  merge?: MergeStanding;
}

/** One project or, without a name, the whole board. `problems` names the project files that cannot be read. */
export function status(workspace: Workspace, name?: string): { groups: ProjectStatus[]; problems: string[] } {
  if (name !== undefined) return { groups: [statusOf(workspace, findProject(workspace, name))], problems: [] };
  const { projects, problems } = readProjects(workspace);
  const handWritten = handWrittenSubtasks(workspace, projects);
  setSharedLanguage([...projects, ...handWritten]);
  const groups: ProjectStatus[] = projects
    .filter((project) => !isCleared(workspace, project) || mergeOf(workspace, project)?.state === 'need_user')
    .map((project) => statusOf(workspace, project));
  if (handWritten[0]) groups.push({ language: handWritten[0].language, views: viewsOf(handWritten) });
  return { groups, problems };
}

export function statusOf(workspace: Workspace, project: Project): ProjectStatus & { project: Project } {
  const views = viewsOfProject(workspace, project);
  return { project, language: project.language, views, merge: mergeOf(workspace, project) };
}

export function mergeOf(workspace: Workspace, { name, repo }: Project): MergeStanding | undefined {
  return repo && mergeStanding(projectJournal(workspace, name), repo);
}

/** What a project has spent, with planning and the output, and what its sample says of the rest. */
export function moneyOf(workspace: Workspace, status: ProjectStatus): { spent: Spent; rest?: RestForecast } {
  const spent = spentOn(workspace, status);
  return { spent, rest: restOf(status.project, status.views, spent) };
}

/** The command that cleans up work which has ended or lain idle, while any of its files are left. */
export function cleanupOffer(
  workspace: Workspace,
  { project, views }: Omit<ProjectStatus, 'language'>,
): string | undefined {
  if (!isDueForCleanup(views) || (project && isCleared(workspace, project))) return undefined;
  if (project?.repo?.merge && owesMerge({ project, views, merge: mergeOf(workspace, project) })) return undefined;
  return commandLine(workspace, 'tasks', 'cleanup', ...wordsFor(workspace, project?.name));
}

const BUSY_SHOWN = 10;

/** The progress table, what waits on a person, and the next command. */
export function renderStatus(workspace: Workspace, status: ProjectStatus, width?: number): string {
  return withLanguage(status.language, () => statusText(workspace, status, width));
}

function statusText(workspace: Workspace, { project, language, views, merge }: ProjectStatus, width?: number): string {
  const toMerge =
    project && isMergeNext({ project, views, merge }) && commandLine(workspace, 'tasks', 'merge', project.name);
  const spent = spentOn(workspace, { project, views });
  const caveats = caveatsOf(workspace, { project, views }, language);
  return fillTemplate(`${language}/progress.md`, {
    project: project?.name,
    table: progressTable(views, language, width),
    spent: describeSpent(spent, language),
    rest: describeRest(restOf(project, views, spent), language),
    waits: serverWaits(views),
    busy: views.filter(({ activity, server_wait }) => activity && !server_wait).slice(0, BUSY_SHOWN),
    advice: [
      renderAdvice(workspace, views, language),
      ...adviceOnChildren(workspace, unfinishedChildren(workspace, views), language),
    ]
      .filter(Boolean)
      .join('\n'),
    merge,
    isOwed: owesMerge({ project, views, merge }) && views.every(({ state }) => hasEnded(state)),
    next: toMerge || nextCommand(workspace, { project, views, merge }, caveats),
    caveats,
    askedBy: project && !project.approved_at && parentOf(project),
    isFinished: project?.finished_at,
    closed: views.filter(({ state, left_out }) => state === 'closed' && !left_out).length,
    output: project?.written_output,
    cleanup: !caveats.isOutdated && !caveats.isIncomplete && cleanupOffer(workspace, { project, views }),
  });
}

/** Undefined while a supervisor or subagents are at work, and when there is nothing to do. */
function nextCommand(
  workspace: Workspace,
  status: Omit<ProjectStatus, 'language'>,
  { isOutdated }: Caveats,
): string | undefined {
  const { project, views } = status;
  if ((project?.finished_at && !isOutdated) || views.length === 0 || views.some(({ state }) => state === 'running'))
    return undefined;
  if (!project || (views.every(({ state }) => hasEnded(state)) && !owesMerge(status))) {
    const out =
      project?.written_output && project.written_output !== project.output ? ['--out', project.written_output] : [];
    return commandLine(workspace, 'tasks', 'aggregate', ...wordsFor(workspace, project?.name), ...out);
  }
  return supervisorLease(workspace, project.name).liveOwner() ? undefined : spawnCommand(workspace, project.name);
}
