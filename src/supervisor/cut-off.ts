import { awaitedBy, isMet } from '../board/links.js';
import { owesMerge } from '../board/owes-merge.js';
import { isStopped, type Project, parentOf, projectJournal, subtasksOf } from '../board/project.js';
import { hasEnded } from '../board/state.js';
import type { PlannedSubtask } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { mergeStanding } from '../repo/merge-records.js';
import { needsLentTools } from '../tools/lent-tools.js';
import type { Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { supervisorLease } from './leases.js';
import { reopenTest } from './reopen.js';

export type ReasonToLeave =
  'unapproved' | 'finished' | 'running' | 'child' | 'stopped' | 'lent_tools' | 'sample' | 'needs_person';

/** Why a project is not to be resumed unasked. Undefined if it was cut off, and has work that needs nobody. */
export function reasonToLeave(workspace: Workspace, project: Project, settings: Settings): ReasonToLeave | undefined {
  if (project.cleaned_at && project.finished_at) return 'finished';
  // Its parent's next hop resumes it.
  if (parentOf(project)) return 'child';
  if (!project.approved_at) return 'unapproved';
  if (supervisorLease(workspace, project.name).liveOwner()) return 'running';
  const subtasks = subtasksOf(workspace, project).map((subtask) => new TrackedSubtask(subtask));
  const views = subtasks.map(({ subtask, progress }) => ({ id: subtask.id, state: progress.state }));
  const merge = project.repo && mergeStanding(projectJournal(workspace, project.name), project.repo);
  const hasAllEnded = subtasks.every(({ progress }) => hasEnded(progress.state) && !progress.open);
  const owesOutput = project.writes_output && !project.finished_at;
  if (hasAllEnded && !owesOutput && !owesMerge({ project, views, merge })) return 'finished';
  if (isStopped(project)) return 'stopped';
  if (needsLentTools({ workspace, project: project.name })) return 'lent_tools';
  if (hasAllEnded) return merge?.state === 'need_user' ? 'needs_person' : undefined;

  const reopens = reopenTest(subtasks, { workspace, project, settings });
  const done = new Set(subtasks.filter(({ progress }) => isMet(progress)).map(({ subtask }) => subtask.id));
  const hasWork = (tracked: TrackedSubtask<PlannedSubtask>): boolean => {
    const { progress, subtask, claim, flaw } = tracked;
    if (flaw || progress.isHeld) return false;
    if (progress.open || claim) return true;
    const isDue = progress.state === 'waiting' || progress.wakeAt !== undefined;
    const wantsHop = isDue || (progress.cause !== 'sample' && reopens(tracked));
    return wantsHop && awaitedBy(subtask.plan).every((id) => done.has(id));
  };
  if (subtasks.some(hasWork)) return undefined;
  return subtasks.some(({ progress }) => progress.cause === 'sample') ? 'sample' : 'needs_person';
}
