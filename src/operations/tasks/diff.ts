import { checkedChanges, describeFlag, describeStranded } from '../../board/checked-changes.js';
import { findProject, findSubtask } from '../../board/lookup.js';
import { type Project, projectJournal, projectNames, subtasksOf } from '../../board/project.js';
import type { Subtask } from '../../board/subtask.js';
import type { FileStat, Flag, Stranded } from '../../journal/change-records.js';
import { diffstat, PLAIN_DIFF, totalOf } from '../../repo/diffstat.js';
import { Git } from '../../repo/git.js';
import { mergeStanding } from '../../repo/merge-records.js';
import { originOf, treeOfWork } from '../../repo/own-change.js';
import type { Integration, Placement } from '../../repo/placement.js';
import { strandedIn } from '../../repo/stranded.js';
import { Worktree } from '../../repo/worktree.js';
import { describeFile } from '../../report/coding-text.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { redact } from '../../system/secrets.js';
import { fold, type Language, safeName } from '../../system/text.js';
import { commandLine, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

export interface DiffOptions {
  /** A subtask, or a project for its merged change. Default: the only project. */
  id?: string;
  /** Only these files or folders, from the top of the repository. */
  paths?: string[];
  /** Leave out the patch. */
  stat?: boolean;
  /** The most characters of patch. */
  limit?: number;
}

export interface Diff {
  project: string;
  /** Null for a project's merged change. */
  subtask: string | null;
  branch: string;
  /** False if it includes work that is only in the worktree so far. */
  is_committed: boolean;
  /** For a project: its merge has stopped, or is behind its subtasks. */
  is_unmerged?: boolean;
  total: { files: number; added: number; removed: number };
  files: FileStat[];
  /** Those of the work as it was last checked. */
  flags: Flag[];
  stranded: Stranded[];
  /** As git gives it, control characters included. */
  patch?: string;
  is_cut: boolean;
  /** Safe for a terminal. */
  report: string;
}

/** What is compared. */
export type Subject = Pick<Diff, 'project' | 'subtask' | 'flags' | 'stranded' | 'is_unmerged'> & {
  language: Language;
  placement: Placement;
  from: string;
  /** A tree. */
  to: string;
};

/** What a subtask has changed, committed or not, or what a project's merged branch has. It changes no file or branch. */
export async function diff(workspace: Workspace, options: DiffOptions): Promise<Diff> {
  return diffOf(await subjectOf(workspace, options.id), options);
}

export async function diffOf(compared: Subject, { paths = [], stat, limit }: Omit<DiffOptions, 'id'>): Promise<Diff> {
  const { language, placement, from, to, ...subject } = compared;
  const { root, branch } = placement;
  const git = new Git(root);
  const files = await diffstat(git, from, to, paths);
  const printed = stat ? undefined : await git.attempt([...PLAIN_DIFF, '--patch', from, to, '--', ...paths]);
  const whole = printed && redact(printed.stdout);
  const result = {
    ...subject,
    branch,
    is_committed: to === (await treeOf(placement)),
    total: totalOf(files),
    files,
    patch: whole?.slice(0, limit),
    is_cut: Boolean(printed?.problem) || (whole ?? '').length > (limit ?? Number.POSITIVE_INFINITY),
  };
  const head = fillTemplate(`${language}/diff.md`, {
    ...result,
    paths,
    files: files.map(describeFile),
    flags: result.flags.map((flag) => describeFlag(flag, language)),
    stranded: result.stranded.map((one) => describeStranded(one, language)),
  });
  return { ...result, report: result.patch ? `${head}\n\n${visible(result.patch.replace(/\n$/, ''))}` : head };
}

export async function subjectOf(workspace: Workspace, id: string | undefined): Promise<Subject> {
  const isMeant = (name: string): boolean => id === undefined || [id, safeName(id)].map(fold).includes(fold(name));
  if (id !== undefined && !projectNames(workspace).some(isMeant)) return ofSubtask(findSubtask(workspace, id));
  const project = findProject(workspace, id);
  const { name, repo } = project;
  if (!repo) throw new InputError(t`${name} has no change to show, because its plan has no repo.`);
  if (await new Git(repo.root).commitOf(repo.branch)) return ofMerge(workspace, project, repo);
  const subtasks = subtasksOf(workspace, project).filter(({ plan }) => plan.repo && !plan.rule);
  const only = subtasks.length === 1 ? subtasks[0] : subtasks.find((one) => one.name === id);
  if (only) return ofSubtask(only);
  const names = subtasks.slice(0, 10).map((one) => one.name);
  throw new InputError(
    t`${name} has no merged branch. Name a subtask (${names.join(', ')}), or first run: ${commandLine(workspace, 'tasks', 'merge', name)}`,
  );
}

async function ofSubtask(subtask: Subtask): Promise<Subject> {
  const { id, project, plan, language } = subtask;
  if (!project || !plan?.repo) throw new InputError(t`${id} has no change to show, because it works on no repo.`);
  const placement = plan.repo;
  const { last, committed } = checkedChanges(subtask);
  const tip = await treeOf(placement);
  if (!tip) {
    const why = committed ? t`${placement.root} no longer has ${placement.branch}` : t`it has not started`;
    throw new InputError(t`${id} has no change to show: ${why}.`);
  }
  const tree = new Worktree(placement);
  const isReady = tree.isMade && tree.notes.start !== undefined;
  const to = isReady ? await treeOfWork(tree) : tip;
  const checked = to === tip ? (committed ?? last) : last;
  return {
    project,
    subtask: subtask.name,
    language,
    placement,
    from: await originOf(placement, committed?.from),
    to,
    flags: checked?.flags ?? [],
    stranded: isReady ? await strandedIn(tree) : [],
  };
}

async function ofMerge(workspace: Workspace, project: Project, placement: Integration): Promise<Subject> {
  const { name, language } = project;
  const { root, base_branch } = placement;
  if (!(await new Git(root).commitOf(base_branch)))
    throw new InputError(t`${root} no longer has ${base_branch}, which ${name} started from. Restore that branch.`);
  const changes = subtasksOf(workspace, project).flatMap((subtask) => checkedChanges(subtask).committed ?? []);
  return {
    project: name,
    subtask: null,
    is_unmerged: mergeStanding(projectJournal(workspace, name), placement).state !== 'done',
    language,
    placement,
    from: base_branch,
    to: (await treeOf(placement)) as string,
    flags: changes.flatMap(({ flags }) => flags),
    stranded: changes.flatMap(({ stranded }) => stranded),
  };
}

async function treeOf({ root, branch }: Placement): Promise<string | undefined> {
  const { stdout } = await new Git(root).attempt(['rev-parse', '--quiet', '--verify', `refs/heads/${branch}^{tree}`]);
  return stdout.trim() || undefined;
}

/** A reviewer must see what the code holds, so these are spelt out and not dropped. */
export function visible(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 32 ? `^${String.fromCharCode(code + 64)}` : `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}
