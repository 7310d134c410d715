import { findProject, laterRuns } from '../../board/lookup.js';
import { type Project, subtasksOf } from '../../board/project.js';
import { viewsOf } from '../../board/view-cache.js';
import { type Findings, shortfallOf } from '../../report/findings.js';
import { type Reading, readProjectData, refuseIfCleanedUp } from '../../report/gather.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

export interface Results {
  project: Project;
  findings: Findings;
  complete: boolean;
  /** What the results lack, to be shown beside anything that is drawn from them. Empty if nothing. */
  warning: string;
}

export function readNamedProject(workspace: Workspace, name?: string): Reading & { project: Project } {
  const project = findProject(workspace, name);
  const subtasks = subtasksOf(workspace, project);
  const gathering = { project: { ...project, citations: true }, subtasks, views: viewsOf(subtasks, project) };
  refuseIfCleanedUp(workspace, gathering);
  return { ...readProjectData(gathering), project };
}

/** A project's results as they stand, with references, for a question about them. It writes no output. */
export function readResults(workspace: Workspace, name?: string): Results {
  const { project, ...reading } = readNamedProject(workspace, name);
  const findings = reading.findings();
  const shortfall = shortfallOf(findings);
  // A slip in a data file is a gap that the status does not know of.
  const command =
    findings.gaps.length > 0 && shortfall.unfinished.length === 0
      ? commandLine(workspace, 'tasks', 'query', project.name, 'SELECT * FROM gaps')
      : commandLine(workspace, 'tasks', 'status', project.name);
  const latest = laterRuns(workspace, project).at(-1);
  const warning = fillTemplate(`${project.language}/results-lack.md`, {
    ...shortfall,
    gaps: findings.gaps,
    command,
    latest,
  });
  return { project, findings, complete: shortfall.complete, warning };
}
