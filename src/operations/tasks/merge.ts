import { awaitedBy, withoutWithdrawn } from '../../board/links.js';
import { findProject } from '../../board/lookup.js';
import { type Project, projectJournal, subtasksOf } from '../../board/project.js';
import { checkOf } from '../../board/repo-check.js';
import { spawnCommand } from '../../board/spawn-command.js';
import { hasEnded, type State } from '../../board/state.js';
import { commandsIn, type PlannedSubtask } from '../../board/subtask.js';
import { TrackedSubtask } from '../../board/tracked-subtask.js';
import { mergeLease } from '../../housekeeping/worktrees.js';
import { inWaves } from '../../planner/order.js';
import { forgivenOn } from '../../repo/check.js';
import { Git } from '../../repo/git.js';
import { Integrator, type MergeStep, type MergeStop } from '../../repo/integrate.js';
import type { Integration, Placement } from '../../repo/placement.js';
import { asideFolder } from '../../repo/set-aside.js';
import { commandToTake } from '../../repo/snapshot.js';
import { familiesOf, namesByFamily } from '../../report/family-findings.js';
import { joined, type Sandbox } from '../../sandbox/sandbox.js';
import { stopHop } from '../../supervisor/hops.js';
import { takeOver } from '../../supervisor/leases.js';
import { refuseSubagent } from '../../supervisor/nesting.js';
import { InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { clip, oneLine } from '../../system/text.js';
import { commandLine, shellWords, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';

const PLAN_CHECK_TIMEOUT_MS = 1_800_000;

export interface MergeOptions {
  project?: string;
  /** Give up the acceptance command that stopped the last merge. */
  waive?: boolean;
  signal?: AbortSignal;
  onProgress?(text: string): void;
}

interface MergedSubtask {
  name: string;
  branch: string;
  /** `pending` is done and comes after the one that stopped. `closed` is left out for good. */
  outcome: 'merged' | 'unchanged' | 'stopped' | 'pending' | 'unfinished' | 'closed';
}

export interface Merge {
  project: string;
  /** `waiting` is for subtasks that have yet to end. */
  state: 'done' | 'need_user' | 'waiting';
  branch: string;
  worktree: string;
  subtasks: MergedSubtask[];
  stop?: MergeStop;
  /** The last subtask that was sent to mend `stop`. */
  mender?: { id: string; name: string; state: State; reason?: string };
  waived: string[];
  /** Paths that were written while the commands ran. Each is still in `worktree`, or has been moved below `aside`. */
  uncommitted: string[];
  aside: string;
  report: string;
}

/** Brings the finished subtasks' branches, in order, into the integration branch. Run again, it goes on. */
export async function merge(workspace: Workspace, options: MergeOptions): Promise<Merge> {
  const project = findProject(workspace, options.project);
  const { name, repo } = project;
  if (!repo) throw new InputError(t`${name} has no branches to merge, because its plan has no repo.`);
  if (options.waive) refuseSubagent(workspace, () => t`waive an acceptance command`);
  const lease = mergeLease(workspace, name);
  if (!(await takeOver(lease)))
    throw new InputError(
      t`${name} is being merged already (process ${lease.liveOwner()?.pid ?? '?'}). Wait for that to end.`,
    );
  try {
    const result = {
      project: name,
      branch: repo.branch,
      worktree: repo.worktree,
      aside: asideFolder(repo.worktree),
      ...(await integrate(workspace, project, { ...repo, sandbox: sandboxOfMerge(workspace, project) }, options)),
    };
    return { ...result, report: renderReport(workspace, project, repo, result) };
  } finally {
    lease.release();
  }
}

/** A subtask may have a sandbox of its own, or have joined the project with one. */
function sandboxOfMerge(workspace: Workspace, project: Project): Sandbox | undefined {
  const done = subtasksOf(workspace, project).filter(
    (one) => one.plan.repo?.sandbox && new TrackedSubtask(one).progress.state === 'done',
  );
  return joined(project.repo?.sandbox, ...done.map(({ plan }) => plan.repo?.sandbox));
}

async function integrate(
  workspace: Workspace,
  project: Project,
  repo: Integration,
  { waive, signal, onProgress }: MergeOptions,
): Promise<Pick<Merge, 'state' | 'subtasks' | 'stop' | 'mender' | 'waived' | 'uncommitted'>> {
  const journal = projectJournal(workspace, project.name);
  const onCommand = (command: string): void => onProgress?.(`  $ ${command}`);
  const integrator = new Integrator({ workspace, placement: repo, journal, signal, onCommand });
  if (waive && !integrator.waive()) throw new InputError(t`--waive: no acceptance command has stopped this merge.`);
  const git = new Git(repo.root);
  const subtasks: MergedSubtask[] = [];
  const menders = subtasksOf(workspace, project).flatMap((one) =>
    one.plan.repo?.mends ? new TrackedSubtask(one) : [],
  );
  const finished = menders.filter(({ progress }) => progress.state === 'done').map(({ subtask }) => subtask);
  await integrator.resume(finished.flatMap(({ plan }) => plan.repo ?? []));
  let stop: MergeStop | undefined;
  // A head's branch holds its members', which are merged and checked one by one before it.
  const { waves } = inWaves(project.subtasks.map((plan) => ({ ...plan, depends_on: awaitedBy(plan) })));
  for (const subtask of withoutWithdrawn(subtasksOf(workspace, { ...project, subtasks: waves.flat() }))) {
    const { repo: own } = subtask.plan;
    if (!own || own.mends) continue;
    const { state } = new TrackedSubtask(subtask).progress;
    let outcome: MergedSubtask['outcome'] = state === 'done' ? 'pending' : hasEnded(state) ? 'closed' : 'unfinished';
    if (state === 'done' && !stop) {
      signal?.throwIfAborted();
      if (!(await git.commitOf(own.branch)))
        throw new InputError(
          t`${repo.root} no longer has ${own.branch}, the work of ${subtask.name}. Restore that branch.`,
        );
      stop = await integrator.advance(stepOf(subtask, own, repo), () => onProgress?.(`🔀 ${subtask.name}`));
      if (!stop) outcome = (await hasOwnWork(git, own)) ? 'merged' : 'unchanged';
    }
    subtasks.push({
      name: subtask.name,
      branch: own.branch,
      outcome: stop?.branch === own.branch ? 'stopped' : outcome,
    });
  }
  for (const { subtask, progress } of menders)
    if (progress.redo) subtasks.push({ name: subtask.name, branch: branchOf(subtask), outcome: 'unfinished' });
  const isWhole = subtasks.every(({ outcome }) => outcome !== 'unfinished');
  if (isWhole && subtasks.every(({ outcome }) => outcome === 'closed'))
    throw new InputError(t`${project.name} has nothing to merge: its subtasks were closed before they were done.`);
  for (const mender of finished) {
    const branch = branchOf(mender);
    // It has been taken already, unless it was done again, or a person mended the same thing meanwhile.
    const isTaken = await git.contains(repo.branch, branch);
    if (!isTaken && isWhole) stop ??= await integrator.advance({ branch, checks: [] });
    const outcome = stop?.branch === branch ? 'stopped' : isTaken || (isWhole && !stop) ? 'merged' : 'pending';
    subtasks.push({ name: mender.name, branch, outcome });
  }
  if (isWhole) stop ??= await integrator.advance(lastStep(repo));
  const state = stop ? 'need_user' : isWhole ? 'done' : 'waiting';
  const mender = await lastMenderOf(stop, menders, repo);
  if (state === 'done') integrator.finish();
  return { state, subtasks, stop, mender, waived: [...integrator.waived], uncommitted: integrator.uncommitted() };
}

const branchOf = ({ plan }: PlannedSubtask): string => (plan.repo as Placement).branch;

/** Gives the last mender of this stop, and withdraws those whose stop has been passed without them. */
async function lastMenderOf(
  stop: MergeStop | undefined,
  menders: TrackedSubtask<PlannedSubtask>[],
  { branch }: Integration,
): Promise<Merge['mender']> {
  let last: Merge['mender'];
  for (const mender of menders) {
    const { id, name, plan } = mender.subtask;
    const { state, reason, redo } = mender.progress;
    if (plan.repo?.mends?.into !== branch) continue;
    if (stop && stop.branch === plan.repo.mends.branch) last = { id, name, state, reason };
    else if (!hasEnded(state) && !redo) {
      mender.record({ type: 'closed', left_out: 'withdrawn', reason: t`The merge has gone on without it.` });
      await stopHop(mender, 'person');
      await mender.show();
    }
  }
  return last;
}

async function hasOwnWork(git: Git, { branch, base_branch, after }: Placement): Promise<boolean> {
  // A subtask that was skipped may have no branch.
  return (
    (await git.run([
      'rev-list',
      '--ignore-missing',
      '-1',
      '--no-merges',
      branch,
      '--not',
      base_branch,
      ...after,
      '--',
    ])) !== ''
  );
}

function stepOf(subtask: PlannedSubtask, { branch, setup, folder }: Placement, merged: Integration): MergeStep {
  const { id, files, plan } = subtask;
  const where = { folder, timeoutMs: plan.timeout_seconds * 1000 };
  const env = { OPENCLAW_TASK_ID: id, OPENCLAW_DATA_FILE: files.data };
  const checks = commandsIn(plan.acceptance).map((argv) => ({ argv, env, ...where }));
  const check = checkOf(subtask, merged);
  return { branch, setup: setup && { argv: setup, ...where }, checks: check ? [check, ...checks] : checks };
}

function lastStep({ setup, folder, checks }: Integration): MergeStep {
  const where = { folder, timeoutMs: PLAN_CHECK_TIMEOUT_MS };
  return { setup: setup && { argv: setup, ...where }, checks: checks.map((argv) => ({ argv, ...where })) };
}

/** A large family has one line for each outcome. A head has no work of its own, so it has a line only while it is open. */
function byFamily(merged: MergedSubtask[], subtasks: PlannedSubtask[]): Pick<MergedSubtask, 'name' | 'outcome'>[] {
  const families = familiesOf(subtasks);
  const heads = new Set(subtasks.filter(({ plan }) => plan.rule).map(({ name }) => name));
  const lines = new Map<string, { names: string[]; outcome: MergedSubtask['outcome'] }>();
  for (const { name, outcome } of merged) {
    if (heads.has(name) && (outcome === 'unchanged' || outcome === 'merged')) continue;
    const key = JSON.stringify([outcome, heads.has(name), families.folded.get(name) ?? name]);
    if (!lines.get(key)?.names.push(name)) lines.set(key, { names: [name], outcome });
  }
  return [...lines.values()].flatMap(({ names, outcome }) =>
    namesByFamily(names, families).map((name) => ({ name, outcome })),
  );
}

function renderReport(
  workspace: Workspace,
  project: Project,
  repo: Integration,
  result: Omit<Merge, 'report'>,
): string {
  const { stop, subtasks } = result;
  const ours = (verb: string, ...flags: string[]): string =>
    commandLine(workspace, 'tasks', verb, project.name, ...flags);
  return fillTemplate(`${project.language}/merge.md`, {
    ...result,
    subtasks: byFamily(subtasks, subtasksOf(workspace, project)),
    stoppedAt: subtasks.find(({ outcome }) => outcome === 'stopped')?.name,
    output: stop && stop.why !== 'conflict' && stop.output ? stop.output.split('\n').slice(-20) : [],
    uncommitted: clip(result.uncommitted.join(', '), 500),
    forgiven: result.state === 'done' && forgivenOn(projectJournal(workspace, project.name), repo.branch),
    toGoOn: ours('merge'),
    menderSays: clip(oneLine(result.mender?.reason ?? ''), 400),
    toSeeMender: result.mender && commandLine(workspace, 'tasks', 'logs', result.mender.id),
    toAnswerMender: result.mender && commandLine(workspace, 'tasks', 'answer', result.mender.id, 'TEXT'),
    toMend: project.subtasks.some(({ repo, skill, agent }) => repo && (skill ?? agent)) && ours('merge', '--mend'),
    toWaive: ours('merge', '--waive'),
    toFinish: spawnCommand(workspace, project.name),
    toRead: shellWords(['git', '-C', repo.root, 'diff', repo.base_branch, repo.branch]),
    toTake: commandToTake(repo),
  });
}
