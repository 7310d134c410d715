import { existsSync, lstatSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readProjects, subtasksOf } from '../board/project.js';
import { filesOf, scratchFolder } from '../board/subtask.js';
import { TrackedSubtask } from '../board/tracked-subtask.js';
import { supervisorLease } from '../supervisor/leases.js';
import { replaceFile } from '../system/durable.js';
import { codeOf } from '../system/errors.js';
import { Lease } from '../system/lease.js';
import { namesIn } from '../system/read.js';
import { safeName } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { factsOf, IDLE_MS, isOlderThan } from './file-facts.js';
import { isResumable } from './own-journals.js';

// `run/` holds no results, so what is removed here skips the trash and needs no approval.

const DAY_MS = 24 * 3_600_000;
/** Caches and notes for the next few moments. Each is made again when it is wanted. */
const SHORT_LIVED = ['gates', 'listings', 'mcp', 'replies', 'reserved', 'views', 'wait-reasons'];

/** Removes the scratch of the subtasks that `find` gives, where no hop can want it again. */
export function removeSpentScratch(workspace: Workspace, find: (id: string) => TrackedSubtask | undefined): void {
  for (const id of ownNamesIn(join(workspace.run, 'scratch'))) {
    const progress = find(id)?.progress;
    // A source that was skipped halfway goes on from its snapshot if it is edited.
    if (progress?.state === 'done' && progress.skipped.length === 0) removeScratch(workspace, id);
  }
}

/** `sweep`, unless there has been one in the last day. */
export function sweepDaily(workspace: Workspace): void {
  const [last] = factsOf([stampFile(workspace)]);
  if (!last || isOlderThan(DAY_MS, last)) sweep(workspace);
}

/** Removes from `run/` what no work that is running, or that can be resumed, has a use for. */
export function sweep(workspace: Workspace): void {
  const { run } = workspace;
  const { projects, problems } = readProjects(workspace);
  const atRest = projects.filter(({ name }) => !supervisorLease(workspace, name).liveOwner());
  const subtasks = new Map(atRest.flatMap((project) => subtasksOf(workspace, project)).map((one) => [one.id, one]));
  removeSpentScratch(workspace, (id) => {
    const subtask = subtasks.get(id);
    return subtask && new TrackedSubtask(subtask);
  });
  for (const id of ownNamesIn(join(run, 'scratch')))
    if (!Object.values(filesOf(workspace, id)).some((file) => existsSync(file))) removeScratch(workspace, id);

  for (const folder of SHORT_LIVED) for (const path of idleIn(join(run, folder))) remove(path);

  const sessions = namesIn(workspace.journals).map((name) => basename(name, '.jsonl'));
  for (const path of idleIn(join(run, 'spill'))) {
    const own = sessions.filter((session) => safeName(session) === basename(path));
    if (!own.some((session) => isResumable(workspace, session))) remove(path);
  }

  // A project that cannot be read may be unfinished.
  if (problems.length === 0) {
    const open = projects.filter((project) => !project.finished_at || !atRest.includes(project));
    const kept = new Set(open.flatMap(({ name }) => [`${name}.log`, `${name}.merge.log`]));
    for (const path of idleIn(run)) if (path.endsWith('.log') && !kept.has(basename(path))) remove(path);
  }
  ignoringRefusal(() => replaceFile(stampFile(workspace), ''));
}

function stampFile({ run }: Workspace): string {
  return join(run, 'swept');
}

function removeScratch(workspace: Workspace, id: string): void {
  if (!Lease.on(workspace, 'subtask', id).liveOwner()) remove(scratchFolder({ workspace, id }));
}

/** A link may lead to a folder that holds the user's files too. */
function ownNamesIn(folder: string): string[] {
  return lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? namesIn(folder) : [];
}

function idleIn(folder: string): string[] {
  const entries = factsOf(ownNamesIn(folder).map((name) => join(folder, name)));
  return entries.filter((entry) => isOlderThan(IDLE_MS, entry)).map(({ path }) => path);
}

function remove(path: string): void {
  ignoringRefusal(() => rmSync(path, { recursive: true, force: true }));
}

/** A disk that is full or read-only is no reason to fail the work that has just ended. */
function ignoringRefusal(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}
