import { randomUUID } from 'node:crypto';
import { parseBudget } from '../board/budget.js';
import type { SubtaskView } from '../board/view.js';
import { nextStepOf } from '../hosts/next-step.js';
import type { SurveyedFile } from '../housekeeping/survey.js';
import { noModel } from '../models/connect.js';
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
import { forPage } from '../views/page-advice.js';
import { settingsOrDefaults } from '../workspace/settings.js';
import type { AnswerThreads } from './answer/answer-threads.js';
import { answerActs } from './answer/routes.js';
import { listingOf } from './cleanup-listing.js';
import { codeActs } from './code/routes.js';
import { jobActs } from './job/routes.js';
import { offThread } from './off-thread.js';
import type { Act, ActInput, ActResult } from './protocol.js';
import { WORDS } from './words.js';

export type Acts = { [Name in Act]: (input: ActInput<Name>, language: Language) => Promise<ActResult> };

type Outcome = 'goesOn' | 'declined' | 'answered' | 'skipped' | 'sentBack' | 'done' | 'proved';

export function actsOn(board: LiveBoard, answers: AnswerThreads): Acts {
  const { workspace } = board;
  /** The latest list of each project's files that a person was shown. */
  const listings = new Map<string, { id: string; recent: boolean; shown: SurveyedFile[] }>();

  const refuseIfMovedOn = (
    seen: { id: string; hop?: number; state?: string; question?: string },
    language: Language,
  ): void => {
    const { view } = board.find(seen.id).live;
    const { hop = view.hop, state = view.state, question = view.problem } = seen;
    if (hop !== view.hop || state !== view.state || question !== view.problem)
      throw new InputError(WORDS[language].movedOn(view.name));
  };
  /** Empty unless some of the project's work would stop again at once. */
  const modelWarning = (project: string, language: Language): string =>
    lacksModel(board.group(project).views, settingsOrDefaults(workspace)) ? WORDS[language].lacksModel(noModel()) : '';
  /** The action is already recorded, so a supervisor that cannot start is reported as a message and not an error. */
  const resumeAfter = async (
    { view: { name, project } }: { view: Pick<SubtaskView, 'name' | 'project'> },
    language: Language,
    outcome: Outcome = 'goesOn',
  ): Promise<ActResult> => {
    const words = WORDS[language];
    if (!project) return { message: words.byHand(name) };
    return board
      .whileStarting(project, () => resumeInBackground(workspace, project))
      .then(
        () => ({ message: words[outcome](name) }),
        (error: unknown) => ({ message: words.paused(project, forPage(messageOf(error), language)) }),
      );
  };

  return {
    ...jobActs(board),
    ...codeActs(board),
    async start({ project, approved }, language) {
      const group = board.group(project);
      if (group.isSupervised) throw new InputError(WORDS[language].stillRunning(project));
      const warning = modelWarning(project, language);
      const canGoOn = nextStepOf(group).why !== 'person' || group.views.some(({ cause }) => cause === 'outage');
      if (warning && !canGoOn) throw new InputError(WORDS[language].notStarted(noModel()));
      const start = (): Promise<void> => startInBackground(workspace, project, { approved });
      // A paused project keeps its card meanwhile, to show a refusal in.
      await (approved === undefined ? start() : board.whileStarting(project, start));
      return { message: WORDS[language].started(project) + warning };
    },
    ...answerActs(workspace, answers),
    async stopProject({ project }, language) {
      const [stopped] = await stop(workspace, project);
      return { message: WORDS[language][stopped ? 'stopped' : 'notRunning'](project) };
    },
    async aggregate({ project }, language) {
      const { output, complete, notices } = await offThread('aggregate', workspace, scopeOf(project));
      return { message: [...notices, WORDS[language][complete ? 'report' : 'incompleteReport'](output)].join(' ') };
    },
    async listCleanup({ project, recent }) {
      const { files } = await offThread('cleanup', workspace, { ...scopeOf(project), recent });
      const id = randomUUID();
      listings.set(project, { id, recent, shown: files });
      return { message: '', listing: listingOf(id, files) };
    },
    async cleanUp({ project, listing, isOwnOnly }, language) {
      const { id, recent, shown: listed = [] } = listings.get(project) ?? {};
      if (id !== listing) throw new InputError(WORDS[language].staleListing);
      const shown = listed.filter(({ group }) => !isOwnOnly || group === 'project');
      const options = { ...scopeOf(project), recent, shown, approval: true as const };
      const { trashed, failure } = await offThread('cleanup', workspace, options);
      if (failure) throw new Error(WORDS[language].notDeleted(failure));
      if (trashed.length === 0) throw new InputError(WORDS[language].notMoved);
      return { message: WORDS[language].moved(trashed.length) };
    },
    async answer(input, language) {
      refuseIfMovedOn(input, language);
      const form = formIn(board.find(input.id).live);
      const problems = form ? problemsIn(form, input.text) : [];
      if (problems.length > 0) return { message: '', problems };
      const answered = await answer(workspace, input.id, input.text);
      return resumeAfter(answered, language, answered.view.left_out ? 'declined' : 'answered');
    },
    async retry(input, language) {
      refuseIfMovedOn(input, language);
      return resumeAfter(
        await retry(workspace, input.id, input.budget === undefined ? undefined : parseBudget(input.budget)),
        language,
      );
    },
    async retryAll({ project }, language) {
      const warning = modelWarning(project, language);
      const { retried } = await retryAll(workspace, project);
      if (retried.length === 0) throw new InputError(WORDS[language].noneBlocked(project));
      const { message } = await resumeAfter({ view: { name: project, project } }, language);
      return { message: message + warning };
    },
    async skip(input, language) {
      refuseIfMovedOn(input, language);
      if (input.source === undefined) return resumeAfter(await skip(workspace, input.id, []), language, 'skipped');
      return resumeAfter(await skip(workspace, input.id, [input.source]), language);
    },
    async redo(input, language) {
      refuseIfMovedOn(input, language);
      return resumeAfter(await redo(workspace, input.id, input.text), language, 'sentBack');
    },
    async prove(input, language) {
      refuseIfMovedOn(input, language);
      const { view, isRefused } = await returnTag(workspace, { ...input, caller: {}, tag: 'done' });
      if (isRefused) throw new InputError(view.problem ?? WORDS[language].proofRefused);
      return resumeAfter({ view }, language, view.state === 'done' ? 'done' : 'proved');
    },
    async close(input, language) {
      refuseIfMovedOn(input, language);
      const { view, notice } = await close(workspace, input.id, language);
      return { message: notice ?? WORDS[language].closed(view.name) };
    },
    steer: async ({ id, text }, language) => ({ message: (await steer(workspace, id, text, language)).message }),
    async stop({ id }, language) {
      const { name, cause } = (await stopSubtask(workspace, id)).view;
      return { message: WORDS[language][cause === 'stopped' ? 'stopped' : 'hopEnded'](name) };
    },
  };
}

function scopeOf(project: string): { project?: string; handWritten?: boolean } {
  return project ? { project } : { handWritten: true };
}
