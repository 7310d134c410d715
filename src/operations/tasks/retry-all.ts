import { findProject } from '../../board/lookup.js';
import { type Project, subtasksOf, updateProject } from '../../board/project.js';
import { spawnCommand } from '../../board/spawn-command.js';
import { needsPerson } from '../../board/state.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { type SubtaskView, viewOf } from '../../board/view.js';
import { writeBoard } from '../../board/write-board.js';
import { isWorthRetrying } from '../../report/advice.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { refuseSubagent } from '../../supervisor/nesting.js';
import { t } from '../../system/language.js';
import { statusOf } from '../../views/status.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

const NAMES_SHOWN = 10;

export interface Retried {
  project: Project;
  retried: SubtaskView[];
  /** They wait for a decision, such as an answer or a higher budget. */
  left: SubtaskView[];
  /** The command that resumes the project. Absent if a supervisor is running, or nothing was retried. */
  next?: string;
}

/** Retries each subtask of a project that is blocked or has gaps. */
export async function retryAll(workspace: Workspace, name?: string): Promise<Retried> {
  refuseSubagent(workspace, () => t`retry`);
  const { project, views } = statusOf(workspace, findProject(workspace, name));
  const ids = new Set(project.cleaned_at ? [] : views.filter(isWorthRetrying).map(({ id }) => id));
  const left = views.filter(({ id, state }) => needsPerson(state) && !ids.has(id));
  if (ids.size === 0) return { project, retried: [], left };
  await updateProject(workspace, project.name, (stored) => {
    stored.finished_at = undefined;
  });
  const retried: SubtaskView[] = [];
  for (const subtask of subtasksOf(workspace, project).filter(({ id }) => ids.has(id))) {
    const tracked = new TrackedSubtask(subtask);
    if (tracked.flaw) await writeBoard(workspace, project, subtask.id);
    tracked.record({ type: 'retried' });
    await tracked.show();
    retried.push(viewOf(tracked));
  }
  const isSupervised = supervisorLease(workspace, project.name).liveOwner() !== undefined;
  return { project, retried, left, next: isSupervised ? undefined : spawnCommand(workspace, project.name) };
}

export function describeRetried({ project, retried, left }: Retried): string {
  const named = (views: SubtaskView[]) => ({
    count: views.length,
    names: views.slice(0, NAMES_SHOWN).map(({ name }) => name),
  });
  return fillTemplate(`${project.language}/retried.md`, { retried: named(retried), left: named(left) });
}
