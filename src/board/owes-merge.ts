import type { MergeStanding } from '../repo/merge-records.js';
import type { Project } from './project.js';
import type { State } from './state.js';

/** With `repo.merge`, a project is not finished until its work is on the merged branch. */
export function owesMerge(status: {
  project?: Project;
  views: { id: string; state: State }[];
  merge?: MergeStanding;
}): boolean {
  const { project, views, merge } = status;
  if (!project?.repo?.merge || merge?.state === 'done') return false;
  const withBranch = new Set(project.subtasks.flatMap(({ id, repo }) => (repo && !repo.mends ? id : [])));
  return views.some(({ id, state }) => state === 'done' && withBranch.has(id));
}
