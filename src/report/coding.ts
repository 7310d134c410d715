import { mustChange } from '../board/asked-for.js';
import { type CheckedChange, checkedChanges } from '../board/checked-changes.js';
import { owesMerge } from '../board/owes-merge.js';
import { type Project, projectJournal } from '../board/project.js';
import type { State } from '../board/state.js';
import { commandsIn, type Planned, type Subtask } from '../board/subtask.js';
import type { SubtaskView } from '../board/view.js';
import type { FileStat, Flag, Stranded } from '../journal/change-records.js';
import { checkRuns } from '../repo/check.js';
import { diffstat, totalOf } from '../repo/diffstat.js';
import { Git } from '../repo/git.js';
import { type MergeStanding, mergeStanding } from '../repo/merge-records.js';
import { originOf } from '../repo/own-change.js';
import type { Integration, Placement } from '../repo/placement.js';
import { commandToTake } from '../repo/snapshot.js';
import { strandedIn } from '../repo/stranded.js';
import { Worktree } from '../repo/worktree.js';
import { Fault, InputError } from '../system/errors.js';
import { commandLine, shellWords, type Workspace } from '../workspace/paths.js';

type Total = CheckedChange['total'];

/** What one subtask did to the repository. */
export interface SubtaskChange {
  id: string;
  name: string;
  state: State;
  /** `flagged` has passed its checks and waits for a person. Like `unfinished`, it is in no commit. */
  outcome: 'changed' | 'unchanged' | 'flagged' | 'unfinished' | 'unknown';
  branch: string;
  worktree: string;
  commit?: string;
  total?: Total;
  files: FileStat[];
  checks: { command: string; outcome: 'passed' | 'fails_as_before' }[];
  flags: Flag[];
  stranded: Stranded[];
  summary: string;
}

/** The part of a report that is about a repository. */
export interface Coding {
  /** False if its subtasks only read the repository, so that their data is the result. */
  is_change: boolean;
  subtasks: SubtaskChange[];
  /** The checks that failed before any work, with the failures that they named. */
  old_failures: { command: string; names: string[] }[];
  merged: MergeStanding & {
    /** The plan wants the merge, and it is not done. */
    is_owed: boolean;
    total?: Total;
    waived: string[];
    to_read?: string;
    to_take?: string;
  };
}

/** From the journals, which outlive the worktrees. Undefined for a project with no repository. */
export async function codingOf(
  workspace: Workspace,
  project: Project,
  work: { subtasks: Subtask[]; views: SubtaskView[] },
): Promise<Coding | undefined> {
  if (!project.repo) return undefined;
  const runs = checkRuns(projectJournal(workspace, project.name));
  const views = new Map(work.views.map((view) => [view.id, view]));
  const subtasks: SubtaskChange[] = [];
  let isChange = false;
  for (const subtask of work.subtasks) {
    const [{ plan }, view] = [subtask, views.get(subtask.id)];
    if (!plan?.repo || plan.rule || !view) continue;
    const change = await changeOf({ subtask, plan, repo: plan.repo, view });
    subtasks.push(change);
    isChange ||= change.outcome === 'unfinished' ? mustChange(plan) : Boolean(change.total?.files);
  }
  const failed = new Map(runs.flatMap((run) => (run.is_base ? [[run.command, run] as const] : [])));
  return {
    is_change: isChange,
    subtasks,
    old_failures: [...failed.values()].flatMap(({ command, failures }) =>
      failures ? { command, names: failures.names } : [],
    ),
    merged: await mergedOf(workspace, project, project.repo, work.views),
  };
}

async function changeOf({
  subtask,
  plan,
  repo,
  view,
}: {
  subtask: Subtask;
  plan: Planned;
  repo: Placement;
  view: SubtaskView;
}): Promise<SubtaskChange> {
  const { last, committed } = checkedChanges(subtask);
  const isFlagged = view.cause === 'flags';
  const isDone = view.state === 'done' || view.redo !== undefined;
  const change = isFlagged ? last : isDone ? (committed ?? (await unrecordedChange(repo))) : undefined;
  const commands = new Set(
    [...(repo.check ? [repo.check] : []), ...commandsIn(plan.acceptance)].map((argv) => shellWords(argv)),
  );
  const outcome = change?.total.files ? 'changed' : change ? 'unchanged' : isDone ? 'unknown' : 'unfinished';
  return {
    id: subtask.id,
    name: subtask.name,
    state: view.state,
    outcome: isFlagged ? 'flagged' : outcome,
    branch: repo.branch,
    worktree: repo.worktree,
    commit: change?.commit,
    total: change?.total,
    files: change?.files ?? [],
    checks: change
      ? [...commands].map((command) => ({
          command,
          outcome: command === change.forgiven ? 'fails_as_before' : 'passed',
        }))
      : [],
    flags: change?.flags ?? [],
    stranded: change?.stranded ?? [],
    summary: change?.summary ?? '',
  };
}

/** An earlier release recorded nothing, so git is asked. */
function unrecordedChange(repo: Placement): Promise<Omit<CheckedChange, 'type'> | undefined> {
  return unlessGone(async () => {
    const [git, tree, from] = [new Git(repo.root), new Worktree(repo), await originOf(repo)];
    const files = await diffstat(git, from, repo.branch);
    const stranded = tree.isMade ? await strandedIn(tree) : [];
    return {
      from,
      commit: await git.commitOf(repo.branch),
      total: totalOf(files),
      files,
      flags: [],
      stranded,
      summary: '',
    };
  });
}

async function mergedOf(
  workspace: Workspace,
  project: Project,
  repo: Integration,
  views: SubtaskView[],
): Promise<Coding['merged']> {
  const merge = mergeStanding(projectJournal(workspace, project.name), repo);
  const waived = [...projectJournal(workspace, project.name).readNewOf('merge_waived')].map(({ command }) => command);
  const standing = { ...merge, is_owed: owesMerge({ project, views, merge }), waived };
  if (merge.state !== 'done') return standing;
  return {
    ...standing,
    total: await unlessGone(async () => totalOf(await diffstat(new Git(repo.root), repo.base_branch, repo.branch))),
    to_read: commandLine(workspace, 'tasks', 'diff', project.name),
    to_take: commandToTake(repo),
  };
}

/** The user may have deleted the branches, or the repository. */
async function unlessGone<T>(read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Fault || error instanceof InputError) return undefined;
    throw error;
  }
}
