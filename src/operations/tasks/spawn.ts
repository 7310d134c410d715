import type { Budget } from '../../board/budget.js';
import { findProject } from '../../board/lookup.js';
import { isStopped, type Project, updateProject } from '../../board/project.js';
import type { PlannedSubtask } from '../../board/subtask.js';
import { finishWriting } from '../../board/write-board.js';
import { removeSpentScratch, sweepDaily } from '../../housekeeping/run-folder.js';
import { noModel } from '../../models/connect.js';
import { renderOutline } from '../../planner/outline.js';
import { whyNotConfined } from '../../planner/sandbox-use.js';
import { setBudget, unpricedModels, withBudget } from '../../supervisor/budgets.js';
import { supervisorLease } from '../../supervisor/leases.js';
import { callingSubagent, childProject, propose, refuseSubagent, shareBudget } from '../../supervisor/nesting.js';
import { lacksModel } from '../../supervisor/reopen.js';
import { type Conclusion, type Observer, type ProjectContext, supervise } from '../../supervisor/supervise.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { mergeOf, type ProjectStatus, statusOf } from '../../views/status.js';
import { RemoteLauncher } from '../../workers/remote-launcher.js';
import { MAX_PARALLEL } from '../../workspace/model-settings.js';
import type { Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { installedIn } from '../workspace/installed.js';
import { superviseInBackground } from './detach.js';
import type { Merge } from './merge.js';
import { mergeAtEnd } from './merge-at-end.js';
import { outputAtEnd } from './output-at-end.js';
import { noticeOfLostFolder } from './relocate.js';
import { markStopped } from './stop.js';
import { keepChoices, redisFor } from './where-to-run.js';

export const BY_PERSON = 'stopped by a person';

export interface SpawnOptions extends Observer {
  project?: string;
  /** Shown the question, it gives the person's answer. It is not asked again once a project has been approved. */
  approve(question: string): boolean | Promise<boolean>;
  concurrency?: number;
  /** The most model calls in flight. */
  parallel?: number;
  budget?: Budget;
  sample?: number;
  /** For the approval: whether the caller, who goes on to write the output, has a model sum it up. */
  synthesis?: boolean;
  /** The URL of a Redis, through which hops go to workers on other machines. */
  redis?: string;
  /** Reuse the last spawn's Redis, concurrency and parallel limit, for a caller that cannot give them. */
  keepsLastOptions?: boolean;
  /** Turn `repo.merge` on, and give a merge that has stopped to a mender even if one has given up. */
  mend?: boolean;
  /** Leave a supervisor running in the background, and return at once. */
  detach?: boolean;
  /** Stops the subagents. Their work is kept. With the reason `BY_PERSON`, only a spawn that names it resumes it. */
  signal?: AbortSignal;
  /** Called once the project is approved, before anything starts. */
  onStart?(project: Project): unknown;
}

export interface SpawnResult extends ProjectStatus {
  project: Project;
  outcome: 'unapproved' | 'detached' | 'stopped' | 'supervised';
  /** With `repo.merge`, how the merge that this spawn made has ended. */
  merged?: Merge;
}

/** Asks for approval, then supervises until every subtask is closed. Run again, it resumes. */
export async function spawn(workspace: Workspace, options: SpawnOptions): Promise<SpawnResult> {
  const ready = await prepare(workspace, options);
  if ('outcome' in ready) return ready;
  const { launcher, concurrency, ...scope } = ready;
  try {
    let merged: Merge | undefined;
    const onEnd = (last: Merge): void => {
      merged = last;
    };
    const merges = mergeAtEnd({ insists: options.mend, onNotice: options.onNotice, onEnd });
    const writes = outputAtEnd(options.onNotice);
    const conclude: Conclusion = async (watch, signal) => {
      removeSpentScratch(workspace, (id) => watch.subtasks.get(id));
      return (await merges(watch, signal)) || writes(watch, signal);
    };
    const { views, wasStopped, ...ended } = await supervise(scope, { ...options, launcher, concurrency, conclude });
    sweepDaily(workspace);
    if (options.signal?.reason === BY_PERSON && !supervisorLease(workspace, scope.project).liveOwner())
      await markStopped(workspace, scope.project, true);
    if (wasStopped) return { ...statusOf(workspace, findProject(workspace, scope.project)), outcome: 'stopped' };
    const project = options.sample ? await withRest(workspace, ended.project) : ended.project;
    const merge = mergeOf(workspace, project);
    return { project, language: project.language, views, merge, merged, outcome: 'supervised' };
  } finally {
    launcher?.close();
  }
}

/** The forecast is stored, so that status has it too. */
async function withRest(workspace: Workspace, project: Project): Promise<Project> {
  const { forecastRest } = await import('../../planner/rest.js');
  const rest = await forecastRest(workspace, project, installedIn(workspace));
  return updateProject(workspace, project.name, (stored) => void Object.assign(stored, { rest }));
}

/**
 * Checks, approves and detaches. Gives a result if there is nothing to supervise here. It is a separate function so
 * that its copy of the project, which may be large, is freed before supervising.
 */
async function prepare(
  workspace: Workspace,
  options: SpawnOptions,
): Promise<SpawnResult | (ProjectContext & { launcher?: RemoteLauncher; concurrency?: number })> {
  if (options.concurrency !== undefined && !(Number.isSafeInteger(options.concurrency) && options.concurrency >= 1))
    throw new InputError(`concurrency: cannot be ${options.concurrency}. Give a whole number, 1 or more.`);
  const { parallel: calls = 1 } = options;
  if (!(Number.isInteger(calls) && calls >= 1 && calls <= MAX_PARALLEL))
    throw new InputError(`parallel: cannot be ${calls}. Give a whole number from 1 to ${MAX_PARALLEL}.`);
  const installed = installedIn(workspace);
  if (options.mend) refuseSubagent(workspace, () => t`ask for a merge to be mended`);
  const caller = callingSubagent(workspace);
  let project = await finishWriting(workspace, projectMeant(workspace, options.project, caller));
  const { name } = project;
  const address = redisFor(workspace, project, options);
  const concurrency = options.concurrency ?? (options.keepsLastOptions ? project.concurrency : undefined);
  const parallel = options.parallel ?? (options.keepsLastOptions ? project.parallel : undefined);
  const limits = { concurrency, parallel, sample: options.sample };
  const result = (outcome: SpawnResult['outcome']): SpawnResult => ({
    ...statusOf(workspace, findProject(workspace, name)),
    outcome,
  });

  const lost = !project.finished_at && noticeOfLostFolder(workspace, project);
  if (lost) options.onNotice?.(lost);
  const unconfined =
    !project.finished_at && (await whyNotConfined(workspace, project, { hasWorkers: Boolean(address) }));
  if (unconfined) throw new InputError(unconfined);
  project = await shareBudget(workspace, project);
  const proposed = options.budget ? withBudget(workspace, project, options.budget) : project;
  if (!project.approved_at) {
    // Once detached, the output is left to a later command, which goes by the plan.
    const synthesis = options.detach ? proposed.synthesis : (options.synthesis ?? proposed.synthesis);
    const outline = renderOutline({ ...proposed, synthesis }, installed);
    if (caller) {
      propose(caller, project, outline);
      options.onNotice?.(t`Only a person can approve subagents of a subagent. End this hop now: they will be asked.`);
      return result('unapproved');
    }
    if (!(await options.approve(fillTemplate(`${project.language}/approval.md`, { outline })))) {
      if (options.budget) options.onNotice?.(fillTemplate(`${project.language}/budget.md`, {}));
      return result('unapproved');
    }
    project = await updateProject(workspace, name, (stored) => {
      stored.approved_at ??= new Date().toISOString();
    });
  }
  const { settings } = installed;
  // Before detaching too, so that a Redis that cannot be used is reported here.
  const launcher =
    address && (await RemoteLauncher.open({ workspace, project, settings, address, onNotice: options.onNotice }));
  try {
    // Only now, when nothing is left that could refuse the command.
    if (options.budget) project = await shareBudget(workspace, await setBudget(workspace, project, options.budget));
    const unpriced = unpricedModels(project, settings).join(', ');
    if (unpriced) options.onNotice?.(fillTemplate(`${project.language}/budget.md`, { unpriced }));
    await keepChoices(workspace, project, { ...limits, redis: address?.url }, options.onNotice);
    if (isStopped(project)) await markStopped(workspace, name, false);
    if (options.mend)
      await updateProject(workspace, name, ({ repo }) => void Object.assign(repo ?? {}, { merge: true }));
    // A subagent cannot detach, because its child processes are killed when its hop ends.
    if (options.detach && !caller) {
      launcher?.close();
      if (!address && lacksModel(statusOf(workspace, project).views, settings)) options.onNotice?.(noModel());
      await superviseInBackground(workspace, name, { ...limits, address, onNotice: options.onNotice });
      return result('detached');
    }
    await options.onStart?.(project);
    return { workspace, project: name, settings, launcher, concurrency };
  } catch (error) {
    launcher?.close();
    throw error;
  }
}

function projectMeant(workspace: Workspace, name: string | undefined, caller: PlannedSubtask | undefined): Project {
  if (!caller) return findProject(workspace, name);
  return childProject(caller, name === undefined ? undefined : findProject(workspace, name));
}
