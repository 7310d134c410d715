import { nextCommand, renderAdvice } from '../aggregate/advice.js';
import { progressTable } from '../aggregate/progress-table.js';
import { describeSpent } from '../aggregate/report.js';
import { totalSpent } from '../board/budget.js';
import { findProject, readBoard } from '../board/lookup.js';
import { type Project, subtasksOf } from '../board/project.js';
import type { Subtask } from '../board/subtask.js';
import { TrackedLine } from '../board/tracked-line.js';
import { type LineView, viewOf } from '../board/view.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import type { Language } from '../workspace/text.js';

export interface ProjectStatus {
  /** Absent for the subtasks that were written by hand. */
  project?: Project;
  language: Language;
  lines: LineView[];
}

/** One project or, without a name, the whole board. `problems` names the project files that cannot be read. */
export function status(workspace: Workspace, name?: string): { groups: ProjectStatus[]; problems: string[] } {
  if (name !== undefined) return { groups: [statusOf(workspace, findProject(workspace, name))], problems: [] };
  const { projects, subtasks, problems } = readBoard(workspace);
  const handWritten = subtasks.filter((subtask) => !subtask.project);
  const groups: ProjectStatus[] = projects.map((project) => statusOf(workspace, project));
  if (handWritten[0]) groups.push({ language: handWritten[0].language, lines: viewsOf(handWritten) });
  return { groups, problems };
}

export function statusOf(workspace: Workspace, project: Project): Required<ProjectStatus> {
  return { project, language: project.language, lines: viewsOf(subtasksOf(workspace, project)) };
}

export function viewsOf(subtasks: Subtask[]): LineView[] {
  return subtasks.map((subtask) => viewOf(new TrackedLine(subtask)));
}

/** The progress table, what waits on a person, and the next command. */
export function renderStatus(
  workspace: Workspace,
  { project, language, lines }: ProjectStatus,
  width?: number,
): string {
  return fillTemplate(`${language}/progress.md`, {
    project: project?.name,
    table: progressTable(lines, language, width),
    spent: describeSpent(totalSpent(lines.map((line) => line.spent))),
    advice: renderAdvice(workspace, lines, language),
    next: nextCommand(workspace, lines, project?.finished_at !== undefined),
    output: project?.finished_at && project.output,
  });
}

/** Tells `onLine` of every change, until no supervisor and no subagent of these projects is left. */
export async function watchStatus(
  workspace: Workspace,
  projects: Project[],
  onLine: (line: LineView) => void,
): Promise<void> {
  const { followProject } = await import('../supervisor/supervise.js');
  await Promise.all(
    projects.filter((project) => !project.finished_at).map(({ name }) => followProject(workspace, name, onLine)),
  );
}
