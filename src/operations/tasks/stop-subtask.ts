import { needsPerson } from '../../board/state.js';
import { viewOf } from '../../board/view.js';
import { stopHop } from '../../supervisor/hops.js';
import { settleHop } from '../../supervisor/supervise.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import type { Workspace } from '../../workspace/paths.js';
import { settingsOrDefaults } from '../../workspace/settings.js';
import { openMembersOf } from './families.js';
import { type Intervention, intervene, openPlannedSubtask } from './intervene.js';

/** Stops one subtask, or a family, and keeps its work. The subtask is `partial`, with the cause `stopped`, until a person retries it. */
export async function stopSubtask(workspace: Workspace, id: string): Promise<Intervention> {
  const tracked = await openPlannedSubtask(workspace, id, () => t`has nothing to stop`);
  const { subtask } = tracked;
  const { state, cause } = viewOf(tracked);
  if (needsPerson(state) && cause !== 'stopped')
    throw new InputError(t`${subtask.id} is not running: it waits for you already.`);
  const members = openMembersOf(tracked).filter((member) => !needsPerson(viewOf(member).state));
  const all = [tracked, ...members];
  // Recorded first, so that a supervisor completes the stop if this process dies.
  for (const one of all.toReversed()) if (!one.progress.isHeld) one.record({ type: 'stopped' });
  for (const one of all) if (one.progress.open) await stopHop(one, 'person');
  for (const one of all) {
    one.refresh();
    // Checking a `done` can take minutes, so that is left to a supervisor.
    if (one.progress.open && one.claim?.tag !== 'done')
      await settleHop({ workspace, project: subtask.project, settings: settingsOrDefaults(workspace) }, one.subtask.id);
  }
  for (const member of members) await member.show();
  return intervene(tracked);
}
