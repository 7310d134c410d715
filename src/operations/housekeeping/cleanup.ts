import { haveChangedFiles } from '../../board/checked-changes.js';
import { withoutWithdrawn } from '../../board/links.js';
import { findProject, withoutEarlierRuns } from '../../board/lookup.js';
import { isCleared, parentOf, updateProject } from '../../board/project.js';
import { hasEnded } from '../../board/state.js';
import { withVerdicts } from '../../board/verdicts.js';
import { viewOf } from '../../board/view.js';
import { approvedScope } from '../../housekeeping/approval.js';
import { type CleanupGroup, isIdle, readGroups } from '../../housekeeping/groups.js';
import { entryOf, Listing } from '../../housekeeping/listing.js';
import { memoriesOf } from '../../housekeeping/memorable.js';
import { remember } from '../../housekeeping/memory.js';
import { sweep } from '../../housekeeping/run-folder.js';
import { removeSandboxTemp } from '../../housekeeping/sandbox-temp.js';
import { type SurveyedFile, surveyFiles } from '../../housekeeping/survey.js';
import { moveToTrash } from '../../housekeeping/to-trash.js';
import { surveyUploads } from '../../housekeeping/uploads.js';
import { forgetTrashedWorktrees, hasWorktrees, surveyWorktrees } from '../../housekeeping/worktrees.js';
import { tallyWithAliases } from '../../report/apply-aliases.js';
import { type Written, writtenOutputs } from '../../report/output-file.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { refuseSubagent } from '../../supervisor/nesting.js';
import { InputError } from '../../system/errors.js';
import { setLanguage, t, withLanguage } from '../../system/language.js';
import type { Language } from '../../system/text.js';
import type { Workspace } from '../../workspace/paths.js';
import { removeEmptyUploadFolders } from '../../workspace/uploads.js';
import { renderCleanupReport } from './cleanup-report.js';

export interface CleanupOptions {
  project?: string;
  /** The subtasks that belong to no project. */
  handWritten?: boolean;
  /** The person's reply to the list, in their own words, or `true` for a plain yes. Without one, nothing moves. */
  approval?: string | true;
  /** The list that the approval answers, where the caller still has it. */
  shown?: SurveyedFile[];
  /** Offer files under 72 hours old too. */
  recent?: boolean;
}

export interface Cleanup {
  project?: string;
  approved: boolean;
  /** Absolute paths. */
  candidates: string[];
  kept: string[];
  trashed: string[];
  /** The candidates whose data is in no output. */
  unaggregated: string[];
  files: SurveyedFile[];
  /** The lines that this call added to memory. */
  memory: string[];
  /** Why some candidates are still there after an approval. */
  failure?: string;
  report: string;
}

