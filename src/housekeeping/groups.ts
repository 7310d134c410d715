import { readBoard } from '../board/lookup.js';
import type { Project } from '../board/project.js';
import { hasEnded, type State } from '../board/state.js';
import { type BoardFiles, splitId } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Workspace } from '../workspace/paths.js';
import { factsOf, IDLE_MS, isOlderThan } from './file-facts.js';

/** What is remembered and cleaned up together: a project, or the hand-written subtasks of one date. */
export interface CleanupGroup {
  /** Unique, even when a project's name is used again. */
  key: string;
  project?: Project;
  subtasks: TrackedSubtask[];
}

export function readGroups(workspace: Workspace): CleanupGroup[] {
  const { projects, subtasks, problems } = readBoard(workspace);
  // An unreadable project's files would look hand-written, so their dependencies would not be protected.
  if (problems.length > 0) throw InputError.listing(t`Nothing is cleaned up until this is mended`, problems);
  const groups = new Map<string, CleanupGroup>(
    projects.map((project) => [project.name, { key: `${project.name}/${project.created_at}`, project, subtasks: [] }]),
  );
  for (const subtask of subtasks) {
    const key = subtask.project ?? `/${splitId(subtask.id).date}`;
    const group = groups.get(key) ?? { key, subtasks: [] };
    groups.set(key, group);
    group.subtasks.push(new TrackedSubtask(subtask));
  }
  return [...groups.values()];
}

/** No board file has been touched for seven days. */
export function isIdle(subtasks: { files: BoardFiles }[]): boolean {
  return subtasks.every(({ files }) => factsOf(Object.values(files)).every((file) => isOlderThan(IDLE_MS, file)));
}

/** Every subtask has ended or failed, or the work has lain idle. */
export function isDueForCleanup(subtasks: { state: State; files: BoardFiles }[]): boolean {
  if (subtasks.some(({ state }) => state === 'running')) return false;
  return subtasks.every(({ state }) => hasEnded(state) || state === 'blocked') || isIdle(subtasks);
}
