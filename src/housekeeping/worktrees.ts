import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../board/project.js';
import { hasEnded } from '../board/state.js';
import { notesFile } from '../repo/notes.js';
import type { Placement } from '../repo/placement.js';
import { unregister } from '../repo/registration.js';
import { asideFolder } from '../repo/set-aside.js';
import { strandedIn } from '../repo/stranded.js';
import { Worktree } from '../repo/worktree.js';
import { Fault, InputError } from '../system/errors.js';
import { Lease } from '../system/lease.js';
import { namesIn } from '../system/read.js';
import type { Workspace } from '../workspace/paths.js';
import { factsOf, IDLE_MS, isOlderThan, RECENT_MS } from './file-facts.js';
import type { CleanupGroup } from './groups.js';
import type { KeptReason, Survey, SurveyedFile } from './survey.js';

/** Held while a project's integration branch is being built. */
export function mergeLease(workspace: Workspace, project: string): Lease {
  return Lease.on(workspace, 'merge', project);
}

/** The worktrees of the chosen groups, and those of others that have lain idle: whether each may go, and why. */
export async function surveyWorktrees(survey: Survey): Promise<SurveyedFile[]> {
  const surveyed: SurveyedFile[] = [];
  for (const group of survey.groups) {
    const { project, subtasks } = group;
    if (!project?.repo) continue;
    const isChosen = survey.chosen.includes(group);
    const isBusy = survey.supervised.includes(group) || mergeLease(survey.workspace, project.name).liveOwner();
    const open = new Set(
      subtasks.flatMap(({ subtask, progress }) => (hasEnded(progress.state) ? [] : subtask.plan?.repo?.worktree)),
    );
    for (const placement of placementsOf(project)) {
      const [facts] = factsOf([placement.worktree]);
      if (!facts) continue;
      const modifiedAt = factsOf([notesFile(facts.path)])[0]?.modifiedAt ?? facts.modifiedAt;
      if (!isChosen && !isOlderThan(IDLE_MS, { modifiedAt })) continue;
      const use = (isBusy && 'running') || (open.has(facts.path) && 'open');
      const work = use ? undefined : await workIn(placement, project.repo);
      const reason =
        use || work?.reason || (!survey.includesRecent && !isOlderThan(RECENT_MS, { modifiedAt }) && 'recent');
      const section = reason ? 'kept' : isChosen ? 'project' : 'older';
      for (const one of [facts, ...factsOf([asideFolder(facts.path)])]) {
        const why = reason || (one === facts ? 'merged' : 'aside');
        surveyed.push({
          ...one,
          modifiedAt,
          bytes: bytesUnder(one.path),
          group: section,
          reason: why,
          holds: one === facts ? work?.holds : undefined,
          isUnaggregated: false,
        });
      }
    }
  }
  return surveyed;
}

/** Unregisters trashed worktrees from git, so that their branches can be checked out or deleted. */
export async function forgetTrashedWorktrees(groups: CleanupGroup[]): Promise<void> {
  for (const placement of groups.flatMap(({ project }) => (project ? placementsOf(project) : []))) {
    const { root, worktree } = placement;
    // A worktree that is being created also has notes and no folder, and is left alone.
    if (existsSync(worktree) || !existsSync(notesFile(worktree)) || new Worktree(placement).notes.doing) continue;
    if (existsSync(join(root, '.git'))) await unregister(placement);
    rmSync(notesFile(worktree));
    if (namesIn(dirname(worktree)).length === 0) rmdirSync(dirname(worktree));
  }
}

/** A project file must stay while it has worktrees, because nothing else records who owns them. */
export function hasWorktrees(project: Project): boolean {
  return placementsOf(project).some(({ worktree }) => existsSync(worktree));
}

function placementsOf({ repo, subtasks }: Project): Placement[] {
  return repo ? [...subtasks.flatMap((task) => task.repo ?? []), repo] : [];
}

/** Work is merged once the integration branch has it, or the user's own. */
async function workIn(
  placement: Placement,
  integration: Placement,
): Promise<{ reason: KeptReason; holds?: string[] } | undefined> {
  try {
    const tree = new Worktree(placement);
    if (!tree.isMade) return undefined;
    const uncommitted = await tree.uncommittedWork();
    if (tree.notes.conflict || uncommitted.length > 0) return { reason: 'uncommitted', holds: uncommitted };
    const stranded = await strandedIn(tree);
    if (stranded.length > 0) return { reason: 'stranded', holds: stranded.map(({ name }) => name) };
    // A mender starts from a commit that is never merged.
    if (placement.mends && (await tree.head()) === tree.notes.start) return undefined;
    for (const name of [integration.branch, placement.base, placement.base_branch]) {
      const commit = await tree.git.commitOf(name);
      if (commit && (await tree.git.contains(commit, 'HEAD'))) return undefined;
    }
    return { reason: 'unmerged' };
  } catch (error) {
    if (error instanceof Fault || error instanceof InputError) return { reason: 'unreadable' };
    throw error;
  }
}

function bytesUnder(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesUnder(join(path, name)), 0);
}
