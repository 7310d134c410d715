import { editedSources } from '../board/edited-sources.js';
import { type Project, updateProject } from '../board/project.js';
import type { PlannedSubtask } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { UnitLedger } from '../subagent/units/unit-ledger.js';
import { redact } from '../system/secrets.js';
import { reopenHead, resultOf } from './outdate.js';

type Tracked = TrackedSubtask<PlannedSubtask>;

/**
 * Takes back the results of sources that were edited after they were read. It leaves a subtask alone while it has a
 * hop open. True if anything is to run again.
 */
export async function reopenEdited(subtasks: Tracked[], project: Project): Promise<boolean> {
  const isBusy = ({ progress, claim, flaw }: Tracked): boolean => Boolean(progress.open || claim || flaw);
  const board = { subtasks: new Map(subtasks.map((tracked) => [tracked.subtask.id, tracked])) };
  let hasReopened = false;
  for (const tracked of project.cleaned_at ? [] : subtasks) {
    const { subtask, progress } = tracked;
    const edited = progress.hop > 0 && progress.state !== 'closed' ? editedSources(subtask, project) : [];
    if (edited.length === 0 || isBusy(tracked)) continue;
    if (!hasReopened)
      await updateProject(subtask.workspace, project.name, (stored) => {
        stored.finished_at = undefined;
      });
    hasReopened = true;
    // The data is voided last, so that after a kill the edit is found again.
    await reopenHead(tracked, board);
    const sources = edited.map(({ location }) => redact(location));
    tracked.record({ type: 'outdated', sources, built_on: resultOf(subtask, board) });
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
