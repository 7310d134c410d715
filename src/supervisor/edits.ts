import { editedSources } from '../board/edited-sources.js';
import { type Project, updateProject } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { UnitLedger } from '../subagent/units/unit-ledger.js';
import { redact } from '../system/secrets.js';
import { pauseSubtask } from './hops.js';

type Tracked = TrackedSubtask<PlannedSubtask>;

const DELIVERED = 'Its input has changed since it ran, and it is not sent again unasked.';

/**
 * Takes back the results of sources that were edited after they were read, and of the subtasks that built on them.
 * It leaves a subtask alone while it, or one of those, has a hop open. True if anything is to run again.
 */
export async function reopenEdited(subtasks: Tracked[], project: Project): Promise<boolean> {
  const isBusy = ({ progress, claim, flaw }: Tracked): boolean => Boolean(progress.open || claim || flaw);
  let hasReopened = false;
  for (const tracked of project.cleaned_at ? [] : subtasks) {
    const { subtask, progress } = tracked;
    const edited = progress.hop > 0 && progress.state !== 'closed' ? editedSources(subtask, project) : [];
    const dependants = edited.length > 0 ? dependantsOf(tracked, subtasks) : [];
    if (edited.length === 0 || [tracked, ...dependants].some(isBusy)) continue;
    if (!hasReopened)
      await updateProject(subtask.workspace, project.name, (stored) => {
        stored.finished_at = undefined;
      });
    hasReopened = true;
    // The data is voided last, so that after a kill the edit is found again.
    for (const dependant of dependants) await outdate(dependant);
    tracked.record({ type: 'outdated', sources: edited.map(({ location }) => redact(location)) });
    await tracked.show();
    const ledger = new UnitLedger(subtask.files.data, progress.attempt);
    for (const { location, position } of edited) ledger.startOver({ key: location, source: location, position });
  }
  return hasReopened;
}

async function outdate(tracked: Tracked): Promise<void> {
  const { hop, state, startsOver } = tracked.progress;
  if (hop === 0 || state === 'closed' || startsOver) return;
  tracked.record({ type: 'outdated' });
  if (tracked.subtask.plan.delivery)
    await pauseSubtask(tracked, { state: 'need_user', reason: DELIVERED, cause: 'proof' });
  else await tracked.show();
}

/** At any remove. */
function dependantsOf(first: Tracked, subtasks: Tracked[]): Tracked[] {
  const found = new Set([first]);
  for (const { subtask } of found)
    for (const other of subtasks) if (other.subtask.plan.depends_on.includes(subtask.id)) found.add(other);
  return [...found].slice(1);
}
