import { join } from 'node:path';
import { hasEnded } from '../board/state.js';
import { outputFolder } from '../board/subtask.js';
import type { TrackedSubtask } from '../board/tracked-subtask.js';
import { viewOf } from '../board/view.js';
import { namesIn, sizeOf } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { type FileFacts, factsOf, IDLE_MS, isOlderThan, RECENT_MS } from './file-facts.js';
import { type CleanupGroup, isIdle } from './groups.js';

export type KeptReason =
  | 'output'
  | 'foreign'
  | 'running'
  | 'open'
  | 'needed'
  | 'read'
  | 'recent'
  | 'other'
  | 'unapproved'
  | 'unmerged'
  | 'uncommitted'
  | 'stranded'
  | 'unreadable';

export interface SurveyedFile extends FileFacts {
  group: 'project' | 'older' | 'kept';
  reason: KeptReason | 'ended' | 'idle' | 'merged' | 'aside' | 'upload';
  /** For a worktree that is kept: the paths, stashes and commits that its branch lacks. */
  holds?: string[];
  /** For a board file that may go: its project, unless it was written by hand. */
  project?: string;
  /** Data that is in no output. */
  isUnaggregated: boolean;
}

export interface Survey {
  workspace: Workspace;
  groups: CleanupGroup[];
  /** The selected groups. Of the others, only idle files are offered. */
  chosen: CleanupGroup[];
  /** The groups that have a supervisor. */
  supervised: CleanupGroup[];
  /** Each output, with the size that each subtask's data had when it was written. */
  outputs: { file: string; data: Record<string, number> }[];
  includesRecent: boolean;
}

/** Every file in the tasks folder, and the chosen groups' outputs: whether it may go, and why. */
export function surveyFiles(survey: Survey): SurveyedFile[] {
  const { workspace, groups, chosen, outputs } = survey;
  const inUse = filesInUse(survey);
  const owners = new Map(
    groups.flatMap((group) =>
      group.subtasks.flatMap((tracked) =>
        Object.values(tracked.subtask.files).map((path) => [path, { group, tracked }] as const),
      ),
    ),
  );
  const latest = new Map(outputs.map((output) => [output.file, output]));
  const written = [...latest.values()].filter(({ file }) => sizeOf(file) > 0);
  const aggregated = new Set(written.flatMap(({ data }) => Object.entries(data).map((entry) => entry.join('/'))));
  const subtasks = chosen.flatMap(({ subtasks }) => subtasks.map(({ subtask }) => subtask));
  const ids = new Set(subtasks.map(({ id }) => id));
  const results = [
    ...written.filter(({ data }) => Object.keys(data).some((id) => ids.has(id))).map(({ file }) => file),
    ...chosen.flatMap(({ project }) => project?.written_output ?? []),
    ...subtasks.map(outputFolder),
  ];
  const isOutput = new Set([...results, ...outputs.map(({ file }) => file)]);
  const paths = new Set([...namesIn(workspace.tasks).map((name) => join(workspace.tasks, name)), ...results]);

  return factsOf([...paths]).map((file) => {
    const kept = (reason: KeptReason): SurveyedFile => ({ ...file, group: 'kept', reason, isUnaggregated: false });
    const owner = owners.get(file.path);
    if (isOutput.has(file.path)) return kept('output');
    if (!owner || !file.isPlain) return kept('foreign');
    const isChosen = chosen.includes(owner.group);
    if (!isChosen && !isOlderThan(IDLE_MS, file)) return kept('other');
    const use = inUse.get(file.path);
    if (use) return kept(use);
    if (!survey.includesRecent && !isOlderThan(RECENT_MS, file)) return kept('recent');
    const { id, files } = owner.tracked.subtask;
    return {
      ...file,
      group: isChosen ? 'project' : 'older',
      project: owner.group.project?.name,
      reason: isChosen && hasEnded(viewOf(owner.tracked).state) ? 'ended' : 'idle',
      isUnaggregated: file.path === files.data && file.bytes > 0 && !aggregated.has(`${id}/${file.bytes}`),
    };
  });
}

/** The files of open subtasks and their inputs, except for subtasks that are idle and have no data. */
function filesInUse({ groups, supervised }: Survey): Map<string, KeptReason> {
  const inUse = new Map<string, KeptReason>();
  for (const group of groups) {
    const subtasks = new Map(group.subtasks.map(({ subtask }) => [subtask.id, subtask]));
    const isLeft = isIdle([...subtasks.values()]);
    const isRunning = (tracked: TrackedSubtask): boolean => viewOf(tracked).state === 'running';
    const isAtWork = supervised.includes(group) || (group.project !== undefined && group.subtasks.some(isRunning));
    for (const tracked of group.subtasks) {
      const { files, plan } = tracked.subtask;
      const use = isAtWork || isRunning(tracked) ? 'running' : isOpen(tracked) && 'open';
      if (!use) continue;
      const inputs = plan?.depends_on.flatMap((id) => subtasks.get(id)?.files.data ?? []) ?? [];
      const sources = plan?.sources.map(({ location }) => location) ?? [];
      const data = [
        files.data,
        ...inputs,
        ...sources.filter((path) => path.startsWith(tracked.subtask.workspace.tasks)),
      ];
      if (use === 'open' && isLeft && data.every((path) => sizeOf(path) === 0)) continue;
      for (const path of data) if (!inUse.has(path)) inUse.set(path, 'needed');
      for (const path of Object.values(files)) inUse.set(path, use);
    }
  }
  return inUse;
}

/** Hand-written files with no readable status cannot be resumed, so they do not count as a subtask. */
export function isLeftover({ subtask, status }: TrackedSubtask): boolean {
  return !subtask.plan && status.flaw !== undefined;
}

function isOpen(tracked: TrackedSubtask): boolean {
  return !isLeftover(tracked) && !hasEnded(viewOf(tracked).state);
}
