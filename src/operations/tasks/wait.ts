import { findProject } from '../../board/lookup.js';
import type { Project } from '../../board/project.js';
import { needsPerson } from '../../board/state.js';
import type { SubtaskView } from '../../board/view.js';
import type { Standing } from '../../hosts/next-step.js';
import { ProjectWatch } from '../../supervisor/project-watch.js';
import type { Workspace } from '../../workspace/paths.js';
import { standingOf } from '../hosts/resume.js';

export interface WaitOptions {
  project?: string;
  /** Default: none. */
  timeoutSeconds?: number;
  /** Ends the wait, and never the work. */
  signal?: AbortSignal;
  /** Called for every line at first, and again whenever it may have changed. */
  onSubtask?(view: SubtaskView): void;
}

export interface Waited extends Standing {
  project: Project;
  /** `idle`: nothing of the project runs. `needs_person`: a line stopped meanwhile, and others may still run. */
  outcome: 'idle' | 'needs_person' | 'running';
}

/** Only looks, until there is something for the caller to do or the time is up. */
export async function wait(workspace: Workspace, options: WaitOptions): Promise<Waited> {
  const { name } = findProject(workspace, options.project);
  const deadline = Date.now() + (options.timeoutSeconds ?? Number.POSITIVE_INFINITY) * 1000;
  const wasStuck = new Map<string, boolean>();
  let hasNews = false;
  const watch = new ProjectWatch(workspace, name, (view) => {
    const isStuck = needsPerson(view.state);
    hasNews ||= isStuck && wasStuck.get(view.id) === false;
    wasStuck.set(view.id, isStuck);
    options.onSubtask?.(view);
  });
  try {
    while (watch.isAnyoneAtWork && !hasNews && !options.signal?.aborted && Date.now() < deadline)
      await watch.next(deadline);
    watch.sweep();
  } finally {
    watch.alarm.close();
  }
  const outcome = !watch.isAnyoneAtWork ? 'idle' : hasNews ? 'needs_person' : 'running';
  return { ...standingOf(workspace, watch.project), outcome };
}
