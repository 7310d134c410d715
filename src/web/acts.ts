import { randomUUID } from 'node:crypto';
import { parseBudget } from '../board/budget.js';
import type { SubtaskView } from '../board/view.js';
import { nextStepOf } from '../hosts/next-step.js';
import type { SurveyedFile } from '../housekeeping/survey.js';
import { NO_MODEL } from '../models/connect.js';
import { resumeInBackground, startInBackground } from '../operations/tasks/background.js';
import { answer, close, retry } from '../operations/tasks/intervene.js';
import { redo } from '../operations/tasks/redo.js';
import { returnTag } from '../operations/tasks/report-back.js';
import { retryAll } from '../operations/tasks/retry-all.js';
import { skip } from '../operations/tasks/skip.js';
import { steer } from '../operations/tasks/steer.js';
import { stop } from '../operations/tasks/stop.js';
import { stopSubtask } from '../operations/tasks/stop-subtask.js';
import { lacksModel } from '../supervisor/reopen.js';
import { InputError, messageOf } from '../system/errors.js';
import type { Language } from '../system/text.js';
import { problemsIn } from '../views/form.js';
import type { LiveBoard } from '../views/live-board.js';
import { formIn } from '../views/needs.js';
import { settingsOrDefaults } from '../workspace/settings.js';
import { listingOf } from './cleanup-listing.js';
import { offThread } from './off-thread.js';
import type { Act, ActInput, ActResult } from './protocol.js';

export type Acts = { [Name in Act]: (input: ActInput<Name>, language: Language) => Promise<ActResult> };

export function actsOn(board: LiveBoard): Acts {
  const { workspace } = board;
  /** The latest list of each project's files that a person was shown. */
  const listings = new Map<string, { id: string; recent: boolean; shown: SurveyedFile[] }>();

  const refuseIfMovedOn = (seen: { id: string; hop?: number; state?: string; question?: string }): void => {
    const { view } = board.find(seen.id).live;
    const { hop = view.hop, state = view.state, question = view.problem } = seen;
    if (hop !== view.hop || state !== view.state || question !== view.problem)
      throw new InputError(`${view.name} has moved on since this was shown. Look at it again.`);
  };
  /** Empty unless some of the project's work would stop again at once. */
  const modelWarning = (project: string): string =>
    lacksModel(board.group(project).views, settingsOrDefaults(workspace)) ? ` Some of it cannot run. ${NO_MODEL}` : '';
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
      const group = board.group(project);
      if (group.isSupervised) throw new InputError(`${project} is still running. Go on once it has ended.`);
      const warning = modelWarning(project);
      const canGoOn = nextStepOf(group).why !== 'person' || group.views.some(({ cause }) => cause === 'outage');
      if (warning && !canGoOn) throw new InputError(`Nothing was started. ${NO_MODEL}`);
      await startInBackground(workspace, project, { approved });
      return { message: `${project} runs in the background.${warning}` };
    },
    async stopProject({ project }) {
      const [stopped] = await stop(workspace, project);
      return { message: stopped ? `${project} has stopped. Its work is kept.` : `Nothing of ${project} was running.` };
    },
    async aggregate({ project }) {
      const { output, complete, notices } = await offThread('aggregate', workspace, scopeOf(project));
      return { message: [...notices, `The report is ${complete ? '' : 'incomplete, and is '}in ${output}`].join(' ') };
    },
    async listCleanup({ project, recent }) {
      const { files } = await offThread('cleanup', workspace, { ...scopeOf(project), recent });
      const id = randomUUID();
      listings.set(project, { id, recent, shown: files });
      return { message: '', listing: listingOf(id, files) };
    },
    async cleanUp({ project, listing, isOwnOnly }) {
      const { id, recent, shown: listed = [] } = listings.get(project) ?? {};
      if (id !== listing) throw new InputError('That list of files is out of date. Ask for the clean-up again.');
      const shown = listed.filter(({ group }) => !isOwnOnly || group === 'project');
      const options = { ...scopeOf(project), recent, shown, approval: true as const };
      const { trashed, failure } = await offThread('cleanup', workspace, options);
      if (failure) throw new Error(`${failure} Nothing was deleted.`);
      if (trashed.length === 0)
        throw new InputError('Nothing was moved: those files have changed since they were listed.');
      return { message: `Moved ${trashed.length} file${trashed.length === 1 ? '' : 's'} to the trash.` };
    },
    async answer(input) {
      refuseIfMovedOn(input);
      const form = formIn(board.find(input.id).live);
      const problems = form ? problemsIn(form, input.text) : [];
      if (problems.length > 0) return { message: '', problems };
      const answered = await answer(workspace, input.id, input.text);
      return resumeAfter(answered, answered.view.left_out ? 'is declined' : 'has your answer');
    },
    async retry(input) {
      refuseIfMovedOn(input);
      return resumeAfter(
        await retry(workspace, input.id, input.budget === undefined ? undefined : parseBudget(input.budget)),
      );
    },
    async retryAll({ project }) {
      const warning = modelWarning(project);
      const { retried } = await retryAll(workspace, project);
      if (retried.length === 0) throw new InputError(`No subtask of ${project} is blocked any more.`);
      const { message } = await resumeAfter({ view: { name: project, project } });
      return { message: message + warning };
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
      return resumeAfter({ view }, view.state === 'done' ? 'is done' : 'has its proof, which is being checked');
    },
    async close(input) {
      refuseIfMovedOn(input);
      const { view, notice } = await close(workspace, input.id);
      return { message: notice ?? `${view.name} is closed. Its data is kept.` };
    },
    steer: async ({ id, text }) => ({ message: (await steer(workspace, id, text)).message }),
    async stop({ id }) {
      const { name, cause } = (await stopSubtask(workspace, id)).view;
      return {
        message: cause === 'stopped' ? `${name} has stopped. Its work is kept.` : `${name} had ended its hop already.`,
      };
    },
  };
}

function scopeOf(project: string): { project?: string; handWritten?: boolean } {
  return project ? { project } : { handWritten: true };
}
