import { haveChangedFiles } from '../../board/checked-changes.js';
import { readBoard } from '../../board/lookup.js';
import type { Subtask } from '../../board/subtask.js';
import { viewsOf } from '../../board/view-cache.js';
import { type Answer, answerOf } from '../../report/answer.js';
import { type Reading, readProjectData } from '../../report/gather.js';
import type { Workspace } from '../../workspace/paths.js';
import { liesIn } from '../file-page.js';

/** A project's results, read once and kept for many questions. It writes nothing and calls no model. */
export class OpenAnswer {
  readonly reading: Reading;
  readonly subtasks: Subtask[];
  private known: Answer | undefined;

  /** The name is empty for the subtasks that were written by hand. */
  constructor(
    readonly workspace: Workspace,
    readonly name: string,
  ) {
    const board = readBoard(workspace);
    const project = board.projects.find((one) => one.name === name);
    this.subtasks = board.subtasks.filter(
      (one) => (one.project ?? '') === name && liesIn(workspace.tasks, one.files.data),
    );
    this.reading = readProjectData({ project, subtasks: this.subtasks, views: viewsOf(this.subtasks, project) });
  }

  get answer(): Answer {
    if (!this.known) {
      const findings = this.reading.findings();
      // The data of a change is its subagent's account of it, and nothing to rank.
      const isChange = findings.layout === 'rank' && haveChangedFiles(this.subtasks);
      this.known = answerOf(isChange ? { ...findings, layout: 'concat' } : findings);
    }
    return this.known;
  }

  /** For when the corrections or the aliases have changed. */
  forgetEdits(): void {
    this.known = undefined;
  }
}
