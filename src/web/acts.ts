import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { parseBudget } from '../board/budget.js';
import type { SubtaskView } from '../board/view.js';
import { totalBytes } from '../housekeeping/file-facts.js';
import type { SurveyedFile } from '../housekeeping/survey.js';
import { resumeInBackground, startInBackground } from '../operations/tasks/background.js';
import { answer, close, retry } from '../operations/tasks/intervene.js';
import { redo } from '../operations/tasks/redo.js';
import { returnTag } from '../operations/tasks/report-back.js';
import { retryAll } from '../operations/tasks/retry-all.js';
import { skip } from '../operations/tasks/skip.js';
import { steer } from '../operations/tasks/steer.js';
import { stop } from '../operations/tasks/stop.js';
import { stopSubtask } from '../operations/tasks/stop-subtask.js';
import { InputError, messageOf } from '../system/errors.js';
import type { LiveBoard } from '../views/live-board.js';
import { offThread } from './off-thread.js';
import type { Act, ActInput, ActResult, CleanupListing } from './protocol.js';

const FILES_LISTED = 300;

export type Acts = { [Name in Act]: (input: ActInput<Name>) => Promise<ActResult> };

export function actsOn(board: LiveBoard): Acts {
  const { workspace } = board;
  /** The latest list of each project's files that a person was shown. */
  const listings = new Map<string, { id: string; recent: boolean; shown: SurveyedFile[] }>();

  const refuseIfMovedOn = ({ id, hop, question }: { id: string; hop: number; question?: string }): void => {
    const { view } = board.find(id).live;
    if (view.hop !== hop || (question !== undefined && question !== view.problem))
      throw new InputError(`${view.name} has moved on since this was shown. Look at it again.`);
  };
  /** The action is already recorded, so a supervisor that cannot start is reported as a message and not an error. */
  const resumeAfter = async (
    { view: { name, project } }: { view: Pick<SubtaskView, 'name' | 'project'> },
    outcome = 'goes on',
  ): Promise<ActResult> => {
    if (!project) return { message: `Noted. ${name} was written by hand, so nothing here runs it.` };
    return resumeInBackground(workspace, project).then(
      () => ({ message: `${name} ${outcome}.` }),
      (error: unknown) => ({ message: `Noted, but ${project} is paused. ${messageOf(error)}` }),
    );
  };

  return {
    async start({ project, approved }) {
      if (board.group(project).isSupervised)
        throw new InputError(`${project} is still running. Go on once it has ended.`);
      await startInBackground(workspace, project, { approved });
      return { message: `${project} runs in the background.` };
    },
    async stopProject({ project }) {
      await stop(workspace, project);
      return { message: `${project} has stopped. Its work is kept.` };
    },
    async aggregate({ project }) {
      const { output, notices } = await offThread('aggregate', workspace, scopeOf(project));
      return { message: [...notices, `The report is in ${output}`].join(' ') };
    },
    async listCleanup({ project, recent }) {
      const { files } = await offThread('cleanup', workspace, { ...scopeOf(project), recent });
      const id = randomUUID();
      listings.set(project, { id, recent, shown: files });
      return { message: '', listing: listingOf(id, files) };
    },
    async cleanUp({ project, listing }) {
      const { id, ...listed } = listings.get(project) ?? {};
      if (id !== listing) throw new InputError('That list of files is out of date. Ask for the clean-up again.');
      const options = { ...scopeOf(project), ...listed, approval: true as const };
      const { trashed, failure } = await offThread('cleanup', workspace, options);
      if (failure) throw new Error(failure);
      return { message: `Moved ${trashed.length} file${trashed.length === 1 ? '' : 's'} to the trash.` };
    },
    async answer(input) {
      refuseIfMovedOn(input);
      const answered = await answer(workspace, input.id, input.text);
      return resumeAfter(answered, answered.view.left_out && 'is declined');
    },
    async retry(input) {
      refuseIfMovedOn(input);
      return resumeAfter(
        await retry(workspace, input.id, input.budget === undefined ? undefined : parseBudget(input.budget)),
      );
    },
    async retryAll({ project }) {
      const { retried } = await retryAll(workspace, project);
      if (retried.length === 0) throw new InputError(`No subtask of ${project} is blocked any more.`);
      return resumeAfter({ view: { name: project, project } });
    },
    async skip(input) {
      refuseIfMovedOn(input);
      if (input.source === undefined) return resumeAfter(await skip(workspace, input.id, []), 'is skipped');
      return resumeAfter(await skip(workspace, input.id, [input.source]));
    },
    async redo(input) {
      refuseIfMovedOn(input);
      return resumeAfter(await redo(workspace, input.id, input.text), 'is sent back');
    },
    async prove(input) {
      refuseIfMovedOn(input);
      const { view, isRefused } = await returnTag(workspace, { ...input, caller: {}, tag: 'done' });
      if (isRefused) throw new InputError(view.problem ?? 'The proof was refused.');
      return resumeAfter({ view }, 'is done');
    },
    async close({ id }) {
      const { view, notice } = await close(workspace, id);
      return { message: notice ?? `${view.name} is closed. Its data is kept.` };
    },
    steer: async ({ id, text }) => ({ message: (await steer(workspace, id, text)).message }),
    stop: async ({ id }) => ({
      message: `${(await stopSubtask(workspace, id)).view.name} has stopped. Its work is kept.`,
    }),
  };
}

function scopeOf(project: string): { project?: string; handWritten?: boolean } {
  return project ? { project } : { handWritten: true };
}

/** Lists the most surprising files first: unaggregated data, then older work. */
function listingOf(id: string, surveyed: SurveyedFile[]): CleanupListing {
  const going = surveyed.filter(({ group }) => group !== 'kept');
  const files = going
    .map(({ path, bytes, group, isUnaggregated }) => ({
      name: basename(path),
      bytes,
      isOlder: group === 'older',
      isUnaggregated,
    }))
    .sort((a, b) => Number(b.isUnaggregated) - Number(a.isUnaggregated) || Number(b.isOlder) - Number(a.isOlder));
  return {
    id,
    count: going.length,
    bytes: totalBytes(going),
    kept: surveyed.length - going.length,
    recent: surveyed.filter(({ reason }) => reason === 'recent').length,
    unaggregated: going.filter(({ isUnaggregated }) => isUnaggregated).length,
    files: files.slice(0, FILES_LISTED),
  };
}
