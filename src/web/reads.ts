import { mayHaveUnits } from '../board/plain-data.js';
import { proposalOf } from '../operations/tasks/background.js';
import { sizeOf } from '../system/read.js';
import type { Language } from '../system/text.js';
import { dataPage, plainDataPage } from '../views/data-page.js';
import { filePage, refuseUnlessShown } from '../views/file-page.js';
import type { LiveBoard } from '../views/live-board.js';
import { rowsOf } from '../views/needs.js';
import { forPage } from '../views/page-advice.js';
import { boardPage, lanesOf } from '../views/pages.js';
import { reportReader } from '../views/report-page.js';
import { skillRun } from '../views/skill-run.js';
import { subtaskPage } from '../views/subtask-page.js';
import type { AnswerThreads } from './answer/answer-threads.js';
import { answerReads } from './answer/routes.js';
import { codeReads } from './code/routes.js';
import { jobReads } from './job/routes.js';
import { offThread } from './off-thread.js';
import type { Query, Read, Replies } from './protocol.js';

/** A larger data file would hold up the other requests for longer than a thread takes to start. */
const MOST_BYTES_READ_HERE = 2 * 1024 * 1024;

export type Reads = {
  [Name in Read]: (query: Query<Name>, language: Language) => Replies[Name] | Promise<Replies[Name]>;
};

export function readsOf(board: LiveBoard, answers: AnswerThreads): Reads {
  const { workspace } = board;
  const reportPage = reportReader(board);
  return {
    ...jobReads(workspace),
    ...codeReads(board),
    board: (_, language) => boardPage(board, language),
    rows: ({ project }, language) => rowsOf(board.group(project), language),
    lanes: ({ project, ...range }) => lanesOf(board, project, range),
    proposal({ project }, language) {
      const { outline, digest } = proposalOf(workspace, project, language);
      // Advice on a source is in an indented line. A command is not, and must stay as it will run.
      return { outline: outline.replace(/^ {2}- .*/gm, (line) => forPage(line, language)), digest };
    },
    ...answerReads(answers),
    output: ({ project, page }) => reportPage(project, page),
    subtask: ({ id }, language) => subtaskPage(board, id, language),
    run: ({ id, run }, language) => skillRun(board.find(id).live, run, language),
    data({ id, page }) {
      const { subtask } = board.find(id).live;
      const file = subtask.files.data;
      refuseUnlessShown(workspace.tasks, file);
      if (!mayHaveUnits(file)) return plainDataPage(subtask, page);
      return sizeOf(file) > MOST_BYTES_READ_HERE ? offThread('dataPage', subtask, page) : dataPage(subtask, page);
    },
    file: ({ id, kind, page }) => filePage(workspace.tasks, board.find(id).live.subtask.files[kind], page),
  };
}
