import { resolve } from 'node:path';
import type { ModelCall } from '../../board/budget.js';
import { templateOf } from '../../board/links.js';
import { type Project, readProjects } from '../../board/project.js';
import { finishWriting, writeBoard } from '../../board/write-board.js';
import { savedPreferences } from '../../housekeeping/memory.js';
import { connectModel, hasModel, noModel } from '../../models/connect.js';
import { managed } from '../../models/managed.js';
import { type CheckedPlan, checkPlan, type Installed, inspectPlan } from '../../planner/check-plan.js';
import { type CodeRequest, codeJobOf, codeRequestOf, seemsToMeanRepo } from '../../planner/code/code-job.js';
import { planCode } from '../../planner/code/code-plan.js';
import { writeDraft } from '../../planner/draft.js';
import { addedSources } from '../../planner/drift.js';
import { earlierSplit, runsOfGoal, runsOfPlan } from '../../planner/earlier-split.js';
import { estimateUse } from '../../planner/estimate.js';
import { type Identity, identityOf } from '../../planner/identity.js';
import { inheritFromSubagent } from '../../planner/inherit.js';
import { newProject } from '../../planner/new-project.js';
import { renderOutline } from '../../planner/outline.js';
import { type LocatedPlan, parsePlan, readPlanFile, withEncoding } from '../../planner/plan-file.js';
import { likelyLanguage } from '../../planner/plan-language.js';
import { planGoal } from '../../planner/planner.js';
import { buildOnEarlier } from '../../planner/rerun.js';
import { checkSources } from '../../planner/source-check.js';
import { chargeProject } from '../../subagent/meter.js';
import { callingSubagent } from '../../supervisor/nesting.js';
import { InputError } from '../../system/errors.js';
import { setLanguage, t } from '../../system/language.js';
import { clip, type Language, safeName } from '../../system/text.js';
import { commandLine, expandHome, type Workspace } from '../../workspace/paths.js';
import { fillTemplate } from '../../workspace/templates.js';
import { installedIn } from '../workspace/installed.js';
import { earlierProject, placeProject } from './place-project.js';

/** From this many subtasks on, writing and syncing their files takes long enough to be announced. */
const SLOW_TO_WRITE = 100;

