import type { TablePart } from '../../board/family-tables.js';
import type { Holder } from '../../board/links.js';
import type { Progress } from '../../board/progress.js';
import type { Project } from '../../board/project.js';
import type { Checkpoint } from '../../board/return-tag.js';
import type { Planned, PlannedSubtask } from '../../board/subtask.js';
import type { TrackedSubtask } from '../../board/tracked-subtask.js';
import type { ProcessId } from '../../system/processes.js';

/** All that a hop is told. It is plain JSON, so it can cross to any process. */
export interface Brief {
  workspace: string;
  project: Pick<Project, 'name' | 'goal' | 'language' | 'budget'>;
  plan: Planned;
  dependencies: (Pick<Holder, 'id' | 'name' | 'fields' | 'each' | 'records' | 'verified_by'> & {
    is_skipped?: boolean;
    part?: TablePart;
  })[];
  /** Those that its worktree starts from. Default: as planned. */
  branches?: string[];
  /** The hop's number fences off a subagent that reports after it has been replaced. */
  progress: Pick<
    Progress,
    | 'hop'
    | 'attempt'
    | 'feedback'
    | 'answers'
    | 'notes'
    | 'notesRead'
    | 'isForNewInput'
    | 'redo'
    | 'requests'
    | 'skipped'
    | 'spent'
  >;
  checkpoint: Checkpoint;
  /** The most model calls that the project may have in flight. */
  parallel: number;
  /** Stop once this many units are finished. */
  sample?: number;
}

/** A process that waits for its brief. It exists first so that the leases can name it before it does anything. */
export interface SubagentProcess {
  process: ProcessId;
  /**
   * Settles when the hop has ended, however it did. The journal and the status file say how.
   * After a clean hop the process has left nothing running, and waits for another brief or to be dismissed.
   */
  run(brief: Brief): Promise<{ isClean: boolean }>;
  /** Settles when the process has gone. */
  dismiss(): Promise<void>;
}

export interface Subagent extends SubagentProcess {
  /** Hands it back for another hop. Only once no lease names it, or whoever stops its last hop would stop its next. */
  keep(): void;
}

/** `full` ends when a hop does. `none` means that no place suits the subtask, which may last for days. */
export type Room = 'free' | 'full' | 'none';

/** Where hops run. It is all that the supervisor knows of that. */
export interface Launcher {
  /** How many hops may run at once, unless the user says otherwise. */
  readonly concurrency: number;
  roomFor(tracked: TrackedSubtask<PlannedSubtask>): Room;
  /** The room is taken from this call until the hop ends or the subagent is dismissed. */
  launch(tracked: TrackedSubtask<PlannedSubtask>): Promise<Subagent>;
  dismissIdle(): Promise<void>;
  /**
   * Called with all the subtasks in plan order when a supervisor takes charge, and again when more have joined.
   * `onRoom` is for a change of room that no hop's start or end has caused.
   */
  serve?(subtasks: TrackedSubtask<PlannedSubtask>[], onRoom: () => void): void;
}
