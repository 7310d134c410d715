import type { Claim, Failure } from '../board/events.js';
import type { PlannedSubtask, Task } from '../board/subtask.js';
import { diskProblemOf, Fault, InputError, messageOf } from '../system/errors.js';
import type { HopHost } from './host.js';
import type { Brief } from './launch/launcher.js';
import type { RepoView } from './repo-view.js';

/** A brief, with the task file that it points to. */
export interface Assignment {
  brief: Brief;
  subtask: PlannedSubtask;
  task: Task;
  /** The task file below its front matter. */
  taskText: string;
  dependencies: { name: string; dataFile: string; outputs: string }[];
  host: HopHost;
  repoView?: RepoView;
  /** The text that one call reads, where it is not given the whole task. */
  share?: { key: string; from: number; to: number };
}

/** The folder that sources are named from, which on a worker is not the one that it works in. */
export function planFolderOf({ host, task }: Assignment): string {
  return host.planFolder ?? task.cwd;
}

/** A command writes its own tag, so its outcome may hold neither. */
export interface HopOutcome {
  claim?: Claim;
  failure?: Failure;
}

export function failureOfError(error: unknown): Failure {
  const message = messageOf(error);
  if (diskProblemOf(error)) return { kind: 'permanent', message, cause: 'disk' };
  if (error instanceof Fault) return { kind: error.kind, message, retry_after_ms: error.retryAfterMs };
  return { kind: error instanceof InputError ? 'permanent' : 'other', message };
}
