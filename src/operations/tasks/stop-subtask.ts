import { needsPerson } from '../../board/state.js';
import { viewOf } from '../../board/view.js';
import { stopHop } from '../../supervisor/hops.js';
import { settleHop } from '../../supervisor/supervise.js';
import { InputError } from '../../system/errors.js';
import type { Workspace } from '../../workspace/paths.js';
import { settingsOrDefaults } from '../../workspace/settings.js';
import { type Intervention, intervene, openPlannedSubtask } from './intervene.js';

/** Stops one subtask and keeps its work. The subtask is `partial`, with the cause `stopped`, until a person retries it. */
export async function stopSubtask(workspace: Workspace, id: string): Promise<Intervention> {
  const tracked = await openPlannedSubtask(workspace, id, 'has nothing to stop');
  const { subtask, progress } = tracked;
  const { state, cause } = viewOf(tracked);
  if (needsPerson(state) && cause !== 'stopped')
    throw new InputError(`${subtask.id} is not running: it waits for you already.`);
  // Recorded first, so that a supervisor completes the stop if this process dies.
  if (!progress.isHeld) tracked.record({ type: 'stopped' });
  if (progress.open) await stopHop(tracked, 'person');
  tracked.refresh();
  // Checking a `done` can take minutes, so that is left to a supervisor.
  if (progress.open && tracked.claim?.tag !== 'done')
    await settleHop({ workspace, project: subtask.project, settings: settingsOrDefaults(workspace) }, subtask.id);
  return intervene(tracked);
}
