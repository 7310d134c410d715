import { proposalOf } from '../operations/tasks/background.js';
import { filePage } from '../views/file-page.js';
import type { LiveBoard } from '../views/live-board.js';
import { rowOf } from '../views/needs.js';
import { boardPage, lanesOf, subtaskPage } from '../views/pages.js';
import type { RankingPage } from '../views/ranking.js';
import { reportReader } from '../views/report-page.js';
import { skillRun } from '../views/skill-run.js';
import { offThread } from './off-thread.js';
import type { Query, Read, Replies } from './protocol.js';

export type Reads = { [Name in Read]: (query: Query<Name>) => Replies[Name] | Promise<Replies[Name]> };

export function readsOf(board: LiveBoard): Reads {
  const { workspace } = board;
  const reportPage = reportReader(board);
  let latest: { of: string; ranking: Promise<RankingPage> } | undefined;
  return {
    board: () => boardPage(board),
    rows: ({ project }) => board.group(project).views.map(rowOf),
    lanes: ({ project, ...range }) => lanesOf(board, project, range),
    proposal: ({ project }) => proposalOf(workspace, project),
    ranking({ project }) {
      const of = [project, ...board.group(project).members.map(({ stamps }) => stamps.data)].join('/');
      if (latest?.of !== of) latest = { of, ranking: offThread('rank', workspace, project) };
      return latest.ranking.catch((error: unknown) => {
        latest = undefined;
        throw error;
      });
    },
    output: ({ project, page }) => reportPage(project, page),
    subtask: ({ id }) => subtaskPage(board, id),
    run: ({ id, run }) => skillRun(board.find(id).live, run),
    file: ({ id, kind, page }) => filePage(workspace.tasks, board.find(id).live.subtask.files[kind], page),
  };
}
