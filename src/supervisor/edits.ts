import { editedSources, effectsOf } from '../board/edited-sources.js';
import { awaitedBy } from '../board/links.js';
import { type Project, updateProject } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { UnitLedger } from '../subagent/units/unit-ledger.js';
import { redact } from '../system/secrets.js';

type Tracked = TrackedSubtask<PlannedSubtask>;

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
    const hasEffects = effectsOf(subtask.workspace);
    for (const dependant of dependants)
      await outdate(dependant, !dependant.subtask.plan.rule && hasEffects(dependant.subtask));
    tracked.record({ type: 'outdated', sources: edited.map(({ location }) => redact(location)) });
    await tracked.show();
    const ledger = new UnitLedger(subtask.files.data, progress.attempt);
    for (const { location, position } of edited) ledger.startOver({ key: location, source: location, position });
  }
  return hasReopened;
}

/** For the files that are edited again each time that they have been read, such as a log. */
export async function acceptEdits(subtasks: Tracked[], project: Project): Promise<void> {
  const edited = subtasks.flatMap(({ subtask }) => editedSources(subtask, project).map(({ location }) => location));
  const [first] = subtasks;
  if (!first || edited.length === 0) return;
  await updateProject(first.subtask.workspace, project.name, (stored) => {
    stored.changing_sources = [...new Set([...(stored.changing_sources ?? []), ...edited])];
  });
}

async function outdate(tracked: Tracked, asks: boolean): Promise<void> {
  const { hop, state, startsOver } = tracked.progress;
  if ((hop === 0 && !tracked.subtask.plan.rule) || state === 'closed' || startsOver) return;
  tracked.record({ type: 'outdated', asks: asks || undefined });
  await tracked.show();
}

/** At any remove. */
function dependantsOf(first: Tracked, subtasks: Tracked[]): Tracked[] {
  const found = new Set([first]);
  for (const { subtask } of found)
    for (const other of subtasks) if (awaitedBy(other.subtask.plan).includes(subtask.id)) found.add(other);
  return [...found].slice(1);
}
