import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeLeftovers, replaceFile } from '../system/durable.js';
import { stampOf } from '../system/read.js';
import { CLI_FILE, type Workspace } from '../workspace/paths.js';
import { journalOf } from './events.js';
import { withMemberCounts } from './families.js';
import { type Project, subtasksOf } from './project.js';
import type { Subtask } from './subtask.js';
import { TrackedSubtask } from './tracked-subtask.js';
import { type SubtaskView, viewIn } from './view.js';
import { readWaitReasons } from './wait-reasons.js';

/** A smaller project is read in less time than the program takes to start. */
const LEAST_CACHED = 100;
/** A file that changed so lately may change again within one tick of its clock, and keep its stamp. */
const SETTLING_MS = 2000;

interface Cache {
  /** Another build may show a subtask in another way, and a board that has moved has other paths. */
  basis: string;
  subtasks: Record<string, { stamp: string; view: SubtaskView }>;
}

/** Each subtask's view, reading again only the subtasks whose files have changed. The cache may be deleted at any time. */
export function viewsOfProject(workspace: Workspace, project: Project): SubtaskView[] {
  const subtasks = subtasksOf(workspace, project);
  // The reasons to wait are in none of a subtask's own files.
  if (subtasks.length < LEAST_CACHED || readWaitReasons(workspace, project.name)) return viewsOf(subtasks, project);
  const file = join(workspace.run, 'views', `${project.name}.json`);
  const basis = JSON.stringify([stampOf(CLI_FILE), workspace.root, project.created_at, project.cleaned_at]);
  const cache = readCache(file, basis);
  let hasNews = false;
  const views = subtasks.map((subtask) => {
    const stamp = settledStampOf(subtask);
    const known = cache.subtasks[subtask.id];
    if (known && known.stamp === stamp) return known.view;
    const tracked = new TrackedSubtask(subtask);
    const view = viewIn(project, tracked);
    // The others' views depend on processes, the time and other files too.
    if (
      stamp &&
      !tracked.progress.open &&
      !tracked.claim &&
      !tracked.flaw &&
      !(view.state === 'waiting' && view.problem)
    ) {
      cache.subtasks[subtask.id] = { stamp, view };
      hasNews = true;
    }
    return view;
  });
  if (hasNews) writeCache(file, cache);
  return withMemberCounts(views);
}

export function viewsOf(subtasks: Subtask[], project?: Project): SubtaskView[] {
  return withMemberCounts(subtasks.map((subtask) => viewIn(project, new TrackedSubtask(subtask))));
}

function settledStampOf(subtask: Subtask): string | undefined {
  const settled = Date.now() - SETTLING_MS;
  let stamp = '';
  try {
    for (const file of [subtask.files.status, subtask.files.data, journalOf(subtask).file]) {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (stats && stats.ctimeMs > settled) return undefined;
      stamp += `${stats?.size}@${stats?.ctimeMs} `;
    }
    return stamp;
  } catch {
    return undefined;
  }
}

/** Only this build writes it, so it is not checked field by field, which would cost what it saves. */
function readCache(file: string, basis: string): Cache {
  try {
    const cache = JSON.parse(readFileSync(file, 'utf8')) as Cache;
    if (cache.basis === basis) return cache;
  } catch {
    // Missing or torn.
  }
  return { basis, subtasks: {} };
}

function writeCache(file: string, cache: Cache): void {
  try {
    removeLeftovers(dirname(file));
    replaceFile(file, JSON.stringify(cache));
  } catch {
    // A board on a full or read-only disk can still be looked at.
  }
}
