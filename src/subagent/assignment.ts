import type { Claim, Failure } from '../board/line-events.js';
import type { PlannedSubtask, Task } from '../board/subtask.js';
import type { Brief } from './launcher.js';

/** A brief, with the task file that it points to. */
export interface Assignment {
  brief: Brief;
  subtask: PlannedSubtask;
  task: Task;
  /** The task file below its front matter. */
  taskText: string;
  dependencies: { name: string; dataFile: string; outputs: string }[];
}

/** A command writes its own tag, so its outcome may hold neither. */
export interface HopOutcome {
  claim?: Claim;
  failure?: Failure;
}