/** Writes memory, lists what may go and, if that is approved, moves it to the trash. */
export async function cleanup(workspace: Workspace, options: CleanupOptions): Promise<Cleanup> {
  if (options.approval) refuseSubagent(workspace, () => t`approve a clean-up`);
  const groups = readGroups(workspace);
  const chosen = choose(workspace, groups, options);
  const project = chosen[0]?.project?.name;
  const language = languageOf(chosen[0] ?? groups[0]);
  setLanguage(language);
  const outputs = writtenOutputs(workspace);
  const scope = options.approval === true ? 'all' : approvedScope(options.approval ?? '');
  const listing = new Listing(workspace, ['tasks', project, Boolean(options.recent)]);
  const survey = async (supervised: CleanupGroup[]): Promise<SurveyedFile[]> => {
    const asked = { workspace, groups, chosen, supervised, outputs, includesRecent: Boolean(options.recent) };
    const worktrees = await surveyWorktrees(asked);
    const boardFiles = surveyFiles(asked);
    return [...worktrees, ...boardFiles, ...surveyUploads(asked, boardFiles)];
  };
  const supervised = groups.filter(
    (group) => group.project && supervisorLease(workspace, group.project.name).liveOwner(),
  );
  let files = await survey(supervised);

  const memory: string[] = [];
  const rememberAll = async (some: CleanupGroup[]): Promise<void> => {
    for (const group of some) memory.push(...(await rememberGroup(workspace, group, outputs)));
  };
  await rememberAll(chosen.filter((group) => !supervised.includes(group) && isAtRest(group)));

  let moved: { trashed: string[]; failure?: string } = { trashed: [] };
  if (scope) {
    const shown = options.shown && new Set(options.shown.filter(isCandidate).map(entryOf));
    const isCovered = shown ? (entry: string) => shown.has(entry) : listing.covered();
    const approve = (file: SurveyedFile): SurveyedFile =>
      file.group === 'kept' || ((scope === 'all' || file.group === 'project') && isCovered(entryOf(file)))
        ? file
        : { ...file, group: 'kept', reason: 'unapproved', isUnaggregated: false };
    // Holding a project's lease keeps a supervisor from starting on files that are about to go.
    const held = owners(groups, files.map(approve)).filter(
      (group) => !group.project || supervisorLease(workspace, group.project.name).take(),
    );
    try {
      const lost = owners(groups, files.map(approve)).filter((group) => !held.includes(group));
      for (const tracked of held.flatMap(({ subtasks }) => subtasks)) tracked.refresh();
      files = (await survey([...supervised, ...lost])).map(approve);
      await rememberAll(owners(groups, files));
      moved = await clear(workspace, owners(groups, files), pathsOf(files.filter(isCandidate)));
      await forgetTrashedWorktrees(groups);
      removeEmptyUploadFolders(workspace);
      sweep(workspace);
      if (!moved.failure) listing.forget();
    } finally {
      for (const group of held) if (group.project) supervisorLease(workspace, group.project.name).release();
    }
  } else {
    listing.save(files.filter(isCandidate).map(entryOf));
  }

  const result = {
    project,
    approved: scope !== undefined,
    candidates: pathsOf(files.filter(isCandidate)),
    kept: pathsOf(files.filter((file) => !isCandidate(file))),
    unaggregated: pathsOf(files.filter((file) => file.isUnaggregated)),
    ...moved,
    files,
    memory,
  };
  return { ...result, report: renderCleanupReport(workspace, result, options, language) };
}

const isCandidate = (file: SurveyedFile): boolean => file.group !== 'kept';
const pathsOf = (files: SurveyedFile[]): string[] => files.map(({ path }) => path);
const languageOf = (group: CleanupGroup | undefined): Language => group?.subtasks[0]?.subtask.language ?? 'en';
const isGroupIdle = (group: CleanupGroup): boolean => isIdle(group.subtasks.map(({ subtask }) => subtask));
const isAtRest = (group: CleanupGroup): boolean =>
  group.subtasks.every((tracked) => viewOf(tracked).state !== 'running');

/**
 * Without a name, picks the only project on the board, or else the only one that is not idle. Top-level ones are
 * preferred.
 */
function choose(workspace: Workspace, groups: CleanupGroup[], options: CleanupOptions): CleanupGroup[] {
  if (options.project !== undefined) {
    if (options.handWritten) throw new InputError(t`--hand-written takes the place of a project. Give one of them.`);
    const { name } = findProject(workspace, options.project);
    return groups.filter(({ project }) => project?.name === name);
  }
  const projects = groups.filter(({ project }) => project && (!isCleared(workspace, project) || hasWorktrees(project)));
  if (options.handWritten || projects.length === 0) {
    const byDate = groups.filter(({ project }) => !project).sort((a, b) => b.key.localeCompare(a.key));
    return byDate.filter((group, index) => index === 0 || !isGroupIdle(group));
  }
  const latest = new Set(withoutEarlierRuns(projects.flatMap(({ project }) => project ?? [])));
  const own = projects.filter(({ project }) => project && latest.has(project) && !parentOf(project));
  const possible = own.length > 0 ? own : projects;
  const meant = possible.length === 1 ? possible : possible.filter((group) => !isGroupIdle(group));
  if (meant.length <= 1) return meant;
  const names = meant.slice(-10).map(({ project }) => project?.name);
  throw new InputError(t`Several projects could be meant. Name one, such as: ${names.join(', ')}.`);
}

