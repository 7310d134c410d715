import { describeFlag, describeStranded } from '../board/checked-changes.js';
import { isWithdrawn } from '../board/families.js';
import { type Coding, codingOf, type SubtaskChange } from '../report/coding.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import type { Language } from '../system/text.js';
import type { LiveBoard } from './live-board.js';
import { type MergeDetails, mergeDetails } from './merge-page.js';
import { type Row, rowOf } from './needs.js';

/** A subtask's change, without its files, which its diff has. */
export interface ChangeCard extends Pick<SubtaskChange, 'outcome' | 'branch' | 'total' | 'checks' | 'summary'> {
  subtask: Row;
  flags: string[];
  stranded: string[];
}

export interface CodingPage extends Pick<Coding, 'is_change' | 'old_failures'> {
  changes: ChangeCard[];
  merged: Coding['merged'] & MergeDetails;
}

/** A project's coding report or, with `id`, one subtask's part of it. */
export async function codingPage(
  board: LiveBoard,
  { project: name, id }: { project: string; id?: string },
  language: Language,
): Promise<CodingPage> {
  const { workspace } = board;
  const { project, members, views } = board.group(name);
  const meant = members.filter(({ view }) => (id ? view.id === id : !isWithdrawn(view)));
  const coding =
    project && (await codingOf(workspace, project, { subtasks: meant.map(({ subtask }) => subtask), views }));
  if (!coding) throw new InputError(t`${name} has no change to show, because its plan has no repo.`);
  const rows = new Map(meant.map(({ view }) => [view.id, rowOf(view, language)]));
  return {
    is_change: coding.is_change,
    old_failures: coding.old_failures,
    changes: coding.subtasks.map(({ id, outcome, branch, total, checks, summary, flags, stranded }) => ({
      ...{ outcome, branch, total, checks, summary },
      subtask: rows.get(id) as Row,
      flags: flags.map((flag) => describeFlag(flag, language)),
      stranded: stranded.map((one) => describeStranded(one, language)),
    })),
    merged: { ...coding.merged, ...mergeDetails(workspace, project) },
  };
}