/** A goal in words, a plan file, or a plan with a plan file's fields. */
export interface PlanRequest extends CodeRequest {
  goal?: string;
  sources?: string[];
  /** Of the sources that are not UTF-8. */
  encoding?: string;
  file?: string;
  plan?: unknown;
  /** Where the relative paths of `plan` start from. Default: the current folder. */
  folder?: string;
  project?: string;
  language?: Language;
  /** Another agent program, for every subtask that names no skill or command of its own. */
  agent?: string;
  /** Reuse nothing from earlier runs of the plan. */
  fresh?: boolean;
  /** Set if it will run on workers, so this machine needs no model. */
  redis?: string;
  /** The caller will lend tools, so a skill that names one that we lack is not at fault. */
  lendsTools?: boolean;
  /** Replaces the planner for a goal in words. */
  split?(): Promise<LocatedPlan>;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

export interface PlanResult {
  project: Project;
  /** The same request had been planned before and has not finished, so this is that project. */
  isResumed: boolean;
  outline: string;
}

/** Checks, rates and splits a request, and writes its project and board files. It starts nothing. */
export async function plan(workspace: Workspace, request: PlanRequest): Promise<PlanResult> {
  takeUpLanguage(request);
  const installed = { ...installedIn(workspace), lendsTools: request.lendsTools };
  const written = writtenPlan(request, installed);
  const { project: name, fresh } = request;
  const identity = identityOf(workspace, request, written);
  const { digest, series } = identity;

  const planAnew = async (): Promise<{ project: Project; isResumed: boolean }> => {
    const calls: ModelCall[] = [];
    const { runs, known } = await earlierRuns(workspace, { request, written, installed, identity });
    const located = written ?? known ?? (await planFromWords(workspace, request, installed, calls));
    const checked = await checkWithSources(workspace, located, { request, installed });
    const split = known || calls.length > 0 ? located.plan : undefined;
    return placeProject(workspace, {
      digest,
      fresh,
      make() {
        const project = newProject({ workspace, settings: installed.settings, checked, digest });
        return buildOnEarlier({ ...project, series, fresh, split }, runs, { ...installed, workspace });
      },
      fill(project) {
        for (const call of calls) chargeProject(workspace, project, call);
        const count = project.subtasks.length;
        if (count >= SLOW_TO_WRITE) request.onNotice?.(fillTemplate(`${project.language}/writing-board.md`, { count }));
        return writeBoard(workspace, project);
      },
    });
  };
  const earlier = earlierProject(workspace, digest, fresh);
  const { project, isResumed } = earlier
    ? { project: await finishWriting(workspace, earlier), isResumed: true }
    : await planAnew();

  const wanted = written?.plan.project ?? name;
  const changed = !isResumed && !fresh && wanted && noticeOfChange(workspace, project, safeName(wanted));
  if (changed) request.onNotice?.(changed);
  const added = isResumed && written && clip(addedSources(project, written, installed).join(', '), 500);
  if (added)
    request.onNotice?.(fillTemplate(`${project.language}/notice.md`, { kind: 'added', project: project.name, added }));

  for (const notice of isResumed ? [] : strayRoles(installed.settings)) request.onNotice?.(notice);
  const work = project.subtasks.map(templateOf);
  const lacksModel = !request.redis && !hasModel(installed.settings) && !work.some(({ model }) => model);
  if (lacksModel && estimateUse(work, installed).calls > 0)
    request.onNotice?.(t`This plan needs a model to run. ${noModel()}`);
  return {
    project,
    isResumed,
    // Its estimate looks at every source, and `run` has no use for it.
    get outline() {
      return renderOutline(project, installed);
    },
  };
}

/** Writes the plan to a file for a person to correct, and nothing to the board. `project` is what it would become. */
export async function draftPlan(
  workspace: Workspace,
  request: PlanRequest,
  file: string,
): Promise<{ file: string; project: Project }> {
  takeUpLanguage(request);
  const installed = installedIn(workspace);
  const written = writtenPlan(request, installed);
  const identity = identityOf(workspace, request, written);
  const { known } = await earlierRuns(workspace, { request, written, installed, identity });
  const located = written ?? known ?? (await planFromWords(workspace, request, installed, []));
  const checked = await checkWithSources(workspace, located, { request, installed });
  const project = newProject({ workspace, settings: installed.settings, checked, digest: '' });
  return { file: writeDraft({ ...located, plan: withEncoding(located.plan, request.encoding) }, file), project };
}

function takeUpLanguage(request: PlanRequest): void {
  const language = request.language ?? likelyLanguage(request);
  if (language) setLanguage(language);
}

function checkWithSources(
  workspace: Workspace,
  located: LocatedPlan,
  { request, installed }: { request: PlanRequest; installed: Installed },
): Promise<CheckedPlan> {
  const { encoding, signal, onNotice } = request;
  const parent = callingSubagent(workspace)?.plan;
  // They start from what the parent started from, with its dependencies' work.
  const plan = parent ? inheritFromSubagent(located.plan, parent, parent.repo?.branch) : located.plan;
  return checkSources(checkPlan({ ...located, plan, encoding }, installed), {
    ...installed,
    workspace,
    signal,
    onNotice,
  });
}

/** `known` is a model's earlier split. A new one costs a call, and could differ so much that no result is reusable. */
async function earlierRuns(
  workspace: Workspace,
  {
    request,
    written,
    installed,
    identity,
  }: { request: PlanRequest; written?: LocatedPlan; installed: Installed; identity: Identity },
): Promise<{ runs: Project[]; known?: LocatedPlan }> {
  const { projects } = readProjects(workspace);
  const asked = { ...identity, sources: request.sources ?? [], encoding: request.encoding };
  if (written) return { runs: runsOfPlan(projects, asked.series, written.plan) };
  const runs = runsOfGoal(projects, asked);
  // A repository has changed since, and no work on one is reused.
  return {
    runs,
    known: request.fresh || request.repo ? undefined : await earlierSplit(runs, asked, { ...installed, workspace }),
  };
}

/** Such a name is allowed, but beside named models it is more likely a slip, which would show only after the reading. */
function strayRoles({ roles, models }: Installed['settings']): string[] {
  const names = Object.keys(models);
  return Object.entries(roles)
    .filter(([, name]) => name && names.length > 0 && !names.includes(name))
    .map(
      ([role, name]) =>
        t`⚠️ roles.${role} is "${name}", which is not under models (${names.join(', ')}). The main server will be asked for it.`,
    );
}

/** Warns that an edited plan starts a new project, and does not resume the unfinished one. */
function noticeOfChange(workspace: Workspace, project: Project, wanted: string): string | undefined {
  if (project.name === wanted) return undefined;
  if (!readProjects(workspace).projects.some(({ name, finished_at }) => name === wanted && !finished_at))
    return undefined;
  const command = commandLine(workspace, 'tasks', 'spawn', wanted);
  return fillTemplate(`${project.language}/notice.md`, { kind: 'changed', project: project.name, wanted, command });
}

function writtenPlan(
  { file, plan: given, folder = '.', goal, sources = [], ...flags }: PlanRequest,
  installed: Installed,
): LocatedPlan | undefined {
  if (file === undefined && given === undefined) return undefined;
  if (goal !== undefined || sources.length > 0 || (file !== undefined && given !== undefined)) {
    throw new InputError(
      t`${given === undefined ? '--file' : 'A plan'} takes the place of a goal and its sources. Put them in the plan, or leave it out.`,
    );
  }
  if (flags.repo !== undefined)
    throw new InputError(t`--repo is for a goal in words. A plan names its repository with the key repo.`);
  const checkRest = (rest: LocatedPlan): string[] => inspectPlan(rest, installed).problems;
  const located =
    file === undefined
      ? parsePlan(given, { folder: resolve(expandHome(folder)), label: t`The plan` }, checkRest, flags.language)
      : readPlanFile(file, checkRest, flags.language);
  const { project, language, agent } = flags;
  // Arguments that were meant for one program must not reach another.
  const otherAgent = agent &&
    agent !== located.plan.agent && { agent, agent_args: located.plan.agent ? undefined : located.plan.agent_args };
  return {
    ...located,
    plan: { ...located.plan, ...(project && { project }), ...(language && { language }), ...otherAgent },
  };
}

async function planFromWords(
  workspace: Workspace,
  request: PlanRequest,
  installed: Installed,
  calls: ModelCall[],
): Promise<LocatedPlan> {
  if (request.split) return request.split();
  const { settings } = installed;
  const model = hasModel(settings)
    ? managed(connectModel(settings, settings.roles.plan), {
        settings,
        retry: request,
        gate: { run: workspace.run },
        charge: (call) => calls.push(call),
      })
    : undefined;
  const { goal = '', sources = [] } = request;
  const preferences = model && savedPreferences(workspace);
  const asked = { ...request, goal, sources, preferences, folder: process.cwd(), model };
  const code = codeRequestOf(request, asked.folder);
  if (code) return planCode(asked, await codeJobOf(code), installed);
  if (sources.length === 0 && seemsToMeanRepo(goal, asked.folder))
    request.onNotice?.(t`This job can change no code. To have it work on this repository, add --repo .`);
  return planGoal(asked, installed);
}