/** The groups that the candidates belong to. */
function owners(groups: CleanupGroup[], files: SurveyedFile[]): CleanupGroup[] {
  const going = new Set(pathsOf(files.filter(isCandidate)));
  return groups.filter(({ subtasks }) =>
    subtasks.some(({ subtask }) => Object.values(subtask.files).some((f) => going.has(f))),
  );
}

async function rememberGroup(workspace: Workspace, group: CleanupGroup, outputs: Written[]): Promise<string[]> {
  const subtasks = group.subtasks.map(({ subtask }) => subtask);
  const results = {
    top: () =>
      ((group.project && group.project.aggregate !== 'rank') || haveChangedFiles(subtasks)
        ? []
        : tallyWithAliases(withVerdicts(withoutWithdrawn(subtasks)), group.project).items.slice(0, 3)
      ).map(({ name }) => name),
    output: outputs.findLast(({ data }) => subtasks.some(({ id }) => Object.hasOwn(data, id)))?.file,
  };
  const language = languageOf(group);
  const memories = withLanguage(language, () => memoriesOf(workspace, group, results, language));
  return (await remember(workspace, { key: group.key, language, memories }))?.lines ?? [];
}

/** Trashes the files. Journals are kept, and first record how each subtask ended, so that none looks unstarted. */
async function clear(workspace: Workspace, groups: CleanupGroup[], paths: string[]): ReturnType<typeof moveToTrash> {
  const now = new Date().toISOString();
  const planned = groups.flatMap(({ project, subtasks }) => (project ? { ...project, subtasks } : []));
  for (const { name, subtasks } of planned) {
    for (const tracked of subtasks) {
      const isDoneInStatusOnly = viewOf(tracked).state === 'done' && tracked.progress.state !== 'done';
      if (isDoneInStatusOnly)
        tracked.record({ type: 'verdict', state: 'done', failures: 0, refusals: 0, claim: tracked.claim });
    }
    await updateProject(workspace, name, (stored) => {
      stored.cleaned_at = now;
    });
  }
  const moved = await moveToTrash(paths);
  const gone = new Set(moved.trashed);
  for (const { project } of groups) if (project) removeSandboxTemp(workspace, project);
  for (const { name, subtasks, cleaned_at: before } of planned) {
    const isWhole = subtasks.every(({ subtask }) => !Object.values(subtask.files).some((file) => gone.has(file)));
    for (const tracked of subtasks) {
      if (gone.has(tracked.subtask.files.task) && !hasEnded(tracked.progress.state))
        tracked.record({
          type: 'closed',
          reason: withLanguage(tracked.subtask.language, () => t`Cleaned up before it finished.`),
        });
    }
    await updateProject(workspace, name, (stored) => {
      if (isCleared(workspace, stored)) stored.finished_at ??= now;
      // The trash took none of its files, so it can still be changed.
      else if (isWhole) stored.cleaned_at = before;
    });
  }
  return moved;
}

/** For a caller that can ask the person: it lists, asks, and then moves no more than was listed. */
export async function cleanupOnceApproved(
  workspace: Workspace,
  { approve, ...options }: Omit<CleanupOptions, 'approval'> & { approve(list: string): boolean | Promise<boolean> },
): Promise<Cleanup> {
  const listed = await cleanup(workspace, options);
  if (listed.candidates.length === 0 || (await approve(listed.report)) !== true) return listed;
  return cleanup(workspace, { ...options, project: listed.project, approval: true, shown: listed.files });
}
