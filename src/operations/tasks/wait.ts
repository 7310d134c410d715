import { findProject } from '../../board/lookup.js';
import type { Project } from '../../board/project.js';
import { needsPerson } from '../../board/state.js';
import type { SubtaskView } from '../../board/view.js';
import type { ProjectState } from '../../hosts/next-step.js';
import { ProjectWatch } from '../../supervisor/project-watch.js';
import { steadyClock } from '../../system/clock.js';
import type { Workspace } from '../../workspace/paths.js';
import { projectStateOf } from '../hosts/resume.js';

export interface WaitOptions {
  project?: string;
  /** Default: none. */
  timeoutSeconds?: number;
  /** Ends the wait, and never the work. */
  signal?: AbortSignal;
  /** Called for every subtask at first, and again whenever it may have changed. */
  onSubtask?(view: SubtaskView): void;
}

export interface WaitResult extends ProjectState {
  project: Project;
  /** `idle`: nothing of the project runs. `needs_person`: a subtask stopped meanwhile, and others may still run. */
  outcome: 'idle' | 'needs_person' | 'running';
}

/** Waits until the project is idle, a subtask needs a person, or the time is up. It changes nothing. */
export async function wait(workspace: Workspace, options: WaitOptions): Promise<WaitResult> {
  const { name } = findProject(workspace, options.project);
  const deadline = steadyClock() + (options.timeoutSeconds ?? Number.POSITIVE_INFINITY) * 1000;
  const wasStuck = new Map<string, boolean>();
  let hasNews = false;
  const watch = new ProjectWatch(workspace, name, (view) => {
    const isStuck = needsPerson(view.state);
    hasNews ||= isStuck && wasStuck.get(view.id) === false;
    wasStuck.set(view.id, isStuck);
    options.onSubtask?.(view);
  });
  await watch.follow(() => hasNews || options.signal?.aborted === true, deadline);
  const outcome = !watch.isRunning ? 'idle' : hasNews ? 'needs_person' : 'running';
  return { ...projectStateOf(workspace, watch.project), outcome };
}
