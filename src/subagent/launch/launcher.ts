import type { Progress } from '../../board/progress.js';
import type { Project } from '../../board/project.js';
import type { Checkpoint } from '../../board/return-tag.js';
import type { Planned } from '../../board/subtask.js';
import type { ProcessId } from '../../system/processes.js';

/** All that a hop is told. It is plain JSON, so it can cross to any process. */
export interface Brief {
  workspace: string;
  project: Pick<Project, 'name' | 'goal' | 'language' | 'budget'>;
  plan: Planned;
  dependencies: Pick<Planned, 'id' | 'name'>[];
  /** The hop's number fences off a subagent that reports after it has been replaced. */
  progress: Pick<Progress, 'hop' | 'attempt' | 'feedback' | 'answers' | 'notes' | 'notesRead' | 'skipped' | 'spent'>;
  checkpoint: Checkpoint;
  /** The most model calls that the project may have in flight. */
  parallel: number;
  /** Stop once this many units are finished. */
  sample?: number;
}

/** A process that waits for its brief. It exists first so that the leases can name it before it does anything. */
export interface Subagent {
  process: ProcessId;
  /**
   * Settles when the hop has ended, however it did. The journal and the status file say how.
   * After a clean hop the process has left nothing running, and waits for another brief or to be dismissed.
   */
  run(brief: Brief): Promise<{ isClean: boolean }>;
  /** Settles when the process has gone. */
  dismiss(): Promise<void>;
}

export type Launcher = () => Promise<Subagent>;
